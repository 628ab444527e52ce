-- The commands that a run starts: a case's compile, and the profile's probe.

local environment = require("cases.environment")
local fs = require("native.fs")
local lost_dumps = require("cases.lost_dumps")
local matrix = require("config.matrix")
local overlay = require("config.values").overlay
local process = require("native.process")
local trouble = require("trouble")
local whole_tuples = require("cases.whole_tuples")
local xla_flags = require("cases.xla_flags")

local compile = {}

local PROBE_TIMEOUT = 600
local SHOWN_LINES, SHOWN_BYTES = 30, 8000
local HASH_SEEDS = 1 << 32

---@class Compile
---@field job Job closing it removes the dumps
---@field folder string where the dumps land
---@field command JobCommand
---@field settings Environment
---@field number integer which of the `--repeat` runs
---@field task Task
---@field try Try
---@field lack_of_room string? the first that was seen while it ran

---Run 1 keeps a seed that is pinned, since the references were made with it.
---@param settings Environment
---@param number integer
---@return string
local function hash_seed(settings, number)
  local first = math.tointeger(tonumber(environment.get(settings, "PYTHONHASHSEED") or "") or 1) or 1
  return ("%d"):format((first + number - 1) % HASH_SEEDS)
end

---@param run Run
---@param task Task
---@param number integer which of the `--repeat` runs
---@param try Try? unless it is the first
---@return Compile
function compile.start(run, task, number, try)
  local case = task.case
  if not case.run then
    trouble.raise("%s: the case has no 'run', so it needs --dumps", case.origin)
  end
  local settings = environment.of(run.project, run.profile, case)
  try = try or whole_tuples.first_try(run, task, settings)
  local job, private = process.open()
  local folder = private .. "/dumps"
  fs.make_folders(folder)
  local dump_flags = table.concat(xla_flags.for_dumping(folder, task.plan.stages, settings.elide, try.has_flag), " ")
  local placeholders = { dump_dir = folder, dump_flags = (dump_flags:gsub("=true", "=True"):gsub("=false$", "=False")) }
  local own_flags = matrix.fill(table.concat(settings.flags, " "), placeholders)
  local env = overlay(matrix.fill_all(settings.variables, placeholders), {
    XLA_FLAGS = own_flags == "" and dump_flags or own_flags .. " " .. dump_flags,
    JAX_ENABLE_COMPILATION_CACHE = "false", -- a hit would skip the compile, and so the dumps
    PYTHONHASHSEED = run.options["repeat"] > 1 and hash_seed(settings, number) or nil,
    [lost_dumps.LOG_LEVEL] = lost_dumps.log_level(settings),
  })
  local arguments = matrix.fill_all(case.run, placeholders)
  local command = { arguments = arguments, folder = run.project.root, env = env, timeout = case.timeout }
  command.kept_phrase = lost_dumps.LOG_PHRASE
  process.start(job, command)
  return { job = job, folder = folder, command = command, settings = settings, number = number, task = task, try = try }
end

---@param settings Environment
---@param output string
---@return string
local function end_of(settings, output)
  local text = environment.without_secrets(settings, output):sub(-SHOWN_BYTES)
  local lines = {}
  for line in text:gmatch("[^\r\n]+") do
    lines[#lines + 1] = line
  end
  return table.concat(lines, "\n", math.max(1, #lines - SHOWN_LINES + 1))
end

---@param what string
---@param command JobCommand
---@param ending JobEnding
---@return string?
local function describe_failure(what, command, ending)
  if ending.status == 0 then
    return nil
  end
  local how = ending.timed_out and ("timed out after %g s"):format(command.timeout)
    or ending.signal and "was ended by a signal: " .. ending.signal
    or ("failed with exit status %d"):format(ending.status)
  return ("%s (%s) %s"):format(what, command.arguments[1], how)
end

---@param run Run
---@param started Compile
---@return Problem? failure
---@return Try? next when the command has to be run again
function compile.finish(run, started)
  local ending = process.finish(started.job)
  local message = describe_failure("the compile", started.command, ending)
    or lost_dumps.describe(started, ending.output)
  local failure = message and { message = message, output = end_of(started.settings, ending.output) }
  return failure, whole_tuples.next_try(run, started, ending)
end

---@param project Project
---@param profile Profile
---@return string output empty when the profile has no probe
function compile.probe(project, profile)
  if not profile.probe then
    return ""
  end
  local settings = environment.of(project, profile)
  local command = {
    arguments = profile.probe,
    folder = project.root,
    env = overlay(settings.variables, { XLA_FLAGS = table.concat(settings.flags, " ") }),
    timeout = PROBE_TIMEOUT,
    separate_errors = true,
  }
  local job <close> = process.open()
  process.start(job, command)
  local ending = process.finish(job)
  local message = describe_failure("the probe of profile " .. profile.name, command, ending)
  if message then
    trouble.raise("%s\n%s", message, end_of(settings, ending.output .. ending.errors))
  end
  return ending.output
end

return compile
