-- Lines of plain or coloured text. Whatever is added is escaped.

local escape = require("report.escape")
local words = require("report.words")

local STYLES = {
  strong = "1",
  faint = "2",
  source = "36",
  old = "31",
  new = "32",
  old_differs = "1;4;31",
  new_differs = "1;4;32",
  passed = "1;32",
  failed = "1;31",
  error = "1;35",
  skipped = "1;33",
  reported = "1;33",
  updated = "1;34",
}

local LEAST_ROOM = 32

---Text, or text and the name of its style. `false` is left out.
---@alias Span string|{[1]: string, [2]: string}|false

---@class Page
---@field limits Limits
---@field colour boolean
---@field lines string[]
---@field margin string
---@field whole Page? that this is a view of
---@field is_abridged boolean?
local Page = {}
Page.__index = Page

---@param limits Limits
---@param colour boolean?
---@return Page
function Page.new(limits, colour)
  return setmetatable({ limits = limits, colour = colour, lines = {}, margin = "" }, Page)
end

---A view that adds to the same lines, further in.
---@param columns integer
---@return Page
function Page:indented(columns)
  local view = Page.new(self.limits, self.colour)
  view.lines, view.margin, view.whole = self.lines, self.margin .. (" "):rep(columns), self.whole or self
  return view
end

---How many columns a line has left, and never so few that a value becomes unreadable.
---@param taken integer
---@return number
function Page:room(taken)
  return math.max(self.limits.width - #self.margin - taken, LEAST_ROOM)
end

---Notes that something is not shown.
function Page:leave_out()
  (self.whole or self).is_abridged = true
end

---@param ... Span?
function Page:add(...)
  local pieces = {}
  for index = 1, select("#", ...) do
    local span = select(index, ...) or ""
    local text = type(span) == "table" and span[1] or span
    if self.colour and text ~= "" then
      text = ("\27[%sm%s\27[0m"):format(type(span) == "table" and STYLES[span[2]] or "0", escape.terminal(text))
    end
    pieces[index] = text
  end
  local line = table.concat(pieces)
  self.lines[#self.lines + 1] = line == "" and "" or self.margin .. (self.colour and line or escape.terminal(line))
end

---Says that a list goes on.
---@param left integer
---@param noun string
function Page:add_more(left, noun)
  if left > 0 then
    self:leave_out()
    self:add({ words.more(left, noun), "faint" })
  end
end

---@return string
function Page:text()
  return #self.lines == 0 and "" or table.concat(self.lines, "\n") .. "\n"
end

return Page
