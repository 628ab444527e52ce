-- MLIR's attributes as trees, with the text of those that are short and simple. This is no printer of MLIR.

local bytes = require("lib.mlir.bytes")
local escapes = require("lib.escapes")
local numbers = require("lib.mlir.numbers")

local unpack = hlo.mlir_unpack

local attributes = {}

local ARRAY, DICTIONARY, STRING, SYMBOL, UNIT, INTEGER, FLOAT, DENSE_ARRAY, DENSE_ELEMENTS = 0, 1, 2, 4, 7, 8, 9, 17, 18
local LONGEST_TEXT, MOST_NUMBERS = 60, 8
-- Many operations may share one array or dictionary, and a larger one is not opened for each.
local MOST_BYTES = 512

---@class AttributeValue
---@field text string?
---@field parts table<string|integer, AttributePart>? a dictionary's by key, an array's from 0
---@field length integer? of an array

---Attributes share their parts, so a tree is opened only as far as it is asked for.
---@class AttributePart
---@field digest string
---@field open fun(): AttributeValue

---@param text string?
---@param format string
---@return string? text nil unless it is short and printable
local function if_simple(text, format)
  return text and #text <= LONGEST_TEXT and not text:find("[^ -~]") and format:format(text) or nil
end

---@param texts string[]?
---@return string?
local function bracketed(texts)
  return if_simple(texts and table.concat(texts, ", "), "[%s]")
end

---@param tables MlirTables
---@param code integer
---@param data string
---@param position integer of the attribute's type
---@return string?
local function numbers_text(tables, code, data, position)
  local type_index, after = unpack("v", data, position)
  local kind = (code == DENSE_ELEMENTS and numbers.element_type or numbers.type)(tables, type_index)
  if not kind then
    return nil
  elseif code == DENSE_ARRAY then
    return bracketed(numbers.list(kind, select(2, unpack("vs", data, after)), MOST_NUMBERS))
  elseif code ~= DENSE_ELEMENTS then
    return numbers.scalar(kind, data, after)
  end
  -- Some versions pack booleans into bits. One element stands for all.
  local texts = kind.bits > 1 and numbers.list(kind, unpack("s", data, after), MOST_NUMBERS) or nil
  return texts and #texts == 1 and texts[1] or bracketed(texts)
end

---@type fun(tables: MlirTables, index: integer): AttributeValue
local read

---@param tables MlirTables
---@param index integer
---@return AttributePart
local function part(tables, index)
  return {
    digest = tables:digest("A", index),
    open = function()
      return bytes.attempt(read, tables, index) or {}
    end,
  }
end

---@param tables MlirTables
---@param fields integer[] the code, a count and the items
---@return AttributeValue
local function read_array(tables, fields)
  local parts = {}
  for position = 3, #fields do
    parts[position - 3] = part(tables, fields[position])
  end
  return { parts = parts, length = #fields - 2 }
end

---@param tables MlirTables
---@param fields integer[] the code, a count, and each key with its value
---@return AttributeValue
local function read_dictionary(tables, fields)
  local parts = {}
  for position = 3, #fields - 1, 2 do
    parts[tables:string(fields[position]) or bytes.fail("a key is no string")] = part(tables, fields[position + 1])
  end
  return { parts = parts }
end

function read(tables, index)
  local data, is_text = tables:bytes("A", index)
  if is_text then
    return { text = if_simple(data:sub(1, -2), "%s") } -- without its NUL
  end
  local code, position = unpack("v", data)
  if #data > MOST_BYTES then
    return { length = code == ARRAY and unpack("v", data, position) or nil }
  elseif code == ARRAY or code == DICTIONARY then
    return (code == ARRAY and read_array or read_dictionary)(tables, (unpack("*", data)))
  elseif code == STRING then
    local text = if_simple(tables:string(index), "%s")
    return { text = text and '"' .. escapes.to_mlir(text) .. '"' }
  elseif code == SYMBOL then
    return { text = if_simple(tables:string((unpack("v", data, position))), "@%s") }
  elseif code == INTEGER or code == FLOAT or code == DENSE_ARRAY or code == DENSE_ELEMENTS then
    return { text = numbers_text(tables, code, data, position) }
  end
  return { text = code == UNIT and "unit" or nil }
end

---An operation's attributes as one dictionary. Fails, in the sense of `bytes.fail`, on a damaged one.
---@param tables MlirTables
---@param sources (integer|NamedAttribute[])[] dictionaries, and lists from its properties
---@return AttributeValue
function attributes.merge(tables, sources)
  local parts = {}
  for _, source in ipairs(sources) do
    if type(source) == "table" then
      for _, named in ipairs(source) do
        parts[named.name] = part(tables, named.value)
      end
    else
      for key, value in pairs(read(tables, source).parts or {}) do
        parts[tostring(key)] = value
      end
    end
  end
  return { parts = parts }
end

return attributes
