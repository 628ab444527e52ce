-- `hlorules check`: each case's programs against its references.

local runner = require("cases.run")
local status = require("cases.status")

---@param run Run
---@return string? reason why the run would check nothing
local function emptiness(run)
  local chosen, runs = run.selection, false
  for _, case in ipairs(chosen.cases) do
    runs = runs or not chosen.skipped[case]
  end
  if #chosen.all == 0 then
    return run.project:path("configs/cases") .. " has no case"
  elseif chosen.runnable == 0 then
    return next(chosen.skipped) and "every selected case is skipped" or "no case is selected"
  elseif not runs and not run.options.allow_empty_shard then
    return "there are more shards than cases, and this one is empty (--allow-empty-shard accepts that)"
  end
  return nil
end

---A suite looks, even one that leaves some tags out. Of a sharded one, the first shard does.
---@param run Run
local function find_orphans(run)
  local chosen, profile = run.selection, run.profile
  if chosen.picked or (chosen.shard and chosen.shard.index > 1) or profile.references ~= profile.name then
    return
  end
  local _ <close> = require("refs.layout").lock_for_reading(run.project, profile.name)
  for _, orphan in ipairs(require("refs.orphans").find(run.project, profile.name, chosen.all)) do
    local message = "nothing produces the references in %s: no case file defines '%s'\nto remove them: %s"
    local command = require("cases.mend").prune(run)
    status.add_problem(run.report, "failed", message:format(orphan.folder, orphan.name, command))
  end
end

---@param invocation Invocation
---@return integer
local function check(invocation)
  local run = runner.open(invocation, "check")
  local empty = emptiness(run)
  if empty then
    status.add_problem(run.report, "error", "nothing was checked: " .. empty)
  end
  runner.each_case(run, require("cases.verdict"))
  runner.attempt(run.report, find_orphans, run)
  return runner.finish(run)
end

---@type Command
return {
  about = "compile the cases and compare them with their references",
  usage = "[CASE...]",
  operands = { min = 0 },
  options = runner.options({ name = "allow-empty-shard", about = "pass when other shards have all the cases" }),
  examples = {
    "hlorules check --profile stable-image",
    "hlorules check -j 4 --keep dumps --report html=report.html",
    "hlorules check --dumps dumps 'llama*'",
    "hlorules check --repeat 3 --without-tag slow",
  },
  run = check,
}
