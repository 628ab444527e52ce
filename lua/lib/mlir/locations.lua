-- The source locations of MLIR bytecode.

local bytes = require("lib.mlir.bytes")

local unpack = hlo.mlir_unpack

local locations = {}

local MAX_DEPTH = 150
local CALL_SITE, FILE_LINE, FUSED, FUSED_WITH_METADATA, NAMED, UNKNOWN, FILE_RANGE = 10, 11, 12, 13, 14, 15, 22

-- The attributes that a location starts with, in the letters of `lib.mlir.layouts`. A list comes first.
local REFERENCES = {
  [CALL_SITE] = "AA",
  [FILE_LINE] = "A",
  [FILE_RANGE] = "A",
  [FUSED] = "a",
  [FUSED_WITH_METADATA] = "aA",
  [NAMED] = "AA",
  [UNKNOWN] = "",
}

---@class MlirLocation
---@field code integer
---@field references integer[] attributes
---@field file integer? the attribute that names the file
---@field line integer?

---@param source MlirFile
---@param index integer an attribute
---@return MlirLocation? location nil when it is something else
local function read(source, index)
  local code, references, rest = source.tables:location(REFERENCES, index)
  local location = code and { code = code, references = references }
  if code == FILE_LINE or code == FILE_RANGE then
    -- A range has a count of its numbers first.
    local position = code == FILE_RANGE and select(2, unpack("v", rest)) or 1
    location.file, location.line = references[1], position <= #rest and unpack("v", rest, position) or 0
  end
  return location
end

---Checks that each attribute is either program or part of a location, as in any file that MLIR wrote.
---@param source MlirFile whose operations were walked
function locations.account_for_the_rest(source)
  if not source.tables:is_all_explained(REFERENCES) then
    bytes.fail("an operation's properties have an unknown layout")
  end
end

---@param source MlirFile
---@return table<integer, boolean> strings those that name a file, from 0
function locations.file_names(source)
  local names = {}
  for index = 0, source.attribute_count - 1 do
    local location = read(source, index)
    local string_index = location and location.file and select(2, source.tables:string(location.file))
    if string_index then
      names[string_index] = true
    end
  end
  return names
end

---@param path string
---@return string
function locations.base_name(path)
  return path:match("^.*[/\\](.*)") or path
end

---The innermost place of a location, as `kernel.py:12`.
---@param source MlirFile
---@param index integer?
---@return string?
function locations.place(source, index)
  for _ = 1, MAX_DEPTH do
    local location = index and read(source, index)
    if not location then
      return nil
    elseif location.file then
      return ("%s:%d"):format(locations.base_name(source.tables:string(location.file) or ""), location.line)
    end
    index = location.references[location.code == NAMED and 2 or 1]
  end
  return nil
end

return locations
