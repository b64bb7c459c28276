-- `math.random` on POSIX's 48-bit generator, so that a script that seeds it gets Redis's numbers.

local library = ...

local HALF = 2 ^ 24 -- the state is kept in halves, whose products a double holds exactly
local LARGEST = 2 ^ 31 - 1
local high, low

local function seed(number)
  number = number % 2 ^ 32
  high, low = (number - number % 256) / 256, number % 256 * 2 ^ 16 + 0x330E
end

local function next_fraction()
  -- Asked for late, so that a script without randomness leaves the engine's generator alone.
  if not high then seed(library.python("engine.seed")) end
  local product = low * 0xECE66D + 0xB
  high = (high * 0xECE66D + low * 0x5DE + (product - product % HALF) / HALF) % HALF
  low = product % HALF
  return (high * 2 ^ 7 + (low - low % 2 ^ 17) / 2 ^ 17) % LARGEST / LARGEST
end

local function whole(position, name, ...)
  return library.as_int(library.expect("number", position, name, ...))
end

math.randomseed = library.export(function(...) seed(whole(1, "randomseed", ...)) end)

math.random = library.export_trusted(function(...)
  local fraction, count = next_fraction(), select("#", ...)
  if count == 0 then return fraction end
  if count > 2 then library.fail("wrong number of arguments") end
  local lowest, highest = count == 2 and whole(1, "random", ...) or 1, whole(count, "random", ...)
  if lowest > highest then library.bad_argument(count, "random", "interval is empty") end
  return math.floor(fraction * (highest - lowest + 1)) + lowest
end)

return function() high, low = nil, nil end
