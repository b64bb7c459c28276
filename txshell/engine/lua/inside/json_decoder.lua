-- JSON into Lua values, with cjson's leniency and complaints.

local library, null = ...
local fail = library.fail
local find, match, sub, char, floor = string.find, string.match, string.sub, string.char, math.floor

local PUNCTUATION = {
  ["{"] = "T_OBJ_BEGIN", ["}"] = "T_OBJ_END", ["["] = "T_ARR_BEGIN", ["]"] = "T_ARR_END",
  [":"] = "T_COLON", [","] = "T_COMMA", [""] = "T_END", ["\0"] = "T_END",
}
local WORDS = {
  t = {"true", "T_BOOLEAN", true}, f = {"false", "T_BOOLEAN", false}, n = {"null", "T_NULL", null},
}
local UNESCAPED = {
  ['"'] = '"', ["\\"] = "\\", ["/"] = "/", b = "\b", f = "\f", n = "\n", r = "\r", t = "\t",
}
-- What C's strtod reads and JSON forbids.
local ODD_NUMBERS = {
  "^[-+]?[iI][nN][fF][iI][nN][iI][tT][yY]", "^[-+]?[iI][nN][fF]", "^[-+]?[nN][aA][nN]",
  "^[-+]?0[xX]%x+",
}

local function utf8(code)
  if code < 0x80 then return char(code) end
  local tail, room = "", 0x40 -- `room` is what the first byte can hold
  repeat
    tail, code, room = char(0x80 + code % 0x40) .. tail, floor(code / 0x40), room / 2
  until code < room
  return char(0x100 - 2 * room + code) .. tail
end

-- The character that `\uXXXX` or a pair of them stands for, and the position after.
local function unicode_escape(text, at)
  local function unit(from) return tonumber(match(text, "^\\u(%x%x%x%x)", from) or "", 16) end
  local high = unit(at)
  if not high then return nil end
  if high < 0xD800 or high > 0xDFFF then return utf8(high), at + 6 end
  local low = unit(at + 6)
  if high > 0xDBFF or not low or low < 0xDC00 or low > 0xDFFF then return nil end
  return utf8(0x10000 + (high - 0xD800) * 0x400 + low - 0xDC00), at + 12
end

-- A token is its kind, where it starts, where the next starts, and its value. A mistake is a
-- token too, whose kind is the complaint.

local function string_token(text, start)
  local pieces, at = {}, start + 1
  while true do
    local stop = find(text, '["\\%z]', at) or #text + 1
    local mark, code = sub(text, stop, stop), sub(text, stop + 1, stop + 1)
    pieces[#pieces + 1] = sub(text, at, stop - 1)
    if mark == '"' then return "T_STRING", start, stop + 1, table.concat(pieces) end
    if mark ~= "\\" then return "unexpected end of string", stop end
    local piece, after = UNESCAPED[code], stop + 2
    if code == "u" then piece, after = unicode_escape(text, stop) end
    if not piece then
      return code == "u" and "invalid unicode escape code" or "invalid escape code", stop
    end
    pieces[#pieces + 1], at = piece, after
  end
end

local function number_token(text, start, lenient)
  local word = match(text, "^[-+]?%d+%.?%d*", start) or match(text, "^[-+]%.%d+", start)
  local is_odd = not word or find(word, "^%+") or find(word, "^%-?0%d")
  if word then word = word .. (match(text, "^[eE][-+]?%d+", start + #word) or "") end
  if not word or find(word, "^[-+]?0$") then
    for _, pattern in ipairs(ODD_NUMBERS) do
      local odd = match(text, pattern, start)
      if odd then
        word, is_odd = odd, true
        break
      end
    end
  end
  if word and (lenient or not is_odd) then
    return "T_NUMBER", start, start + #word, tonumber(word)
  end
  local starts_well = find(text, lenient and "^[-+%d]" or "^[-%d]", start)
  return starts_well and "invalid number" or "invalid token", start
end

local function token_at(text, at, lenient)
  local start = find(text, "[^ \t\r\n]", at) or #text + 1
  local first = sub(text, start, start)
  if PUNCTUATION[first] then return PUNCTUATION[first], start, start + 1 end
  if first == '"' then return string_token(text, start) end
  local word = WORDS[first]
  if word and sub(text, start, start + #word[1] - 1) == word[1] then
    return word[2], start, start + #word[1], word[3]
  end
  return number_token(text, start, lenient)
end

return function(text, settings)
  if #text >= 2 and find(sub(text, 1, 2), "%z") then
    fail("JSON parser does not support UTF-16 or UTF-32")
  end
  local kind, start, after, scalar = nil, nil, 1, nil

  local function advance()
    kind, start, after, scalar = token_at(text, after, settings.decode_invalid_numbers)
  end

  local function expected(what)
    fail("Expected " .. what .. " but found " .. kind .. " at character " .. start)
  end

  local function read_items(closer, closer_name, read_item)
    advance()
    if kind == closer then return end
    while true do
      read_item()
      advance()
      if kind == closer then return end
      if kind ~= "T_COMMA" then expected("comma or " .. closer_name .. " end") end
      advance()
    end
  end

  local function read_value(depth)
    if scalar ~= nil then return scalar end
    if kind ~= "T_ARR_BEGIN" and kind ~= "T_OBJ_BEGIN" then expected("value") end
    if depth > settings.decode_max_depth then
      fail("Found too many nested data structures (" .. depth .. ") at character " .. start)
    end
    local result = {}
    if kind == "T_ARR_BEGIN" then
      read_items("T_ARR_END", "array", function() result[#result + 1] = read_value(depth + 1) end)
      local marked = settings.decode_array_with_array_mt
      return marked and setmetatable(result, {__is_cjson_array = true}) or result
    end
    read_items("T_OBJ_END", "object", function()
      if kind ~= "T_STRING" then expected("object key string") end
      local key = scalar
      advance()
      if kind ~= "T_COLON" then expected("colon") end
      advance()
      result[key] = read_value(depth + 1)
    end)
    return result
  end

  advance()
  local value = read_value(1)
  advance()
  if kind ~= "T_END" then expected("the end") end
  return value
end
