-- provenance.json: the version of the stored layout, and what made the dumps beside it.

local fs = require("native.fs")
local json = require("native.json")
local schema = require("config.schema")
local trouble = require("trouble")

local provenance = { FILE = "provenance.json" }

local FORMAT = 1
local MAX_BYTES = 1 << 20
local MAX_PROBE_BYTES = 1 << 16

---@class Provenance
---@field probe string[] its lines
---@field XLA_FLAGS string[] less the dump flags
---@field LIBTPU_INIT_ARGS string[]
---@field whole_tuples true? XLA took the flag of cases.whole_tuples

local KEYS = { "probe", "XLA_FLAGS", "LIBTPU_INIT_ARGS" }

---The last repeat of a flag wins, and their order means nothing else.
---@param flags string[]
---@return string[]
local function in_force(flags)
  local by_name, sorted = {}, {}
  for _, flag in ipairs(flags) do
    by_name[flag:match("^[^=]*")] = flag
  end
  for index, name in ipairs(schema.sorted_keys(by_name)) do
    sorted[index] = by_name[name]
  end
  return sorted
end

---@param text string
---@param pattern string
---@return string[]
local function all_matches(text, pattern)
  local found = {}
  for match in text:gmatch(pattern) do
    found[#found + 1] = match
  end
  return found
end

---The probe runs once, also when it fails: it may take minutes to time out.
---@param run Run
---@return string
local function probe_output(run)
  if not run.probe then
    local succeeded, text = trouble.try(require("cases.compile").probe, run.project, run.profile)
    run.probe = { succeeded = succeeded, text = text }
  end
  return run.probe.succeeded and run.probe.text or trouble.raise("%s", run.probe.text)
end

---@param run Run
---@param compiled Compile
---@return Provenance
function provenance.current(run, compiled)
  local settings = compiled.settings
  local environment, xla_flags = require("cases.environment"), require("cases.xla_flags")
  local shortener = require("refs.paths").new(run.project)
  ---@param text string
  ---@return string
  local function publishable(text)
    return shortener:in_prose(environment.without_secrets(settings, text))
  end
  ---@param flags string[]
  ---@return string[]
  local function recorded_flags(flags)
    return in_force(all_matches(publishable(table.concat(xla_flags.without_dumping(flags), "\n")), "[^\n]+"))
  end
  local known = {
    probe = all_matches(publishable(probe_output(run)):sub(1, MAX_PROBE_BYTES), "[^\r\n]+"),
    XLA_FLAGS = recorded_flags(settings.flags),
    LIBTPU_INIT_ARGS = recorded_flags(all_matches(environment.get(settings, "LIBTPU_INIT_ARGS") or "", "%S+")),
    whole_tuples = compiled.try.has_flag or nil,
  }
  -- As it will be read back, or bytes that are not UTF-8 would always differ from their record.
  return json.decode(json.encode(known), provenance.FILE)
end

---@param known Provenance? nil when the dumps came without a record
---@return string
function provenance.encode(known)
  return json.encode({ format = FORMAT, made_with = known }, 2) .. "\n"
end

---@param path string
---@return {format: integer, made_with: Provenance?}
local function decode(path)
  if require("native.host").path_kind(path) ~= "file" then
    trouble.raise("%s:1:1: this must be a plain file", path)
  end
  local record = json.decode(fs.read(path, MAX_BYTES), path)
  local valid = type(record) == "table" and math.type(record.format) == "integer"
  for _, key in ipairs(valid and record.format <= FORMAT and record.made_with ~= nil and KEYS or {}) do
    local list = type(record.made_with) == "table" and record.made_with[key]
    valid = valid and type(list) == "table" and pcall(table.concat, list)
  end
  return valid and record or trouble.raise("%s:1:1: this is not a record that hlorules wrote", path)
end

---@param path string
---@param record {format: integer}
local function refuse_newer(path, record)
  if record.format > FORMAT then
    local message = "%s:1:1: the folder has format %d, and this release reads up to %d; install a newer hlorules"
    trouble.raise(message, path, record.format, FORMAT)
  end
end

---Damage is given back, since `update` mends it. A newer format is raised, since it must not.
---@param path string
---@return Provenance? known
---@return string? damage
function provenance.read_stored(path)
  local whole, record = trouble.try(decode, path)
  if not whole then
    return nil, record
  end
  refuse_newer(path, record)
  return record.made_with
end

---@param path string
---@return Provenance? known nil also when there is no such file
function provenance.read(path)
  if not fs.kind(path) then
    return nil
  end
  local known, damage = provenance.read_stored(path)
  return damage and trouble.raise("%s", damage) or known
end

---@param list string[]
---@param other string[]
---@param separator string
---@return string?
local function only_in(list, other, separator)
  local shared, own = {}, {}
  for _, item in ipairs(other) do
    shared[item] = true
  end
  for _, item in ipairs(list) do
    own[#own + 1] = not shared[item] and item or nil
  end
  return own[1] and table.concat(own, separator)
end

---@param old Provenance
---@param new Provenance?
---@return FieldChange[]?
function provenance.differences(old, new)
  local changes = {}
  for _, key in ipairs(new and KEYS or {}) do
    local separator = key == "probe" and "; " or " "
    local a, b = only_in(old[key], new[key], separator), only_in(new[key], old[key], separator)
    changes[#changes + 1] = (a or b) and { field = key, a = a, b = b }
  end
  return changes[1] and changes
end

return provenance
