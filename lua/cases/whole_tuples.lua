-- Newer XLA dumps `%t#0` in place of a get-tuple-element's line, which loses its attributes and those that are unused.
-- A flag turns that off, but older XLA dies of the flag. So a compile starts on a guess, which its dumps test.

local dump_names = require("compare.dump_names")
local dumps = require("cases.dumps")
local host = require("native.host")
local layout = require("refs.layout")
local stored = require("refs.stored")
local trouble = require("trouble")
local xla_flags = require("cases.xla_flags")

local whole_tuples = {}

local NAME = xla_flags.COMPACT_TUPLES

---@class Try
---@field has_flag boolean
---@field is_last boolean?

---@param flags string[]
---@return boolean
local function names_flag(flags)
  for _, flag in ipairs(flags) do
    if flag:match("^[^=]*") == NAME then
      return true
    end
  end
  return false
end

---@param sides (Reference|Program)[]
---@return boolean
local function any_is_compact(sides)
  for _, side in ipairs(sides) do
    if side.summary and side.summary.compact then
      return true
    end
  end
  return false
end

---@param run Run
---@param task Task
---@return CaseFolder
local function references_of(run, task)
  local _ <close> = layout.lock_for_reading(run.project, run.profile.references)
  return stored.open(run, task)
end

---@param run Run
---@param task Task
---@param settings Environment
---@return Try
function whole_tuples.first_try(run, task, settings)
  if names_flag(settings.flags) then
    return { has_flag = false, is_last = true }
  end
  local is_read, folder = false, nil
  if run.report.command == "check" then
    is_read, folder = trouble.try(references_of, run, task)
  end
  if not is_read or #folder.references == 0 then
    return { has_flag = true }
  elseif any_is_compact(folder.references) then
    return { has_flag = false, is_last = true } -- whole dumps would differ from them
  end
  -- References are borrowed to check a newer XLA.
  local is_known = folder.provenance and folder.provenance.whole_tuples or run.profile.references ~= run.profile.name
  return { has_flag = is_known == true }
end

---XLA reads its flags before it compiles anything. A command may swallow its complaint, and even its exit status.
---@param folder string
---@param output string
---@return boolean
local function may_be_refused(folder, output)
  return output:find("Unknown flag[^\n]*" .. NAME:gsub("%-", "%%-")) ~= nil
    or host.path_kind(folder) == "folder" and #dump_names.list(folder) == 0
end

---An XLA that writes the compact form knows the flag.
---@param run Run
---@param ended Compile
---@param ending JobEnding
---@return Try? next nil when this one stands
function whole_tuples.next_try(run, ended, ending)
  if ended.try.is_last or ending.timed_out then
    return nil
  elseif ended.try.has_flag then
    return may_be_refused(ended.folder, ending.output) and { has_flag = false } or nil
  elseif ending.status ~= 0 then
    return nil
  end
  local is_read, programs = trouble.try(dumps.collect, run.rules, ended.task, ended.folder)
  return is_read and any_is_compact(programs) and { has_flag = true, is_last = true } or nil
end

return whole_tuples
