-- The outline of a run over cases: `check`, `update` or `expect`.

local cost = require("report.cost")
local excerpt = require("report.excerpt")
local outline = require("report.outline")
local words = require("report.words")

local BLAME = { model = "the model changed", compiler = "same model, the compiler or its flags changed" }
local STAGES = { before = "before optimisation", after = "after optimisation" }

---@param place {module: string, stage: string}
---@return string
local function subject(place)
  if place.stage == "" then
    return place.module
  end
  return ("%s %s"):format(place.module, STAGES[place.stage] or place.stage:gsub("^(%l+)%-", "%1 the pass "))
end

---Gives a finding the first line of a text as its message, and the others as its first items.
---@param status Status
---@param text string
---@return Finding
local function message_finding(status, text)
  local lines, items = excerpt.lines(text), {}
  for index = 2, #lines do
    items[#items + 1] = { text = lines[index] }
  end
  return { status = status, message = lines[1], items = items }
end

---@param findings Finding[]
---@param problems Problem[]?
---@param status Status
local function add_problems(findings, problems, status)
  for _, problem in ipairs(problems or {}) do
    local finding = message_finding(status, problem.message)
    finding.output = problem.output ~= "" and problem.output or nil
    findings[#findings + 1] = finding
  end
end

---@param assertion AssertionResult
---@param status Status of the module
---@return Finding
local function assertion_finding(assertion, status)
  if assertion.passed then
    return { status = "passed", message = "holds: " .. assertion.name, source = assertion.origin }
  end
  local found = assertion.message and ": " .. assertion.message or ""
  local finding = message_finding(status, "does not hold: " .. assertion.name .. found)
  local offenders = assertion.offenders or {}
  finding.source = assertion.origin
  finding.item_count = #finding.items + (assertion.offender_count or #offenders)
  for _, offender in ipairs(offenders) do
    local shape = offender.shape and excerpt.head(offender.shape, 32) .. " " or ""
    local text = ("%s = %s%s"):format(offender.name, shape, offender.opcode)
    table.insert(finding.items, { text = text, source = offender.source, op_name = offender.op_name })
  end
  return finding
end

---@param errors VerifierError[]
---@param status Status
---@return Finding
local function verifier_finding(errors, status)
  local items = {}
  for index, found in ipairs(errors) do
    local name = found.instruction and found.instruction .. ": " or ""
    items[index] = { text = ("line %d:%d: %s%s"):format(found.line, found.column, name, found.message) }
  end
  return { status = status, message = "the verifier found " .. words.count(#errors, "error"), items = items }
end

---@param result ModuleResult
---@return Finding?
local function reference_finding(result)
  local comparison = result.comparison
  local parts = { comparison and words.verdict(comparison) }
  if result.action then
    parts[#parts + 1] = ("%s %s"):format(result.action, result.reference or "the reference")
  end
  if #parts == 0 then
    return nil
  end
  local status = result.status
  if not result.action and (comparison.verdict == "same" or comparison.verdict == "partial") then
    status = "passed"
  elseif status == "reported" then
    parts[#parts + 1] = "only reported"
  end
  return { status = status, message = table.concat(parts, "; "), comparison = comparison }
end

---@param result ModuleResult
---@return Finding[]
local function module_findings(result)
  local findings = {}
  local status = (result.status == "passed" or result.status == "updated") and "reported" or result.status
  add_problems(findings, result.problems, status)
  for _, overrun in ipairs(result.overruns or {}) do
    findings[#findings + 1] = { status = status, message = cost.overrun(overrun) }
  end
  if #(result.verifier or {}) > 0 then
    findings[#findings + 1] = verifier_finding(result.verifier, status)
  end
  findings[#findings + 1] = reference_finding(result)
  for _, assertion in ipairs(result.assertions or {}) do
    findings[#findings + 1] = assertion_finding(assertion, status)
  end
  for _, finding in ipairs(findings) do
    finding.subject = subject(result)
  end
  return findings
end

---Adds each module's findings. Where both its stages differ, the first has the cause and the last has the cost.
---@param findings Finding[]
---@param modules ModuleResult[]
local function add_modules(findings, modules)
  local differing = { before = {}, after = {} }
  for _, result in ipairs(modules) do
    for _, finding in ipairs(module_findings(result)) do
      findings[#findings + 1] = finding
      if differing[result.stage] and finding.comparison and finding.status ~= "passed" then
        differing[result.stage][result.module] = finding
      end
    end
  end
  for module, before in pairs(differing.before) do
    local after = differing.after[module]
    if after then
      before.precedes, after.follows = after.comparison.cost ~= nil, true
    end
  end
end

---@param case CaseResult
---@return string? remark what a case's comparisons could not see
local function unseen_remark(case)
  local unseen, listed = {}, {}
  for _, result in ipairs(case.modules or {}) do
    for _, text in ipairs(result.comparison and result.comparison.unseen or {}) do
      unseen[#unseen + 1] = not listed[text] and text or nil
      listed[text] = true
    end
  end
  return unseen[1] and "unseen: " .. table.concat(unseen, "; ")
end

---@param case CaseResult
---@return integer held
---@return integer total
local function count_assertions(case)
  local held, total = 0, 0
  for _, result in ipairs(case.modules or {}) do
    for _, assertion in ipairs(result.assertions or {}) do
      held, total = held + (assertion.passed and 1 or 0), total + 1
    end
  end
  return held, total
end

---@param case CaseResult
---@return string?
local function assertion_summary(case)
  local held, total = count_assertions(case)
  local worth_saying = total > 0 and (held < total or case.status == "passed")
  return worth_saying and ("%d of %s held"):format(held, words.count(total, "assertion")) or nil
end

---@param case CaseResult
---@return string?
local function blame(case)
  -- Another jax can trace the same source to another graph.
  for _, difference in ipairs(case.blame == "model" and case.provenance or {}) do
    if difference.field == "probe" then
      return BLAME.model .. ", or the libraries that trace it did"
    end
  end
  return BLAME[case.blame]
end

---@param case CaseResult
---@return Section
local function case_section(case)
  local findings = {}
  local status = case.status == "passed" and "reported" or case.status
  add_problems(findings, case.problems, status)
  if #(case.provenance or {}) > 0 then
    local message = "the references were made with another set-up"
    findings[#findings + 1] = { status = status, message = message, fields = case.provenance }
  end
  add_modules(findings, case.modules or {})
  for _, again in ipairs(case.repeats or {}) do
    findings[#findings + 1] = {
      status = status,
      subject = subject(again),
      message = ("not deterministic: run %d differs from run 1, %s"):format(again.run, words.verdict(again.comparison)),
      comparison = again.comparison,
    }
  end
  findings = outline.worst_first(findings)
  local only_reported = case.status == "passed" and findings[1] and findings[1].status ~= "passed"
  return {
    name = case.name,
    label = case.status,
    status = only_reported and "reported" or case.status,
    summary = blame(case) or assertion_summary(case),
    remark = case.reason or (case.status == "passed" and unseen_remark(case) or nil),
    findings = findings,
    mend = case.mend
      and { purpose = case.mend:match("hlorules (%S+)") == "update" and "accept" or "mend", command = case.mend },
    file = case.file,
    seconds = case.seconds,
  }
end

---@param report CheckReport
---@param sections Section[] of the cases
---@return string
local function summary(report, sections)
  local tally = words.tally(outline.worst_first(sections), function(section)
    local unseen = section.label == "passed" and section.remark
    return section.label == "error" and "in error" or unseen and "passed with parts unseen" or section.label
  end)
  local text = words.count(#sections, "case")
  local all_alike = ("%d %s"):format(#sections, report.status == "error" and "in error" or report.status)
  if #tally > 0 and tally[1] ~= all_alike then
    text = text .. ": " .. table.concat(tally, ", ")
  end
  local problems = #(report.problems or {})
  return problems > 0 and ("%s; %s with the run"):format(text, words.count(problems, "problem")) or text
end

---`expect` has one dump, and lists each assertion that it skipped as a further case.
---@param report CheckReport
---@return string
local function expect_summary(report)
  local counts, parts = { failed = 0, held = 0, skipped = 0 }, {}
  for _, case in ipairs(report.cases) do
    counts.skipped = counts.skipped + (case.status == "skipped" and 1 or 0)
    local held, total = count_assertions(case)
    counts.held, counts.failed = counts.held + held, counts.failed + total - held
  end
  for _, outcome in ipairs({ "failed", "held", "skipped" }) do
    parts[#parts + 1] = counts[outcome] > 0 and ("%d %s"):format(counts[outcome], outcome) or nil
  end
  local text = words.count(counts.failed + counts.held + counts.skipped, "assertion")
  return #parts > 1 and text .. ": " .. table.concat(parts, ", ") or text
end

---@param report CheckReport
---@return Outline
return function(report)
  local sections = {}
  for index, case in ipairs(report.cases) do
    sections[index] = case_section(case)
  end
  local result = { label = report.status, status = report.status, sections = sections }
  result.summary = report.command == "expect" and expect_summary(report) or summary(report, sections)
  if #(report.problems or {}) > 0 then
    local status = (report.status == "error" or report.status == "failed") and report.status or "reported"
    local section = { name = "the run as a whole", label = status, status = status, findings = {} }
    add_problems(section.findings, report.problems, status)
    table.insert(sections, 1, section)
  end
  return result
end
