-- The tables of an MLIR bytecode file, versions 0 to 6.

local bytes = require("lib.mlir.bytes")
local layouts = require("lib.mlir.layouts")

local fail, unpack = bytes.fail, hlo.mlir_unpack

local file = {}

local MAGIC = "ML\xEFR"
-- A larger kernel could outlast a rule's budget of time.
local MAX_MEGABYTES = 16
local NEWEST_VERSION = 6
local STRINGS, DIALECTS, ENTRIES, ENTRY_SIZES, IR, RESOURCES, RESOURCE_SIZES, PROPERTIES = 0, 1, 2, 3, 4, 5, 6, 8
local DIALECT_VERSION, KNOWN_VERSIONS = 7, { builtin = "\3" }
local NO_ENTRIES = "\1\1"
local REQUIRED = { STRINGS, DIALECTS, ENTRIES, ENTRY_SIZES, IR }

---@class MlirFile
---@field version integer
---@field header string
---@field sections table<integer, string>
---@field section_order integer[]
---@field tables MlirTables
---@field string_count integer
---@field attribute_count integer
---@field dialect_strings table<integer, boolean> the strings, from 0, that name dialects
---@field operations string the table of their names, as written
---@field properties string[]
---@field ir string

---@param data string
---@return MlirFile
local function read_sections(data)
  if data:sub(1, #MAGIC) ~= MAGIC then
    fail("it is not MLIR bytecode")
  elseif #data > MAX_MEGABYTES << 20 then
    fail("it is larger than %d MB", MAX_MEGABYTES)
  end
  local version, position = unpack("v", data, #MAGIC + 1)
  if version < 0 or version > NEWEST_VERSION then
    fail("it has bytecode version %d", version)
  end
  position = (data:find("\0", position, true) or fail("it is cut off")) + 1
  local result = { version = version, header = data:sub(1, position - 1), sections = {}, section_order = {} }
  local sections = result.sections
  while position <= #data do
    local id = data:byte(position)
    if id > RESOURCE_SIZES and id ~= PROPERTIES or sections[id] then
      fail("it has an unknown or repeated section")
    end
    sections[id], position = unpack("s", data, position + 1)
    result.section_order[#result.section_order + 1] = id
  end
  for _, id in ipairs(REQUIRED) do
    sections[id] = sections[id] or fail("a section is missing")
  end
  if (sections[RESOURCES] or "") ~= "" or (sections[RESOURCE_SIZES] or "\1") ~= "\1" then
    fail("it has resources")
  end
  return result
end

---The names of dialects are needed before the tables can be read.
---@param result MlirFile gains its tables and operations
local function read_tables(result)
  local sections, version, dialects = result.sections, result.version, {}
  local data, strings = sections[DIALECTS], hlo.mlir_tables(sections[STRINGS], NO_ENTRIES, "", dialects, layouts)
  local count, position = unpack("c", data)
  for index = 1, count do
    local number, section, dialect_version
    number, position = unpack("v", data, position)
    local name, has_version = version >= 1 and number >> 1 or number, version >= 1 and number & 1 == 1
    dialects[index], result.dialect_strings[name] = strings:bytes("S", name), true
    section, dialect_version, position = unpack(has_version and "bs" or "--", data, position)
    if has_version and (section ~= DIALECT_VERSION or KNOWN_VERSIONS[dialects[index]] ~= dialect_version) then
      fail("the dialect %s has an unknown version", dialects[index])
    end
  end
  result.operations = data:sub(position)
  result.tables, result.string_count, result.attribute_count =
    hlo.mlir_tables(sections[STRINGS], sections[ENTRY_SIZES], sections[ENTRIES], dialects, layouts)
end

---@param data string
---@return string[]
local function read_properties(data)
  local count, position = unpack("c", data)
  local blobs = {}
  for index = 1, count do
    blobs[index], position = unpack("s", data, position)
  end
  bytes.expect_end(data, position)
  return blobs
end

---Fails, in the sense of `bytes.fail`, on all that it does not know.
---@param data string
---@return MlirFile
function file.read(data)
  local result = read_sections(data)
  result.dialect_strings = {}
  read_tables(result)
  result.properties = read_properties(result.sections[PROPERTIES] or "\1")
  result.ir = result.sections[IR]
  return result
end

---The same file with other strings.
---@param source MlirFile
---@param strings string[]
---@return string
function file.with_strings(source, strings)
  local lengths = {}
  for index = 1, #strings do
    lengths[index] = bytes.encode_varint(#strings[#strings + 1 - index] + 1)
  end
  local table_of_strings = bytes.encode_varint(#strings) .. table.concat(lengths) .. table.concat(strings, "\0") .. "\0"
  local parts = { source.header }
  for _, id in ipairs(source.section_order) do
    local content = id == STRINGS and table_of_strings or source.sections[id]
    parts[#parts + 1] = string.char(id) .. bytes.encode_varint(#content) .. content
  end
  return table.concat(parts)
end

return file
