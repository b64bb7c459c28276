-- Lua's own library, as far as Redis lets scripts have it. What is not named here is not there.

local watchdog, limits, library = ...
local guards, argument, charge = watchdog.guards, watchdog.argument, watchdog.charge
local export, expect, read_only = library.export, library.expect, library.read_only

local globals = {}
for name in ([[
  _VERSION assert collectgarbage error gcinfo getmetatable ipairs next pairs rawequal rawget
  rawset select setmetatable tonumber tostring type unpack
]]):gmatch("%S+") do
  globals[name] = _G[name]
end

local environment = read_only(globals)
globals._G = environment
setmetatable(globals, library.sealed {
  __index = function(_, name)
    library.site = debug.getinfo(2, "Sl")
    if type(name) ~= "string" and type(name) ~= "number" then
      library.fail("Second argument to luaProtectedTableError must be a string or number")
    end
    library.fail("Script attempted to access nonexistent global variable '" .. name .. "'")
  end,
})

-- Catching errors

local function caught(ok, ...)
  if not ok and ... == "not enough memory" then watchdog.halt("memory") end
  return ok, ...
end

-- Redis's pcall gives the text of an error table.
local function with_error_text(ok, ...)
  local text = not ok and type((...)) == "table" and (...).err
  if type(text) == "string" or type(text) == "number" then return false, text end
  return ok, ...
end

function globals.pcall(...)
  if select("#", ...) == 0 then return end
  return with_error_text(caught(pcall(...)))
end

local function handled(handler, ok, ...)
  if ok then return true, ... end
  local handler_ok, result = caught(pcall(handler, (...)))
  if handler_ok then return false, result end
  return false, "error in error handling"
end

-- Lua's xpcall would run the handler of an error from the hook inside the hook, unwatched.
globals.xpcall = export(function(...)
  if select("#", ...) < 2 then library.bad_argument(2, "xpcall", "value expected") end
  local work, handler = ...
  return handled(handler, caught(pcall(work)))
end)

-- Compiling

local function count_branches(code)
  local count = 0
  for _, word in ipairs {"and", "or", "elseif", "break"} do
    count = count + select(2, code:gsub(word .. "%f[^%w_]", ""))
  end
  return count
end

local function compile(code, name)
  if #code > limits.script_bytes then watchdog.halt("source") end
  if #code > 3 * limits.branches and count_branches(code) > limits.branches then
    watchdog.halt("source")
  end
  -- Byte 27 in first place would announce bytecode, which can break out of any sandbox.
  local chunk, problem = loadstring(code:byte() == 27 and " " .. code or code, name)
  if not chunk then return nil, problem end
  return setfenv(chunk, environment)
end

globals.loadstring = library.export_trusted(function(...)
  local code = expect("string", 1, "loadstring", ...)
  charge(400 + 10 * #code)
  return compile(code, select(2, ...) and expect("string", 2, "loadstring", ...) or code)
end)

globals.load = export(function(...)
  local read, pieces = expect("function", 1, "load", ...), {}
  repeat
    local ok, piece = caught(pcall(read))
    if not ok then return nil, piece end
    if piece ~= nil and type(piece) ~= "string" and type(piece) ~= "number" then
      return nil, "reader function must return a string"
    end
    pieces[#pieces + 1] = piece
  until piece == nil or piece == ""
  return globals.loadstring(table.concat(pieces), select(2, ...) or "=(load)")
end)

-- Coroutines

local function watch_coroutine()
  local body = argument(1)
  if type(body) ~= "function" or debug.getinfo(body, "S").what == "C" then return end
  charge(400)
  watchdog.replace_argument(1, function(...)
    watchdog.watch()
    return body(...)
  end)
end
guards[coroutine.create], guards[coroutine.wrap] = watch_coroutine, watch_coroutine

globals.coroutine = read_only {
  create = coroutine.create,
  wrap = coroutine.wrap,
  yield = coroutine.yield,
  status = coroutine.status,
  resume = coroutine.resume,
  running = function() -- the script itself runs in a coroutine, which is not its business
    local thread = coroutine.running()
    return thread ~= library.script_thread and thread or nil
  end,
}

-- C functions whose work is not bounded by the memory in use

guards[string.rep] = function()
  local text, count = argument(1), math.max(library.as_int(argument(2)), 0)
  if type(text) == "string" and #text * count / 1024 > limits.kilobytes then
    watchdog.halt("memory")
  end
  watchdog.risk(count)
  charge(count)
end

guards[table.insert] = function()
  local list = argument(1)
  if library.is_read_only(list) then
    library.site = watchdog.caller()
    error(library.READ_ONLY, 0)
  end
  if watchdog.has_argument(3) and type(list) == "table" then
    watchdog.risk(10 * (#list - library.as_int(argument(2))))
  end
end

-- Some orders make quicksort quadratic. A comparison in Lua is watched, and one in C rehearsed.
local function paid_comparison(left, right)
  if type(left) == "table" then error("has a metamethod, or cannot be compared") end
  charge(type(left) == "string" and 30 + #left / 8 or 25)
  return left < right
end

guards[table.sort] = function()
  local list = argument(1)
  if type(list) ~= "table" or argument(2) then return end
  local copy = {}
  for index = 1, #list do
    charge(10)
    copy[index] = rawget(list, index)
  end
  pcall(table.sort, copy, paid_comparison)
  charge(0)
end

-- Lua 5.1 overflows an int when it counts these results, and then writes past its stack.
guards[unpack] = function()
  local list = argument(1)
  if type(list) ~= "table" or not watchdog.has_argument(2) then return end
  local last = argument(3)
  if (last and library.as_int(last) or #list) - library.as_int(argument(2) or 1) >= 2 ^ 30 then
    library.site = watchdog.caller()
    library.fail("too many results to unpack")
  end
end

guards[collectgarbage] = function() library.collector_touched = true end

string.dump = library.from_python("string.dump")

globals.math, globals.string, globals.table = read_only(math), read_only(string), read_only(table)
globals.os = read_only {clock = function() return watchdog.ticks() / limits.ticks_per_second end}
library.sealed(getmetatable(""), {__index = globals.string})

return {globals = globals, compile = compile}
