-- A section's findings as lines of text, for the terminal and for the formats that quote it.

local change_words = require("report.change")
local cost = require("report.cost")
local escape = require("report.escape")
local excerpt = require("report.excerpt")
local words = require("report.words")
local write_change = require("report.write_change")

local write = {}

local GROWTH_WIDTH = 9
local LEAST_OP_NAME = 24
local TREND_STYLES = { up = "old", down = "new", level = "faint" }

---@param page Page
---@param costs {a: Cost, b: Cost}
local function write_cost(page, costs)
  local rows = page.limits.full and cost.rows(costs) or cost.changed_rows(costs)
  local layout = "%-18s %18s %18s"
  page:add({ #rows == 0 and "cost: no change" or layout:format("cost", "old", "new"), "faint" })
  local shown, left = excerpt.first(rows, page.limits.items + 10)
  for _, row in ipairs(shown) do
    local label = excerpt.head(escape.terminal(row.label), 40)
    local padding = (" "):rep(math.max(GROWTH_WIDTH - utf8.len(row.growth), 2))
    local growth = row.growth ~= "" and { padding .. row.growth, TREND_STYLES[row.trend] }
    page:add(layout:format(label, row.a_text, row.b_text), growth)
  end
  page:add_more(left, "measure")
  for _, caveat in ipairs((excerpt.first(cost.caveats(costs), page.limits.items))) do
    page:add({ excerpt.head(caveat, page.limits.width * 2), "faint" })
  end
end

---@param page Page
---@param comparison Comparison
local function write_changes(page, comparison)
  local shown = excerpt.first(comparison.changes, page.limits.changes)
  for index, change in ipairs(shown) do
    write_change.change(page, change, index .. ".")
  end
  page:add_more(words.change_count(comparison) - #shown, "change")
end

---@param page Page
---@param comparison Comparison
local function write_remarks(page, comparison)
  write_change.sentences(page, comparison.unseen, "unseen: ")
  write_change.sentences(page, comparison.notes, "note: ")
  for _, rule in ipairs(comparison.absorbed or {}) do
    page:add("rule ", { rule.rule, "strong" }, " absorbed ", words.count(rule.differences, "difference"))
  end
end

---@param page Page
---@param finding Finding
local function write_items(page, finding)
  -- A few instructions stand for the rest, but a tool's output needs its context.
  local are_instructions = finding.items and finding.items[1] and finding.items[1].source
  local shown = excerpt.first(finding.items, page.limits.items * (are_instructions and 1 or 2))
  for _, item in ipairs(shown) do
    local source = item.source and change_words.source(item.source, page.limits.width)
    local text = excerpt.head(item.text, page.limits.width * 2)
    local room = page.limits.width - #page.margin - #(source or "") - #text - 5
    local op_name = item.op_name and room >= LEAST_OP_NAME and { "  " .. excerpt.tail(item.op_name, room), "faint" }
    page:add(source and { source, "source" }, source and ": ", text, op_name)
  end
  page:add_more((finding.item_count or #(finding.items or {})) - #shown, "line")
end

---@param page Page
---@param output string
local function write_output(page, output)
  local lines = excerpt.lines(output)
  local first = math.max(1, #lines - page.limits.items * 3 + 1)
  if first > 1 then
    page:leave_out()
  end
  for index = first, #lines do
    page:add({ "| ", "faint" }, (excerpt.head(lines[index], page.limits.width * 3):gsub("\t", "    ")))
  end
end

---@param page Page
---@param finding Finding
---@param options {without_cost: boolean?, heading: string?}? under a heading that names it, the subject is left out
function write.finding(page, finding, options)
  options = options or {}
  local width, subject = page.limits.width, finding.subject
  if subject and subject == options.heading then
    page, subject = page:indented(2), nil
  end
  local folded = finding.follows and not page.limits.full
  if finding.message then
    page:add(
      subject and { excerpt.head(subject, width) .. ": ", "strong" },
      excerpt.head(finding.message, width * 6),
      folded and { " (not listed)", "faint" },
      finding.source and { (" (%s)"):format(change_words.source(finding.source, width)), "source" }
    )
    page = page:indented(2)
  end
  write_items(page, finding)
  write_change.fields(page, finding.fields)
  if finding.output then
    write_output(page, finding.output)
  end
  if folded then
    page:leave_out()
  elseif finding.comparison then
    write_changes(page, finding.comparison)
    write_remarks(page, finding.comparison)
  end
  local costs = not options.without_cost and cost.of(finding, page.limits)
  if costs then
    if not finding.message then
      page:add()
    end
    write_cost(page, costs)
  end
end

---The findings worth showing: all with `--full`, and otherwise the first that did not pass.
---@param section Section
---@param limits Limits
---@return Finding[] shown
---@return integer left
function write.chosen_findings(section, limits)
  local chosen = {}
  for _, finding in ipairs(section.findings) do
    local says_more = limits.full or finding.status ~= "passed" or not finding.message
    chosen[#chosen + 1] = says_more and finding or nil
  end
  return excerpt.first(chosen, limits.findings)
end

---@param page Page
---@param section Section
function write.section(page, section)
  local shown, left = write.chosen_findings(section, page.limits)
  local heading
  for _, finding in ipairs(shown) do
    heading = finding.subject == heading and not finding.comparison and heading or nil
    write.finding(page, finding, { heading = heading })
    heading = finding.comparison and finding.subject or heading
  end
  page:add_more(left, "finding")
  if section.mend then
    page:add("to ", section.mend.purpose, " this: ", { section.mend.command, "strong" })
  end
end

return write
