-- Reading the references that a case has.

local commit = require("refs.commit")
local dumps = require("cases.dumps")
local host = require("native.host")
local layout = require("refs.layout")
local pairing = require("refs.pairing")
local provenance = require("refs.provenance")
local trouble = require("trouble")

local stored = {}

---@class Reference: Side
---@field file string
---@field stem string
---@field stage string
---@field compressed boolean
---@field module_name string? set when it is paired
---@field damage string? why it has no summary

---@class CaseFolder
---@field path string
---@field names string[] of all that it holds
---@field references Reference[] of the stages that are compared
---@field provenance Provenance?
---@field damaged_provenance string?

---@param rules Rules
---@param references Reference[]
local function read_all(rules, references)
  if not trouble.try(dumps.read, rules, references) then
    for _, reference in ipairs(references) do
      local whole, damage = trouble.try(dumps.read, rules, { reference })
      reference.damage = not whole and damage or nil
    end
  end
end

---@param run Run
---@param task Task
---@return CaseFolder
function stored.open(run, task)
  local path = layout.profile_folder(run.project, run.profile.references) .. "/" .. task.case.name
  local folder = { path = path, names = {}, references = {} }
  if not next(task.plan.compared) then
    return folder
  end
  local paths
  folder.names, paths = commit.contents(path)
  if paths[provenance.FILE] then
    folder.provenance, folder.damaged_provenance = provenance.read_stored(paths[provenance.FILE])
  end
  for _, file in ipairs(folder.names) do
    local reference = layout.parse(file)
    local kind = reference and task.plan.compared[reference.stage] and (host.path_kind(paths[file]) or "dangling")
    if kind == "file" or kind == "dangling" then
      reference.file, reference.source = file, paths[file]
      table.insert(folder.references, reference)
    end
  end
  read_all(run.rules, folder.references)
  return folder
end

---`f.2` is the second program of module `f`, unless a module has just that name.
---@param references Reference[]
---@param programs Program[]
local function assign_names(references, programs)
  local produced, numbers = {}, {}
  for _, program in ipairs(programs) do
    produced[layout.stem_of(program.module_name)] = true
  end
  for _, reference in ipairs(references) do
    local base, number = reference.stem:match("^(.*)%.(%d+)$")
    local is_numbered = base and not produced[reference.stem]
    reference.module_name = is_numbered and base or reference.stem
    numbers[reference] = is_numbered and tonumber(number) or 1
  end
  table.sort(references, function(a, b)
    return numbers[a] < numbers[b] or numbers[a] == numbers[b] and a.file < b.file
  end)
end

---Leaves out a file that is only named like a reference.
---@param folder CaseFolder
---@param programs Program[]
---@return Pair[]
function stored.pair(folder, programs)
  assign_names(folder.references, programs)
  local all = {}
  for _, pair in ipairs(pairing.pair(folder.references, programs)) do
    local is_foreign = not pair.new and pair.old.damage and not layout.holds_dump(pair.old.source)
    all[#all + 1] = not is_foreign and pair or nil
  end
  return all
end

return stored
