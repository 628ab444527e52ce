-- Puts a report into words. The formats lay out the result, so that they all say the same.

local words = require("report.words")

local outline = {}

local VERDICT_STATUS = { same = "passed", partial = "passed", changed = "failed", schedule = "failed" }
local GROUP_NAMES = 4
local CAUSE_WIDTH = 160
local URGENCY = { error = 1, failed = 2, reported = 3, updated = 4, skipped = 5, passed = 6 }

---@param comparison Comparison
---@param name string
---@return Section
local function comparison_section(comparison, name)
  local status = VERDICT_STATUS[comparison.verdict]
  local hides = status == "passed" and #comparison.unseen > 0
  return {
    name = name,
    label = comparison.verdict,
    status = status,
    summary = words.verdict(comparison),
    remark = hides and "unseen: " .. table.concat(comparison.unseen, "; ") or nil,
    findings = { { status = status, comparison = comparison } },
  }
end

---@param report DiffReport
---@param result Outline
local function add_folders(report, result)
  local sections = result.sections
  for _, comparison in ipairs(report.comparisons or {}) do
    local name = words.path_within(report.b, comparison.b) or comparison.module or ""
    sections[#sections + 1] = comparison_section(comparison, name)
  end
  for _, side in ipairs({ { report.only_a, "removed", "old" }, { report.only_b, "added", "new" } }) do
    for _, name in ipairs(side[1] or {}) do
      local summary = ("only on the %s side"):format(side[3])
      sections[#sections + 1] = { name = name, label = side[2], status = "failed", summary = summary, findings = {} }
    end
  end
  local tally = words.tally(sections, function(section)
    return section.label .. (section.remark and " with parts unseen" or "")
  end)
  -- `bisect` lists no module that agrees.
  result.summary = #sections == 0 and "no module differs"
    or ("%s: %s"):format(words.count(#sections, "module"), table.concat(tally, ", "))
end

---How a group's first dump, or each module in its first folder, differs from the largest group's.
---@param report DiffReport
---@param group string[]
---@param status Status
---@return Finding[]
local function group_findings(report, group, status)
  local findings, items = {}, {}
  for _, comparison in ipairs(report.comparisons or {}) do
    local subject = words.path_within(group[1], comparison.b)
    if subject or comparison.b == group[1] then
      local message = "against group 1, " .. words.verdict(comparison)
      findings[#findings + 1] = { status = status, subject = subject, message = message, comparison = comparison }
    end
  end
  for index, path in ipairs(group) do
    items[index] = { text = path }
  end
  findings[#findings + 1] = #group > GROUP_NAMES and { status = status, message = "its inputs", items = items } or nil
  return findings
end

---@param report DiffReport
---@param result Outline
local function add_groups(report, result)
  local inputs = 0
  result.are_groups = true
  for index, group in ipairs(report.groups) do
    local status = index == 1 and "passed" or "failed"
    local findings = group_findings(report, group, status)
    local summary, name = words.count(#group, "input"), words.some(group, GROUP_NAMES)
    result.sections[index] =
      { name = name, label = "group " .. index, status = status, summary = summary, findings = findings }
    inputs = inputs + #group
  end
  result.summary = #report.groups == 1 and ("all %d inputs agree"):format(inputs)
    or ("%d inputs form %d groups"):format(inputs, #report.groups)
end

---@param report DiffReport
---@return Outline
local function diff_outline(report)
  local result = { label = report.verdict, status = VERDICT_STATUS[report.verdict], sections = {} }
  if report.groups then
    add_groups(report, result)
  elseif not report.pass and (report.comparisons or report.only_a or report.only_b) then
    add_folders(report, result)
  else
    result.sections[1] = comparison_section(report, report.module or report.b or report.command)
    result.summary, result.single = result.sections[1].summary, true
    return result
  end
  if #report.unseen + #(report.notes or {}) > 0 then
    local notes = { verdict = "same", changes = {}, unseen = report.unseen, notes = report.notes }
    local findings = { { status = "reported", comparison = notes } }
    local section = { name = "all inputs", label = "note", status = "reported", findings = findings }
    section.cause = report.unseen[1] and "unseen: " .. table.concat(report.unseen, "; ") or report.notes[1]
    table.insert(result.sections, section)
  end
  return result
end

---@param report Report
---@return {name: string, value: string}[]
local function facts(report)
  local shard = report.shard and ("%d of %d"):format(report.shard.index, report.shard.count)
  local candidates = {
    { name = "first differs after", value = report.pass },
    { name = "last agrees at", value = report.last_same },
    { name = "module", value = report.module },
    { name = "old", value = report.a },
    { name = "new", value = report.b },
    { name = "profile", value = report.profile ~= "default" and report.profile or nil },
    { name = "shard", value = shard },
  }
  local known = {}
  for _, fact in ipairs(candidates) do
    known[#known + 1] = fact.value and fact or nil
  end
  return known
end

---@param section Section
---@return string?
local function cause_of(section)
  local finding = section.findings[1]
  if not finding or finding.status == "passed" then
    return nil
  end
  local change = finding.comparison and finding.comparison.changes[1]
  local cause = change and require("report.change").brief(change) or section.cause or finding.message
  return cause and require("report.excerpt").head(cause, CAUSE_WIDTH)
end

---@param report Report
---@return Outline
function outline.of(report)
  local result = report.cases and require("report.outline_cases")(report) or diff_outline(report)
  result.facts = facts(report)
  for _, section in ipairs(result.sections) do
    section.cause = cause_of(section)
  end
  -- JUnit and GitHub know only sections, so one of them must carry a failure.
  local worst = outline.worst_first(result.sections)[1]
  if URGENCY[result.status] <= URGENCY.failed and (not worst or URGENCY[worst.status] > URGENCY.failed) then
    local section = { name = report.command, label = result.label, status = result.status, findings = {} }
    table.insert(result.sections, section)
  end
  return result
end

---A copy of the list with the worst first, and otherwise in its order.
---@generic T: {status: Status}
---@param list T[]
---@return T[]
function outline.worst_first(list)
  local sorted = {}
  for urgency = URGENCY.error, URGENCY.passed do
    for _, item in ipairs(list) do
      sorted[#sorted + 1] = URGENCY[item.status] == urgency and item or nil
    end
  end
  return sorted
end

---Whether a section has more to say than its heading does.
---@param section Section
---@return boolean
function outline.has_body(section)
  local first = section.findings[1]
  if section.status == "passed" then
    return first ~= nil and first.comparison ~= nil and first.comparison.absorbed ~= nil
  end
  return first ~= nil or section.mend ~= nil
end

---Why a section has its status, in one line.
---@param section Section
---@return string
function outline.gist(section)
  if section.summary and section.cause then
    return section.summary .. ": " .. section.cause
  end
  return section.summary or section.cause or section.remark or section.label
end

---What sections that are not listed have to say, commonest first, so that an odd one among hundreds still shows.
---@param sections Section[]
---@return {label: string, status: Status, cause: string, count: integer}[]
function outline.causes(sections)
  local causes, by_text = {}, {}
  for _, section in ipairs(sections) do
    local text = section.cause and section.label .. " " .. section.cause
    if text and not by_text[text] then
      by_text[text] = { label = section.label, status = section.status, cause = section.cause }
      by_text[text].count, by_text[text].first = 0, #causes
      causes[#causes + 1] = by_text[text]
    end
    if text then
      by_text[text].count = by_text[text].count + 1
    end
  end
  table.sort(causes, function(left, right)
    return left.count > right.count or (left.count == right.count and left.first < right.first)
  end)
  return causes
end

return outline
