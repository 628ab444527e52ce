-- One change on the HTML page.

local change_words = require("report.change")
local draw = require("formats.html.graph")
local excerpt = require("report.excerpt")
local markup = require("report.markup")
local side_by_side = require("formats.html.instructions")
local words = require("report.words")

local element, each = markup.element, markup.each

local html_change = {}

local PREVIEW_WIDTH = 32
local SOURCE_WIDTH = 200
local MAY_BREAK = markup.trusted("<wbr>")

---@param left integer
---@param noun string
---@return Content
function html_change.more(left, noun)
  return left > 0 and element("p", "faint", words.more(left, noun))
end

---@param source string?
---@return Content
function html_change.source(source)
  return source and element("code", "source", change_words.source(source, SOURCE_WIDTH)) or false
end

---@param texts string[]?
---@param limits Limits
---@param prefix string? makes them stand out
---@return Content
function html_change.sentences(texts, limits, prefix)
  local shown, left = excerpt.first(texts, limits.items)
  local paragraphs = each(shown, function(text)
    local lead = prefix and element("b", nil, prefix)
    return element("p", prefix and "remark" or "note", lead, excerpt.head(text, limits.width * 2))
  end)
  return { paragraphs, html_change.more(left, "line") }
end

---@param value Contrast?
---@param class "old"|"new"
---@return Markup
local function value_cell(value, class)
  if not value then
    return element("td", "faint", "absent")
  end
  return element("td", class, value.before, value.differs ~= "" and element("mark", nil, value.differs), value.after)
end

---@param field FieldChange
---@param limits Limits
---@return Markup
local function field_row(field, limits)
  local keys = {}
  for key in excerpt.tail(field.field, limits.width):gmatch("[^.]*%.?") do
    keys[#keys + 1] = { key, MAY_BREAK }
  end
  local name = element("th", nil, keys)
  if #(field.details or {}) > 0 then
    return element("tr", nil, name, element("td", { colspan = 2 }, html_change.sentences(field.details, limits)))
  end
  local old, new = change_words.values(field)
  local a, b = excerpt.contrast(old or "", new or "", limits.width)
  return element("tr", nil, name, value_cell(field.a and a, "old"), value_cell(field.b and b, "new"))
end

---@param fields FieldChange[]?
---@param limits Limits
---@return Content
function html_change.fields(fields, limits)
  local shown, left = excerpt.first(fields, limits.items)
  local rows = each(shown, function(field)
    return field_row(field, limits)
  end)
  return #rows > 0 and { element("table", "fields", element("tbody", nil, rows)), html_change.more(left, "field") }
end

---@param change Change
---@param limits Limits
---@param number string
---@return Content
local function downstream(change, limits, number)
  local title = change_words.downstream(change, 6)
  local shown, left = excerpt.first(change.downstream, limits.full and math.huge or limits.changes // 10)
  local cards = each(shown, function(follower, index)
    return html_change.card(follower, limits, number .. "." .. index, false)
  end)
  return title and element("details", "fold", element("summary", nil, title), cards, html_change.more(left, "change"))
end

---@param change Change
---@param limits Limits
---@param number string
---@param open boolean
---@return Markup
function html_change.card(change, limits, number, open)
  local heading = element(
    "summary",
    nil,
    element("span", "number", number),
    element("b", nil, excerpt.head(change_words.title(change), 100)),
    change.count > 1 and element("span", "count", "×" .. change.count),
    html_change.source(change.source),
    element("code", "preview faint", change_words.preview(change, PREVIEW_WIDTH))
  )
  local place = change_words.place(change, limits.full and math.huge or 4, limits.width)
  local body = element(
    "div",
    "body",
    place and element("p", "place", excerpt.head(place, limits.width)),
    change.op_name and element("p", "place", excerpt.tail(change.op_name, limits.width)),
    html_change.sentences(change_words.notes(change, limits.items), limits),
    html_change.fields(change.fields, limits),
    side_by_side(change, limits),
    change.graph and #change.graph.nodes > 1 and draw(change.graph, change.b[1] or change.a[1]),
    downstream(change, limits, number)
  )
  return element("details", { class = "change unit " .. change.kind, open = open and "" or nil }, heading, body)
end

return html_change
