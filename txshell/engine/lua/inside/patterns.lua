-- Guards for string patterns, which can backtrack for years inside one C call.
--
-- Where a search could be slow, we rehearse it here, step by step and paying for each. If the
-- rehearsal ends in time, then so will the real search, which is many times quicker.

local watchdog, limits = ...
local argument, charge, risk = watchdog.argument, watchdog.charge, watchdog.risk
local find, match, sub, gsub = string.find, string.match, string.sub, string.gsub

local HARMLESS_STEPS = 1e7
local STEP_TICKS = 60

-- The class of characters that starts at `at`, or nil if it is malformed.
local function class_at(pattern, at)
  local first = sub(pattern, at, at)
  if first == "%" then return match(pattern, "^%%.", at) end
  if first ~= "[" then return first end
  local last = at + (sub(pattern, at + 1, at + 1) == "^" and 2 or 1)
  repeat
    if last > #pattern then return nil end
    last = last + (sub(pattern, last, last) == "%" and 2 or 1)
  until sub(pattern, last, last) == "]"
  return sub(pattern, at, last)
end

-- The item that starts at `at`, and its length. `test` is a pattern for that item alone.
local function item_at(pattern, at)
  local first, pair = sub(pattern, at, at), sub(pattern, at, at + 1)
  if first == "(" or first == ")" then return {bracket = first}, 1 end
  if pair == "$" then return {test = "^$"}, 1 end
  if find(pair, "^%%%d") then return {copy_of = tonumber(sub(pair, 2))}, 2 end
  if pair == "%b" then
    return at + 3 <= #pattern and {test = "^" .. sub(pattern, at, at + 3), scans = true}, 4
  end
  if pair == "%f" then
    local set = sub(pattern, at + 2, at + 2) == "[" and class_at(pattern, at + 2)
    return set and {test = "^%f" .. set}, set and #set + 2
  end
  local class = class_at(pattern, at)
  if not class then return nil end
  local repeats = match(pattern, "^[*+?-]", at + #class)
  local test = "^" .. (find(class, "^[$()*+?^-]") and "%" or "") .. class
  if not repeats then return {test = test}, #class end
  return {test = repeats == "-" and test or test .. repeats, repeats = repeats}, #class + 1
end

-- The real search fails on reaching a malformed item, so the items before it are all that count.
local function parse(pattern)
  local items, open, captures, at = {}, {}, 0, 1
  while at <= #pattern do
    local item, length = item_at(pattern, at)
    if not item then break end
    if item.bracket == "(" then
      captures = captures + 1
      item.capture, open[#open + 1] = captures, captures
    elseif item.bracket then
      item.capture = table.remove(open) or 0
    end
    items[#items + 1], at = item, at + length
  end
  charge(4 * STEP_TICKS * #items)
  return items
end

-- A function that gives the position after a match that starts at `at`, or nil.
local function matcher(text, items)
  local edges = {["("] = {}, [")"] = {}}

  local function from(at, index)
    local item = items[index]
    if not item then return at end
    charge(STEP_TICKS)
    if item.bracket then
      edges[item.bracket][item.capture] = at
      return from(at, index + 1)
    elseif item.copy_of then
      local first, after = edges["("][item.copy_of], edges[")"][item.copy_of]
      if not after then return at end
      local copy = sub(text, first, after - 1)
      charge(#copy)
      return sub(text, at, at + #copy - 1) == copy and from(at + #copy, index + 1) or nil
    elseif item.repeats == "-" then
      for rest = at, #text + 1 do
        local after = from(rest, index + 1)
        if after or not find(text, item.test, rest) then return after end
      end
    end
    local _, last = find(text, item.test, at)
    charge(((last or item.scans and #text or at) - at + 1) * (1 + #item.test / 8))
    if not last then return nil end
    if not item.repeats then return from(last + 1, index + 1) end
    for rest = last + 1, item.repeats == "+" and at + 1 or at, -1 do
      local after = from(rest, index + 1)
      if after then return after end
    end
  end

  return function(at) return from(at, 1) end
end

local function as_text(value)
  return type(value) == "string" and value or type(value) == "number" and tostring(value)
end

local function rehearse(text, pattern, at, anchors, most)
  if not (text and pattern) then return end
  pattern = match(pattern, "^%Z*")
  if #pattern > limits.pattern_bytes then watchdog.halt("pattern") end
  local _, choices = gsub(pattern, "[*+?-]", "")
  local _, scans = gsub(pattern, "%%[b%d]", "")
  local worst = #pattern * (#text + 2) ^ (choices + scans + 1)
  charge(4 * STEP_TICKS)
  if worst <= HARMLESS_STEPS then return risk(worst) end

  risk(#text * #pattern / 16)
  local anchored = anchors and sub(pattern, 1, 1) == "^"
  local match_at = matcher(text, parse(anchored and sub(pattern, 2) or pattern))
  while at <= #text + 1 and most > 0 do
    local after = match_at(at)
    if after then most = most - 1 end
    at = anchored and math.huge or math.max(after or 0, at + 1)
  end
end

-- An index as the string library reads it: whole, from the end if negative, and clamped.
local function start_in(text, index)
  index = tonumber(index) or 1
  if not (text and math.abs(index) < 2 ^ 53) then return 1 end
  index = math.modf(index)
  return math.max(1, math.min(index < 0 and #text + index + 1 or index, #text + 1))
end

watchdog.guards[string.find] = function()
  local text, pattern = as_text(argument(1)), as_text(argument(2))
  if text and pattern and (argument(4) or not find(match(pattern, "^%Z*"), "[$%%(*+.?[^-]")) then
    risk(#text * #pattern / 100)
  else
    rehearse(text, pattern, start_in(text, argument(3)), true, 1)
  end
end

watchdog.guards[string.match] = function()
  local text = as_text(argument(1))
  rehearse(text, as_text(argument(2)), start_in(text, argument(3)), true, 1)
end

watchdog.guards[string.gmatch] = function()
  rehearse(as_text(argument(1)), as_text(argument(2)), 1, false, math.huge)
end

watchdog.guards[string.gsub] = function()
  local text, replacement, most = as_text(argument(1)), as_text(argument(3)), tonumber(argument(4))
  if text and replacement then risk(#text * select(2, gsub(replacement, "%%", ""))) end
  rehearse(text, as_text(argument(2)), 1, true, most and most >= 0 and most or math.huge)
end
