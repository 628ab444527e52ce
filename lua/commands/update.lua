-- `hlorules update`: each case's programs become its references.

local runner = require("cases.run")
local trouble = require("trouble")

---Clears up after an update that was killed, and removes the references of cases that are gone.
---@param run Run
local function tidy(run)
  local commit, orphans = require("refs.commit"), require("refs.orphans")
  local folder = require("refs.layout").profile_folder(run.project, run.profile.name)
  if not require("native.fs").kind(folder) then
    return
  end
  local _ <close> = commit.lock(run.project, run.profile.name)
  commit.recover(folder)
  if run.selection.narrowed or run.selection.shard then
    return
  end
  -- A case may have been added, and stored by another update, while we compiled.
  local cases, removals = require("cases.catalog").load(run.project), {}
  for index, orphan in ipairs(orphans.find(run.project, run.profile.name, cases)) do
    removals[index] = orphans.removal(orphan, run.report.cases)
  end
  commit.apply(removals)
end

---@param invocation Invocation
---@return integer
local function update(invocation)
  local run = runner.open(invocation, "update")
  local profile = run.profile
  if profile.references ~= profile.name then
    local message = "hlorules: profile '%s' borrows the references of '%s', and never writes them; use --profile %s"
    trouble.raise(message, profile.name, profile.references, profile.references)
  elseif run.options.prune and (run.selection.narrowed or run.selection.shard) then
    trouble.raise("hlorules: --prune looks at all the cases, so it takes no names, tags or shard")
  elseif not run.options.prune then
    run.queue = require("refs.queue").new(run.project, profile.name, run.options.dumps ~= nil)
    runner.each_case(run, require("cases.accept"))
    run.queue:flush()
  end
  runner.attempt(run.report, tidy, run)
  table.sort(run.report.cases, function(a, b)
    return a.name < b.name
  end)
  return runner.finish(run)
end

---@type Command
return {
  about = "compile the cases and store what differs as their references",
  usage = "[CASE...]",
  operands = { min = 0 },
  options = runner.options({ name = "prune", about = "only remove the references of cases that are gone" }),
  examples = {
    "hlorules update --profile stable-image",
    "hlorules update --dumps dumps llama3_8b",
    "hlorules update --prune",
  },
  run = update,
}
