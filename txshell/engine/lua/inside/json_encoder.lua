-- Lua values into JSON, with cjson's spelling and complaints.

local library, null = ...
local fail = library.fail

local ESCAPES = {
  ['"'] = '\\"', ["\\"] = "\\\\", ["/"] = "\\/", ["\127"] = "\\u007f",
  ["\b"] = "\\b", ["\f"] = "\\f", ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t",
}
for code = 0, 31 do
  ESCAPES[string.char(code)] = ESCAPES[string.char(code)] or ("\\u%04x"):format(code)
end

local function refuse(value, reason) fail("Cannot serialise " .. type(value) .. ": " .. reason) end

local function string_text(value) return '"' .. value:gsub('[%z\1-\31"\\/\127]', ESCAPES) .. '"' end

local function number_text(value, settings)
  if value ~= value or math.abs(value) == math.huge then
    if not settings.encode_invalid_numbers then refuse(value, "must not be NaN or Inf") end
    if settings.encode_invalid_numbers == "null" then return "null" end
    if value ~= value then return "nan" end
  end
  return ("%." .. settings.encode_number_precision .. "g"):format(value)
end

-- Nil for a table that is to be an object, as an empty one is.
local function array_length(value, settings)
  local metatable = debug.getmetatable(value)
  if metatable and rawget(metatable, "__is_cjson_array") then return #value end
  local length, count = 0, 0
  for key in next, value do
    if type(key) ~= "number" or key < 1 or key ~= math.floor(key) then return nil end
    length, count = math.max(length, key), count + 1
  end
  local ratio = settings.sparse_ratio
  if ratio > 0 and length > count * ratio and length > settings.sparse_safe then
    if not settings.sparse_convert then refuse(value, "excessively sparse array") end
    return nil
  end
  return length > 0 and length or nil
end

local function encode(value, settings, depth)
  local kind = type(value)
  if kind == "string" then return string_text(value) end
  if kind == "number" then return number_text(value, settings) end
  if kind == "boolean" then return tostring(value) end
  if value == nil or value == null then return "null" end
  if kind ~= "table" then refuse(value, "type not supported") end
  if depth > settings.encode_max_depth then
    fail("Cannot serialise, excessive nesting (" .. depth .. ")")
  end

  local parts, length = {}, array_length(value, settings)
  if length then
    for index = 1, length do parts[index] = encode(rawget(value, index), settings, depth + 1) end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key, item in next, value do
    if type(key) == "number" then key = number_text(key, settings) end
    if type(key) ~= "string" then refuse(key, "table key must be a number or string") end
    parts[#parts + 1] = string_text(key) .. ":" .. encode(item, settings, depth + 1)
  end
  return "{" .. table.concat(parts, ",") .. "}"
end

return function(value, settings) return encode(value, settings, 1) end
