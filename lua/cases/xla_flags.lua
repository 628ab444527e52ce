-- The XLA_FLAGS of a compile. XLA drops what it can't parse without a word, so all of it is parsed here first.

local stages = require("config.stages")
local trouble = require("trouble")

local xla_flags = {}

local MAX_FILE_BYTES = 1 << 20
local LARGE_CONSTANTS = "--xla_dump_large_constants"
xla_flags.COMPACT_TUPLES = "--xla_dump_compact_gte"

---Quotes count only directly after `=`.
---@param text string
---@param start integer
---@return integer? last nil when a quote is not closed
local function end_of_flag(text, start)
  local quote, position = text:match("^[^%s=]*=(['\"])()", start)
  if not quote then
    return select(2, text:find("^%S+", start))
  end
  while true do
    local found = text:find(quote == '"' and '["\\]' or "'", position)
    if not found or text:sub(found, found) == quote then
      return found
    end
    position = found + 2
  end
end

---@param text string?
---@param owner string whose flags they are, for messages
---@param folder string where a file of flags is looked for
---@return string[] flags as written
function xla_flags.split(text, owner, folder)
  text = text and text:gsub("{dump_flags}", "") -- they are added anyway
  if text and text:find("^%s*[^%s-]") then
    local path = text:find("^/") and text or folder .. "/" .. text
    if not require("native.host").path_kind(path) then
      trouble.raise("XLA_FLAGS of %s: '%s' does not start with '-', and there is no such file of flags", owner, text)
    end
    text = require("native.fs").read(path, MAX_FILE_BYTES)
  end
  local flags, start = {}, text and text:find("%S")
  while start do
    local last = end_of_flag(text, start)
    if not last then
      trouble.raise("XLA_FLAGS of %s: the quote in %s is not closed", owner, text:match("^[^=]*", start))
    elseif text:sub(start, start) ~= "-" then
      local advice = "XLA would ignore all from there on. Write --flag=value, and --flag=\"a value with spaces\""
      trouble.raise("XLA_FLAGS of %s: '%s' is not a flag, and %s", owner, text:sub(start, last), advice)
    end
    flags[#flags + 1], start = text:sub(start, last), text:find("%S", last + 1)
  end
  return flags
end

---@param flags string[]
---@return string[] flags less those that only say what is dumped, and where
function xla_flags.without_dumping(flags)
  local kept = {}
  for _, flag in ipairs(flags) do
    kept[#kept + 1] = not flag:find("^%-%-xla_dump_") and flag or nil
  end
  return kept
end

---XLA before 2023 dies of the flag for large constants, so a profile that allows elided ones may turn it off.
---@param flags string[] which this changes
---@return boolean found
function xla_flags.take_elision_request(flags)
  local found = false
  for index = #flags, 1, -1 do
    if flags[index] == LARGE_CONSTANTS .. "=false" then
      found = table.remove(flags, index) ~= nil
    end
  end
  return found
end

---@param stage_names string[]
---@return string?
local function pass_flag(stage_names)
  local passes = {}
  for _, stage in ipairs(stage_names) do
    local _, pass = stages.split(stage)
    -- File names have `_` where a pass's name has a space or a bracket.
    pass = pass and pass:gsub("_", ".")
    passes[#passes + 1] = pass ~= passes[#passes] and pass or nil
  end
  return passes[1] and ("--xla_dump_hlo_pass_re=^(%s)$"):format(table.concat(passes, "|"))
end

---Each has a value, and quotes only where it must, for programs that split `{dump_flags}` themselves.
---@param folder string
---@param stage_names string[] in order
---@param elide boolean
---@param whole_tuples boolean
---@return string[]
function xla_flags.for_dumping(folder, stage_names, elide, whole_tuples)
  local quoted = folder:find("[%s'\"\\]") and '"' .. folder:gsub('["\\]', "\\%0") .. '"' or folder
  local flags = { "--xla_dump_to=" .. quoted, "--xla_dump_hlo_as_text=true", "--xla_dump_hlo_as_long_text=true" }
  -- Each process numbers its modules from 0, so two would overwrite each other's files.
  flags[#flags + 1] = "--xla_dump_include_timestamp=true"
  flags[#flags + 1] = not elide and LARGE_CONSTANTS .. "=true" or nil
  flags[#flags + 1] = pass_flag(stage_names)
  flags[#flags + 1] = whole_tuples and xla_flags.COMPACT_TUPLES .. "=false" or nil
  return flags
end

return xla_flags
