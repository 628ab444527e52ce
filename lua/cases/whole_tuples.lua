-- Newer XLA dumps `%t#0` in place of a get-tuple-element's line, which loses its attributes. A flag turns that off, but
-- older XLA dies of the flag. So a compile is tried with it, and the references record whether they were made with it.

local commit = require("refs.commit")
local dump_names = require("compare.dump_names")
local host = require("native.host")
local provenance = require("refs.provenance")
local stored = require("refs.stored")

local whole_tuples = {}

local NAME = "--xla_dump_compact_gte"
whole_tuples.FLAG = NAME .. "=false"

---`check` dumps as the references were dumped, or the two would differ.
---@param run Run
---@param task Task
---@return boolean
function whole_tuples.are_wanted(run, task)
  if not next(task.plan.compared) then
    return false
  elseif run.report.command == "update" then
    return true
  end
  local names, paths = commit.contents(stored.path(run, task))
  local known = paths[provenance.FILE] and provenance.read_stored(paths[provenance.FILE])
  return #names == 0 or known ~= nil and known.whole_tuples == true
end

---@param flags string[] the user's
---@return boolean
function whole_tuples.are_decided_by(flags)
  for _, flag in ipairs(flags) do
    if flag:match("^[^=]*") == NAME then
      return true
    end
  end
  return false
end

---XLA reads its flags before it compiles anything. A command may swallow its complaint, and even its exit status.
---@param ended Compile
---@param ending JobEnding
---@return boolean
function whole_tuples.may_be_refused(ended, ending)
  if not ended.whole_tuples or ending.timed_out then
    return false
  end
  return ending.output:find("Unknown flag[^\n]*" .. NAME:gsub("%-", "%%-")) ~= nil
    or host.path_kind(ended.folder) == "folder" and #dump_names.list(ended.folder) == 0
end

return whole_tuples
