-- Making a case's programs its references, for `update`.

local hlo = require("native.hlo")
local inspect = require("cases.inspect")
local layout = require("refs.layout")
local outcome = require("cases.outcome")
local portable = require("refs.portable")
local provenance = require("refs.provenance")
local status = require("cases.status")
local stored = require("refs.stored")

---@class Step
---@field pair Pair
---@field result ModuleResult
---@field action "created"|"replaced"|"removed"|nil
---@field stem string? of the file that is written
---@field path string?

---A compact reference gives way to a whole dump of the same program: `check` dumps all of a case in one form.
---@param pair Pair
---@return boolean
local function keeps_text(pair)
  return pair.same == true and (pair.new.summary.compact or not pair.old.summary.compact)
end

---@param run Run
---@param task Task
---@param pair Pair
---@return "created"|"replaced"|"removed"|nil
local function action_for(run, task, pair)
  if not pair.new then
    return "removed"
  elseif not pair.old then
    return task.plan.compared[pair.new.stage] and "created" or nil
  end
  return (not keeps_text(pair) or pair.old.compressed ~= run.profile.compress) and "replaced" or nil
end

---A program that is still the same keeps its text when the profile's `compress` changes.
---@param run Run
---@param pair Pair
---@return string bytes
local function content_for(run, pair)
  local text = keeps_text(pair) and hlo.read(pair.old.source) or portable.text(run.project, run.rules, pair.new)
  return run.profile.compress and require("native.codec").zstd_compress(text) or text
end

---Gives the stems to those that stay as they are, then to those that are replaced, then to new ones.
---@param folder CaseFolder
---@param steps Step[]
---@return table<Step, string> stems
local function choose_stems(folder, steps)
  local slots, stems, leaving = layout.slots(), {}, {}
  for _, step in ipairs(steps) do
    if step.action and step.pair.old then
      leaving[step.pair.old.file] = true
    end
  end
  for _, file in ipairs(folder.names) do
    if not leaving[file] then
      slots:reserve(file)
    end
  end
  for _, action in ipairs({ "replaced", "created" }) do
    for _, step in ipairs(steps) do
      local old, new = step.pair.old, step.pair.new
      if step.action == action then
        local fits = old and (step.pair.same or layout.number_of(old.stem, new.module_name))
        stems[step] = slots:take(fits and old.stem or nil, new.module_name, new.stage)
      end
    end
  end
  return stems
end

---@param run Run
---@param folder CaseFolder
---@param steps Step[]
---@return FolderChange
local function plan_change(run, folder, steps)
  local change, stems = {}, choose_stems(folder, steps)
  for _, step in ipairs(steps) do
    local old = step.action and step.pair.old
    if old and not change[old.file] then
      change[old.file] = false
    end
    if stems[step] then
      local file = layout.file_name(stems[step], step.pair.new.stage, run.profile.compress)
      change[file] = content_for(run, step.pair)
      step.stem, step.path = stems[step], folder.path .. "/" .. file
    end
  end
  return change
end

---The record is of what made the references, so it changes only with them, or where it is missing.
---Or where XLA is found to take the flag for whole tuples, which saves `check` a second compile.
---@param folder CaseFolder
---@param steps Step[]
---@param delivery Delivery
---@return string? content
local function new_provenance(folder, steps, delivery)
  local has_references, has_new_programs = false, false
  for _, step in ipairs(steps) do
    has_references = has_references or step.pair.old ~= nil or step.action ~= nil
    has_new_programs = has_new_programs or step.action and not step.pair.same
  end
  if has_new_programs or has_references and folder.damaged_provenance then
    return provenance.encode(delivery.provenance())
  end
  local is_missing = not folder.provenance or delivery.whole_tuples and not folder.provenance.whole_tuples
  local current = has_references and is_missing and delivery.provenance()
  return current and provenance.encode(current) or nil
end

---@param result CaseResult
---@param steps Step[]
---@param problem string? why they were not taken
local function report_steps(result, steps, problem)
  if problem then
    status.add_problem(result, "error", problem)
    return
  end
  status.worsen(result, "updated")
  for _, step in ipairs(steps) do
    if step.action then
      step.result.action, step.result.status = step.action, "updated"
      step.result.module, step.result.reference = step.stem or step.result.module, step.path or step.result.reference
    end
  end
end

---@type Judge
return function(run, task, programs, delivery)
  local result, steps = task.result, {}
  local _ <close> = next(task.plan.compared) and run.queue:lock()
  local folder = stored.open(run, task)
  local all = stored.pair(folder, programs)
  for index, pair in ipairs(all) do
    local step = { pair = pair, result = outcome.add_module(run, task, pair), action = action_for(run, task, pair) }
    if pair.new then
      inspect.program(run, task, pair.new, nil, step.result)
    end
    status.worsen(result, step.result.status)
    steps[index] = step
  end
  result.blame = outcome.blame(all)
  if status.exit_code(result) ~= 0 then
    status.add_problem(result, "failed", "the case fails, so its references are left as they were")
    return
  end
  local change = plan_change(run, folder, steps)
  change[provenance.FILE] = new_provenance(folder, steps, delivery)
  if next(change) then
    run.queue:add({
      folder = folder.path,
      change = change,
      report = function(problem)
        report_steps(result, steps, problem)
      end,
    })
  end
end
