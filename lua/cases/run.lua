-- What `check` and `update` share: from the command line to each case's programs, and on to the report.

local dumps = require("cases.dumps")
local host = require("native.host")
local inspect = require("cases.inspect")
local mend = require("cases.mend")
local output = require("report.output")
local plan = require("cases.plan")
local process = require("native.process")
local recorded = require("cases.recorded")
local selection = require("cases.selection")
local status = require("cases.status")
local trouble = require("trouble")

local runner = {}

---@class Run
---@field project Project
---@field profile Profile
---@field rules Rules
---@field options table<string, any>
---@field selection Selection
---@field report CheckReport
---@field started number
---@field queue Queue? for `update`
---@field probe {succeeded: boolean, text: string}? once the probe has run: its output, or how it failed

---@class Task
---@field case Case
---@field plan Plan
---@field result CaseResult
---@field recorded boolean

---A case's dumps, compiled or recorded.
---@class Delivery
---@field folders string[] one for each run
---@field failure Problem?
---@field started number
---@field whole_tuples boolean? they were compiled just now, with the flag for that
---@field provenance fun(): Provenance? asked for only when needed, since it may run the probe

---Fills in `task.result`.
---@alias Judge fun(run: Run, task: Task, programs: Program[], delivery: Delivery)

local STANDARD_OUTPUT = 1

---@param ... CommandOption the command's own
---@return CommandOption[]
function runner.options(...)
  local options = {
    { name = "dumps", value = "DIR", about = "compile nothing, and read each case's dumps from DIR/CASE/" },
    { name = "keep", value = "DIR", about = "save the dumps in DIR/CASE/, for --dumps" },
    {
      name = "jobs",
      short = "j",
      value = "N",
      integer = { min = 1, max = 256 },
      default = 1,
      about = "run N compiles side by side",
    },
    {
      name = "repeat",
      value = "N",
      integer = { min = 1, max = 100 },
      default = 1,
      about = "compile N times, with different Python hash seeds, and fail unless all agree",
    },
  }
  for _, more in ipairs({ selection.options, { ... }, output.options }) do
    table.move(more, 1, #more, #options + 1, options)
  end
  return options
end

---@param options table<string, any>
local function check_options(options)
  if options.dumps and (options.keep or options["repeat"] > 1) then
    trouble.raise("hlorules: --dumps compiles nothing, so it goes with neither --keep nor --repeat")
  elseif options.dumps and host.path_kind(options.dumps) ~= "folder" then
    trouble.raise("%s: no such folder of dumps; `hlorules check --keep DIR` makes one", options.dumps)
  elseif options.keep == "" then
    trouble.raise("hlorules: --keep needs a folder")
  elseif options.keep then
    require("native.fs").make_folders(options.keep)
  end
end

---Reads all the configuration, so that a mistake in it shows before any work.
---@param invocation Invocation
---@param command "check"|"update"
---@return Run
function runner.open(invocation, command)
  local project, options, started = invocation.project, invocation.options, process.now()
  output.prepare(options, project) -- first, so that bad configuration leaves no earlier report behind
  local profile = require("config.profile").load(project, options.profile)
  local rules = require("rules.load").compile(project, profile.rules)
  local chosen = selection.make(invocation, profile)
  check_options(options)
  return {
    project = project,
    profile = profile,
    rules = rules,
    options = options,
    selection = chosen,
    started = started,
    report = { command = command, profile = profile.name, status = "passed", cases = {}, shard = chosen.shard },
  }
end

---Compiling again mends only recorded dumps. After a compile, the case or its command has to change.
---@param run Run
---@param task Task
---@param delivery Delivery
local function advise_on_missing_dumps(run, task, delivery)
  local result = task.result
  if not task.recorded then
    local kept = run.options.keep and "the dumps are in " .. delivery.folders[1]
    status.add_problem(result, "failed", kept or "to see what is dumped: " .. mend.record(run, task.case))
  elseif require("compare.dump_names").list(run.options.dumps)[1] then
    status.add_problem(result, "failed", "--dumps takes the folder above the dumps, which has a folder for each case")
  else
    result.mend = task.case.run and mend.record(run, task.case)
  end
end

---@param run Run
---@param task Task
---@param delivery Delivery
---@param judge Judge
local function evaluate(run, task, delivery, judge)
  local result = task.result
  if delivery.failure then
    result.status, result.problems = "error", { delivery.failure }
  end
  if run.options.keep then
    recorded.keep(run.options.keep, task.case, delivery)
  end
  if delivery.failure then
    return
  end
  local programs, complaints = dumps.collect(run.rules, task, delivery.folders[1])
  for _, complaint in ipairs(complaints) do
    status.add_problem(result, "failed", complaint)
  end
  if #complaints == 0 then
    inspect.idle_assertions(task, programs, result)
    if #delivery.folders > 1 then
      require("cases.repeats")(run, task, programs, delivery.folders, result)
    end
    judge(run, task, programs, delivery)
  else
    advise_on_missing_dumps(run, task, delivery)
  end
end

---@param run Run
---@return Task[]
local function make_tasks(run)
  local hooks, tasks = plan.hooks(run.project, run.profile), {}
  for index, case in ipairs(run.selection.cases) do
    local reason = run.selection.skipped[case]
    local result = { name = case.name, file = case.file, status = reason and "skipped" or "passed", reason = reason }
    run.report.cases[index] = result
    if not reason then
      local case_plan = plan.make(run.profile, hooks, case)
      tasks[#tasks + 1] = { case = case, plan = case_plan, result = result, recorded = run.options.dumps ~= nil }
    end
  end
  return tasks
end

---@param started number
---@return number
local function seconds_since(started)
  return (process.now() - started) * 1000 // 1 / 1000
end

---Trouble in the action becomes an error of the result, so that the run goes on to its report.
---@param result CaseResult|CheckReport
---@param action function
---@param ... any
function runner.attempt(result, action, ...)
  local finished, message = trouble.try(action, ...)
  if not finished then
    status.add_problem(result, "error", message)
  end
end

---Trouble with one case does not stop the others.
---@param run Run
---@param judge Judge
function runner.each_case(run, judge)
  local tasks = make_tasks(run)
  local progress <close> = require("cases.progress").new(#tasks)
  local deliver = run.options.dumps and recorded.deliver or require("cases.live")
  deliver(run, tasks, progress, function(task, delivery)
    runner.attempt(task.result, evaluate, run, task, delivery, judge)
    task.result.seconds, progress.done = seconds_since(delivery.started), progress.done + 1
  end)
end

---Errors belong on standard error, unless the report has just put them on the same screen.
---@param run Run
local function echo_errors(run)
  if run.options.format == "text" and host.is_terminal(STANDARD_OUTPUT) then
    return
  end
  for _, result in ipairs({ run.report, table.unpack(run.report.cases) }) do
    for _, problem in ipairs(result.status == "error" and result.problems or {}) do
      local line = problem.message:match("[^\n]*") .. (result.name and (" (case %s)"):format(result.name) or "")
      io.stderr:write(require("report.escape").terminal(line), "\n")
    end
  end
end

---@param run Run
---@return integer exit_status
function runner.finish(run)
  local report = run.report
  for _, result in ipairs(report.cases) do
    status.worsen(report, result.status == "reported" and "passed" or result.status)
  end
  report.seconds = seconds_since(run.started)
  output.emit(report, run.options, run.project)
  echo_errors(run)
  return status.exit_code(report)
end

return runner
