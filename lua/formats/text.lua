-- For a terminal: one screen, unless `--full` is given.

local Page = require("report.page")
local excerpt = require("report.excerpt")
local limits = require("report.limits")
local outline = require("report.outline")

local SCREEN_LINES = 40
local SCREEN_COLUMNS = 100

---@param page Page
---@param whole Outline
local function write_facts(page, whole)
  for _, fact in ipairs(whole.facts) do
    page:add({ fact.name .. ": ", "faint" }, excerpt.tail(fact.value, page.limits.width * 3))
  end
end

---@param page Page
local function write_hint(page)
  if page.is_abridged and not page.limits.full then
    page:add({ "--full shows everything; --report html=FILE writes a page to browse", "faint" })
  end
end

---@param page Page
---@param whole Outline
local function write_single(page, whole)
  local section = whole.sections[1]
  local comparison = section.findings[1].comparison
  page:add({ whole.label, whole.status }, ": ", whole.summary)
  if whole.status ~= "passed" then
    write_facts(page:indented(2), whole)
    page:add()
  elseif #comparison.unseen == 0 and #(comparison.notes or {}) == 0 and not comparison.absorbed then
    return -- The commonest report of all loads nothing more.
  end
  require("report.write_section").section(page, section)
  write_hint(page)
end

---@param page Page
---@param section Section
---@param cause string?
local function write_heading(page, section, cause)
  local head = excerpt.head
  page:add(
    { ("%-8s "):format(section.label), section.status },
    { head(section.name, page.limits.width * 2), "strong" },
    section.summary and ": " .. section.summary,
    cause and ": " .. cause,
    section.remark and { (" (%s)"):format(head(section.remark, page.limits.width * 2)), "faint" }
  )
end

---Beside a failure, the lines go to its cause before they go to what passed.
---@param whole Outline
---@param chosen Limits
---@return Section[]
local function worth_listing(whole, chosen)
  local listed = {}
  local lists_passed = chosen.roomy or (whole.status ~= "failed" and whole.status ~= "error")
  for _, section in ipairs(outline.worst_first(whole.sections)) do
    listed[#listed + 1] = (lists_passed or section.status ~= "passed" or whole.are_groups) and section or nil
  end
  return listed
end

---@param page Page
---@param sections Section[] those that were not listed
local function write_rest(page, sections)
  page:add_more(#sections, "result")
  local shown, left = excerpt.first(outline.causes(sections), page.limits.items)
  for _, cause in ipairs(shown) do
    page:add(("  %d %s: %s"):format(cause.count, cause.label, cause.cause))
  end
  page:indented(2):add_more(left, "cause")
end

---@param page Page
---@param whole Outline
local function write_sections(page, whole)
  local listed = worth_listing(whole, page.limits)
  local shown = excerpt.first(listed, page.limits.sections)
  local explained, detailed = {}, 0
  for _, section in ipairs(shown) do
    local has_body = outline.has_body(section) or page.limits.full and section.findings[1]
    -- One edit to a shared layer fails many cases. Where room is short, it is explained once.
    local is_repeat = section.cause and explained[section.cause] and not page.limits.roomy
    local is_detailed = has_body and not is_repeat and detailed < page.limits.detailed
    write_heading(page, section, not is_detailed and section.cause or nil)
    if is_detailed then
      detailed, explained[section.cause or ""] = detailed + 1, true
      require("report.write_section").section(page:indented(2), section)
      page:add()
    elseif has_body then
      page:leave_out()
    end
  end
  write_rest(page, table.move(listed, #shown + 1, #listed, 1, {}))
  if #page.lines > 0 and page.lines[#page.lines] ~= "" then
    page:add()
  end
  write_hint(page)
  local facts = {}
  for index, fact in ipairs(whole.facts) do
    facts[index] = fact.name .. " " .. fact.value
  end
  local context = #facts > 0 and { (" (%s)"):format(table.concat(facts, ", ")), "faint" }
  page:add({ whole.label, whole.status }, ": ", whole.summary, context)
end

---@type Format
return function(report, context)
  local whole = outline.of(report)
  local write = whole.single and write_single or write_sections
  ---@param chosen Limits
  ---@return string
  local function render(chosen)
    local page = Page.new(chosen, context.colour)
    write(page, whole)
    return page:text()
  end
  return context.full and render(limits.FULL) or limits.fill(SCREEN_COLUMNS, render, limits.lines(SCREEN_LINES))
end
