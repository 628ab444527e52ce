-- The integers and floats in MLIR's builtin attributes, as text. Of other types there is none.

local unpack = hlo.mlir_unpack

local numbers = {}

local INTEGER, INDEX, TENSOR, VECTOR = 0, 1, 13, 19
local UNSIGNED = 2

---@class NumberType
---@field bits integer
---@field fraction_bits integer? of a float
---@field is_unsigned boolean?

---@type table<integer, NumberType>
local TYPES = {
  [INDEX] = { bits = 64 },
  [3] = { bits = 16, fraction_bits = 7 }, -- bf16
  [4] = { bits = 16, fraction_bits = 10 },
  [5] = { bits = 32, fraction_bits = 23 },
  [6] = { bits = 64, fraction_bits = 52 },
}

---@param tables MlirTables
---@param index integer a type
---@return NumberType? type nil unless it is an integer of 1 to 64 bits, or a common float
function numbers.type(tables, index)
  local data, is_text = tables:bytes("T", index)
  if is_text then
    return nil
  end
  local code, position = unpack("v", data)
  if code ~= INTEGER then
    return TYPES[code]
  end
  local width = unpack("v", data, position)
  local bits = width >> 2
  return bits >= 1 and bits <= 64 and { bits = bits, is_unsigned = width & 3 == UNSIGNED } or nil
end

---@param tables MlirTables
---@param index integer a type
---@return NumberType? type nil unless it is a tensor or vector of numbers
function numbers.element_type(tables, index)
  local data, is_text = tables:bytes("T", index)
  local fields = not is_text and unpack("*", data) or {}
  return (fields[1] == TENSOR or fields[1] == VECTOR) and numbers.type(tables, fields[#fields]) or nil
end

---@param value number not negative
---@param tolerance number how far a number may lie from it and still round to it
---@return string
local function fewest_digits(value, tolerance)
  if value < 1e15 and value % 1 == 0 then
    return ("%.1f"):format(value)
  end
  for digits = 1, 16 do
    local text = ("%." .. digits .. "g"):format(value)
    if math.abs(tonumber(text) - value) < tolerance then
      return text
    end
  end
  return ("%.17g"):format(value)
end

---@param kind NumberType
---@param pattern integer
---@return string
local function float_text(kind, pattern)
  local one, top_exponent = 1 << kind.fraction_bits, (1 << (kind.bits - 1 - kind.fraction_bits)) - 1
  local fraction, exponent = pattern & (one - 1), pattern >> kind.fraction_bits & top_exponent
  local sign = pattern >> (kind.bits - 1) & 1 == 1 and "-" or ""
  if exponent == top_exponent then
    return sign .. (fraction == 0 and "inf" or "nan")
  end
  local step = 2.0 ^ (math.max(exponent, 1) - top_exponent // 2 - kind.fraction_bits)
  -- Below a power of two, floats lie twice as close.
  return sign .. fewest_digits((exponent > 0 and one + fraction or fraction) * step, step / (fraction == 0 and 4 or 2))
end

---@param kind NumberType
---@param pattern integer the number's bits, and any above them
---@return string
local function text_of(kind, pattern)
  if kind.fraction_bits then
    return float_text(kind, pattern)
  elseif kind.bits == 1 then
    return tostring(pattern & 1 == 1)
  end
  local sign, value = 1 << (kind.bits - 1), pattern & (-1 >> (64 - kind.bits))
  if kind.is_unsigned then
    return (value < 0 and "0x%x" or "%d"):format(value)
  end
  return tostring((value ~ sign) - sign)
end

---The value of an integer or float attribute: a byte, or a number with its sign in the lowest bit.
---@param kind NumberType
---@param data string
---@param position integer
---@return string
function numbers.scalar(kind, data, position)
  local number = unpack(kind.bits <= 8 and "b" or "v", data, position)
  return text_of(kind, kind.bits <= 8 and number or number >> 1 ~ -(number & 1))
end

---@param kind NumberType
---@param blob string numbers as they lie in memory
---@param most integer
---@return string[]? texts nil when there are more than `most`
function numbers.list(kind, blob, most)
  local size, texts = (kind.bits + 7) // 8, {}
  if #blob % size ~= 0 or #blob > most * size then
    return nil
  end
  for position = 1, #blob, size do
    texts[#texts + 1] = text_of(kind, (string.unpack("<i" .. size, blob, position)))
  end
  return texts
end

return numbers
