-- The `cjson` library: its functions and their settings.

local library, include = ...
local expect, bad_argument, export = library.expect, library.bad_argument, library.export_trusted

local null = newproxy(true)
getmetatable(null).__tostring = function() return "userdata: (nil)" end
getmetatable(null).__metatable = false

local encode = include("json_encoder", library, null)
local decode = include("json_decoder", library, null)

local function whole(lowest, highest)
  return function(position, name, ...)
    local value = math.modf(expect("number", position, name, ...))
    if value >= lowest and value <= highest then return value end
    bad_argument(1, name, "expected integer between " .. lowest .. " and " .. highest)
  end
end

local function switch(third_choice)
  return function(position, name, ...)
    if type((select(position, ...))) == "boolean" then return (select(position, ...)) end
    local word = expect("string", position, name, ...)
    if word == "on" or word == "off" then return word == "on" end
    if word == third_choice then return word end
    bad_argument(position, name, "invalid option '" .. word .. "'")
  end
end

-- For each function that takes settings: how to read each one, its default, and its own name.
local LARGEST = 2 ^ 31 - 1
local SETTINGS = {
  encode_max_depth = {{whole(1, LARGEST), 1000}},
  decode_max_depth = {{whole(1, LARGEST), 1000}},
  encode_number_precision = {{whole(1, 14), 14}},
  encode_keep_buffer = {{switch(), true}},
  encode_invalid_numbers = {{switch("null"), false}},
  decode_invalid_numbers = {{switch(), true}},
  decode_array_with_array_mt = {{switch(), false}},
  encode_sparse_array = {
    {switch(), false, "sparse_convert"},
    {whole(0, LARGEST), 2, "sparse_ratio"},
    {whole(0, LARGEST), 10, "sparse_safe"},
  },
}
local with_defaults = {__index = {}}
for name, slots in pairs(SETTINGS) do
  for _, slot in ipairs(slots) do with_defaults.__index[slot[3] or name] = slot[2] end
end

local function configure(settings, name, ...)
  local slots, values = SETTINGS[name], {}
  if select("#", ...) > #slots then bad_argument(#slots + 1, name, "found too many arguments") end
  for position, slot in ipairs(slots) do
    local key = slot[3] or name
    if select(position, ...) ~= nil then settings[key] = slot[1](position, name, ...) end
    values[position] = settings[key]
  end
  return unpack(values)
end

local function expect_one(name, ...)
  if select("#", ...) ~= 1 then bad_argument(1, name, "expected 1 argument") end
end

-- A copy of the library, and a function that gives it back its default settings.
local function new()
  local settings
  local function reset() settings = setmetatable({}, with_defaults) end
  reset()

  local functions = {_NAME = "cjson", _VERSION = "2.1.0", null = null}
  functions.new = export(function() return (new()) end)
  functions.encode = export(function(...)
    expect_one("encode", ...)
    return encode(..., settings)
  end)
  functions.decode = export(function(...)
    expect_one("decode", ...)
    return decode(expect("string", 1, "decode", ...), settings)
  end)
  for name in pairs(SETTINGS) do
    functions[name] = export(function(...) return configure(settings, name, ...) end)
  end
  return functions, reset
end

return new()
