-- `hlorules expect`: runs a spec on one dump.

local hlo = require("native.hlo")
local output = require("report.output")
local stages = require("config.stages")
local trouble = require("trouble")

---@param project Project
---@param path string
---@return Assertion[]
local function read_spec(project, path)
  local run = require("expect.run")
  if path:find("%.lua$") then
    return { run.script(project, { content = require("native.fs").read(path), path = path, embedded = false }, "spec") }
  end
  return run.parse(project, require("config.yaml").read(path), path:match("^.*/") or "")
end

---From XLA's name for a dump, or ours for a reference.
---@param path string
---@return string?
local function stage_of_file(path)
  local file = path:match("[^/]*$")
  local named = require("compare.dump_names").parse(file) or require("refs.layout").parse(file)
  local stage = named and (named.pass and "after-" .. named.pass or named.stage)
  return stage and stages.split(stage) and stage
end

---A pipe can be read only once, and FileCheck needs the text again.
---@param path string
---@return Source
local function lasting_source(path)
  local is_file = path ~= "-" and require("native.host").path_kind(path) == "file"
  return is_file and path or { name = path == "-" and "<stdin>" or path, text = hlo.read(path) }
end

---@param invocation Invocation
---@return Subject
---@return Summary
local function open_subject(invocation)
  local options, project, path = invocation.options, invocation.project, invocation.operands[1]
  local others = {}
  for _, request in ipairs(options.with) do
    local name, file = request:match("^([^=]+)=(.+)$")
    others[name or trouble.raise("hlorules expect: --with takes NAME=FILE, not '%s'", request)] = lasting_source(file)
  end
  local subject = {
    project = project,
    profile = require("config.profile").load(project, options.profile),
    source = lasting_source(path),
    stage = options.stage and stages.resolve(options.stage, "hlorules expect") or stage_of_file(path),
    other = function(name)
      return others[name]
    end,
  }
  local _, pass = stages.split(subject.stage or "")
  if pass and others["before-" .. pass] then
    function subject.changed()
      local rules = require("rules.load").compile(project, subject.profile.rules)
      local summaries = hlo.summarize(rules.set, { others["before-" .. pass], subject.source })
      return summaries[1].hash ~= summaries[2].hash
    end
  end
  local summary
  subject.module, summary = hlo.load(subject.source)
  return subject, summary
end

---@param assertion Assertion
---@param stage string?
---@param module string
---@return string? reason
local function reason_to_skip(assertion, stage, module)
  if stage and assertion.stage_given and assertion.stage ~= stage then
    return ("it is for the stage '%s', and this dump is at '%s'"):format(assertion.stage, stage)
  elseif assertion.module and not require("config.glob").matches(assertion.module, module) then
    return ("it is for the module '%s', and this is '%s'"):format(assertion.module, module)
  end
  return nil
end

---@param invocation Invocation
---@return integer
local function run(invocation)
  local path, spec = table.unpack(invocation.operands)
  local inputs = { path, spec }
  for _, request in ipairs(invocation.options.with) do
    inputs[#inputs + 1] = request:match("=(.+)$")
  end
  output.prepare(invocation.options, invocation.project, inputs)
  local assertions = read_spec(invocation.project, spec)
  local subject, summary = open_subject(invocation)
  local case, chosen = { name = path, file = spec, status = "passed" }, {}
  local cases = { case }
  for _, assertion in ipairs(assertions) do
    local reason = reason_to_skip(assertion, subject.stage, summary.name)
    chosen[#chosen + 1] = not reason and assertion or nil
    cases[#cases + 1] = reason and { name = assertion.name, file = spec, status = "skipped", reason = reason }
  end
  if #chosen == 0 then
    trouble.raise("%s: no assertion applies, so nothing can fail: %s", assertions[1].origin, cases[2].reason)
  end
  local results = require("expect.run").check(chosen, subject)
  for _, result in ipairs(results) do
    case.status = result.passed and case.status or "failed"
  end
  case.modules = { { module = summary.name, stage = subject.stage or "", status = case.status, assertions = results } }
  local report = { command = "expect", profile = invocation.options.profile, status = case.status, cases = cases }
  output.emit(report, invocation.options, invocation.project)
  return case.status == "passed" and 0 or 1
end

---@type Command
return {
  about = "run assertions, from YAML or Lua, on one dump",
  usage = "FILE SPEC",
  operands = { min = 2, max = 2 },
  options = {
    { name = "stage", value = "STAGE", about = "the dump's stage (default: from its name); others' assertions skip" },
    { name = "with", value = "NAME=FILE", repeated = true, about = "another dump, for `module:other(NAME)`" },
    table.unpack(output.options),
  },
  examples = {
    "hlorules expect step.hlo spec.yaml",
    "hlorules expect --with reference=old.hlo step.hlo spec.lua",
  },
  run = run,
}
