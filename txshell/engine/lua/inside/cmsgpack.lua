-- The `cmsgpack` library: MessagePack without its binary and extension types.

local library = ...
local fail, expect, export = library.fail, library.expect, library.export_trusted
local char = string.char

local MAX_DEPTH = 16 -- deeper tables are packed as nil

local function pack_as(format, ...) return library.python("struct.pack", ">" .. format, ...) end
local function unpack_as(format, bytes)
  return (library.python("struct.unpack", ">" .. format, bytes))
end

-- `mark` announces the smallest of `sizes`, and each larger size has the next mark.
local function sized(number, mark, sizes, signed)
  for step, size in ipairs(sizes) do
    if signed and -number <= 256 ^ size / 2 or not signed and number < 256 ^ size then
      return pack_as("BI" .. size, mark + step - 1, number)
    end
  end
end

local function pack_number(number)
  if number ~= math.floor(number) or number >= 2 ^ 63 or number < -2 ^ 63 then
    local fits_single = unpack_as("f", pack_as("f", number)) == number
    return fits_single and pack_as("Bf", 0xCA, number) or pack_as("Bd", 0xCB, number)
  end
  if number >= -32 and number < 128 then return char(number % 256) end
  return sized(number, number < 0 and 0xD0 or 0xCC, {1, 2, 4, 8}, number < 0)
end

local function pack(value, depth)
  local kind = type(value)
  if kind == "number" then return pack_number(value) end
  if kind == "boolean" then return value and "\195" or "\194" end
  if kind == "string" then
    return (#value < 32 and char(0xA0 + #value) or sized(#value, 0xD9, {1, 2, 4})) .. value
  end
  if kind ~= "table" or depth == MAX_DEPTH then return "\192" end

  local count, parts = 0, {}
  for _ in next, value do count = count + 1 end
  local length = 0
  for index in ipairs(value) do length = index end
  if length == count then
    for index, item in ipairs(value) do parts[index] = pack(item, depth + 1) end
    return (count < 16 and char(0x90 + count) or sized(count, 0xDC, {2, 4})) .. table.concat(parts)
  end
  for key, item in next, value do
    parts[#parts + 1] = pack(key, depth + 1) .. pack(item, depth + 1)
  end
  return (count < 16 and char(0x80 + count) or sized(count, 0xDE, {2, 4})) .. table.concat(parts)
end

-- What follows each long mark: a number's format and size, and what that number counts.
local MARKS = {
  [0xCA] = {"f", 4}, [0xCB] = {"d", 8},
  [0xCC] = {"I1", 1}, [0xCD] = {"I2", 2}, [0xCE] = {"I4", 4}, [0xCF] = {"I8", 8},
  [0xD0] = {"i1", 1}, [0xD1] = {"i2", 2}, [0xD2] = {"i4", 4}, [0xD3] = {"i8", 8},
  [0xD9] = {"I1", 1, "string"}, [0xDA] = {"I2", 2, "string"}, [0xDB] = {"I4", 4, "string"},
  [0xDC] = {"I2", 2, "array"}, [0xDD] = {"I4", 4, "array"},
  [0xDE] = {"I2", 2, "map"}, [0xDF] = {"I4", 4, "map"},
}

-- Returns the offset after the values (-1 at the end of the data), and then the values.
local function unpack_from(data, offset, most)
  local function take(size)
    if offset + size > #data then fail("Missing bytes in input.") end
    offset = offset + size
    return data:sub(offset - size + 1, offset)
  end

  local function read_head()
    local mark = take(1):byte()
    if mark < 0x80 then return mark end
    if mark < 0x90 then return mark - 0x80, "map" end
    if mark < 0xA0 then return mark - 0x90, "array" end
    if mark < 0xC0 then return mark - 0xA0, "string" end
    if mark >= 0xE0 then return mark - 0x100 end
    if mark == 0xC0 then return nil end
    if mark == 0xC2 or mark == 0xC3 then return mark == 0xC3 end
    local format, size, counted = unpack(MARKS[mark] or fail("Bad data format in input."))
    return unpack_as(format, take(size)), counted
  end

  local function read()
    local head, counted = read_head()
    if not counted then return head end
    if counted == "string" then return take(head) end
    local result = {}
    for index = 1, head do
      local key = counted == "array" and index or read()
      local item = read()
      if key == nil or key ~= key then error("table index is " .. (key and "NaN" or "nil"), 0) end
      result[key] = item
    end
    return result
  end

  local values, count = {}, 0
  while offset < #data and count < most do
    count = count + 1
    values[count] = read()
  end
  return offset == #data and -1 or offset, unpack(values, 1, count)
end

local function unpack_some(name, most, offset_position, ...)
  local data = expect("string", 1, name, ...)
  local offset = select(offset_position, ...) and expect("number", offset_position, name, ...)
  offset = library.as_int(offset)
  if offset < 0 or most < 0 then
    fail(("Invalid request to unpack with offset of %d and limit of %d."):format(offset, #data))
  elseif offset > #data then
    fail(("Start offset %d greater than input length %d."):format(offset, #data))
  elseif offset == 0 and most == 0 then
    return select(2, unpack_from(data, 0, math.huge))
  end
  return unpack_from(data, offset, most)
end

return {
  _NAME = "cmsgpack",
  pack = export(function(...)
    local values, parts = {...}, {}
    for index = 1, select("#", ...) do parts[index] = pack(values[index], 0) end
    if #parts == 0 then library.bad_argument(0, "pack", "MessagePack pack needs input.") end
    return table.concat(parts)
  end),
  unpack = export(function(...)
    return unpack_some("unpack", 0, 2, expect("string", 1, "unpack", ...))
  end),
  unpack_one = export(function(...) return unpack_some("unpack_one", 1, 2, ...) end),
  unpack_limit = export(function(...)
    return unpack_some("unpack_limit", math.modf(expect("number", 2, "unpack_limit", ...)), 3, ...)
  end),
}
