-- A change's instructions side by side, as written, with the fields that differ marked. The texts themselves are
-- not compared: they also differ in names, which the verdict ignores.

local excerpt = require("report.excerpt")
local markup = require("report.markup")

local element = markup.element

local LONGEST_PATH = 400
local VALUE_PATTERNS = { "^%b{}", "^%b[]", '^".-[^\\]"', "^[^,} ]+" }
local ITEM_PATTERNS = { operand = "%%[%w_.-]+", literal = "[^,%s{}()]+", shape = "%w+%b[]" }

---Where in an instruction the search for a field's value starts, and the key that stands there, if any.
---@param text string
---@param path string
---@return integer? from
---@return integer? key_end
local function find_field(text, path)
  local head = path:match("^[%w_-]*")
  if head == "shape" then
    return text:match("^.-= ()")
  elseif head == "opcode" then
    return text:match("^.-= .-() [%w-]+%(")
  elseif head == "operand" or head == "literal" or head == "parameter_number" then
    return text:match("^.-= .- [%w-]+%(()")
  end
  local from, key_end = nil, 0
  for key in path:sub(1, LONGEST_PATH):gmatch("[%a_][%w_-]*") do
    local first, last = text:find("%f[%w_-]" .. key:gsub("%-", "%%-") .. '\\?"?[=:]', key_end + 1)
    -- A key with dots in it shows only at its last part.
    if first then
      from, key_end = first, last
    end
  end
  return from, from and key_end
end

---Equal items may stand before the one that differs, so it is found by its place.
---@param text string
---@param from integer
---@param pattern string of any item
---@param place integer from 0
---@return integer? first
---@return integer? last
local function find_item(text, from, pattern, place)
  local first, last = text:find(pattern, from)
  while first and place > 0 do
    place, first, last = place - 1, text:find(pattern, last + 1)
  end
  return first, last
end

---The bytes to mark for a field. An attribute's are found by its key, as a rule may have respelt the value.
---@param text string
---@param path string
---@param value string?
---@return {first: integer, last: integer}?
local function locate(text, path, value)
  local from, key_end = find_field(text, path)
  if not (from and value) then
    return nil
  end
  local first, last
  local list, place = path:match("^(%l+)[.[](%d+)%]?$")
  if ITEM_PATTERNS[list] then
    first, last = find_item(text, from, ITEM_PATTERNS[list], tonumber(place))
    -- An operand's value is a description. Any other may be a run of items.
    if first and list ~= "operand" then
      last = first + #value - 1
      first = text:sub(first, last) == value and first or nil
    end
  elseif not key_end then
    first, last = text:find(value, from, true)
  end
  for _, pattern in ipairs(key_end and VALUE_PATTERNS or {}) do
    if not first then
      first, last = text:find(pattern, key_end + 1)
    end
  end
  return first and last >= first and { first = first, last = last } or nil
end

---@param text string
---@param fields FieldChange[]
---@param side "a"|"b"
---@return Content[]
local function marked(text, fields, side)
  local spans = {}
  for _, field in ipairs(fields) do
    spans[#spans + 1] = locate(text, field.field, field[side])
  end
  table.sort(spans, function(left, right)
    return left.first < right.first or (left.first == right.first and left.last > right.last)
  end)
  local content, done = {}, 0
  for _, span in ipairs(spans) do
    if span.first > done then
      local mark = element("mark", nil, text:sub(span.first, span.last))
      content[#content + 1], done = { text:sub(done + 1, span.first - 1), mark }, span.last
    end
  end
  content[#content + 1] = text:sub(done + 1)
  return content
end

---@param change Change
---@param limits Limits
---@return Content
return function(change, limits)
  local fields = excerpt.first(change.fields, limits.items)
  local panes = markup.each({ { "a", "old" }, { "b", "new" } }, function(side)
    local text = change[side[1] .. "_text"]
    local lines = markup.each(text and excerpt.first(excerpt.lines(text), limits.items), function(line)
      return element("div", nil, marked(excerpt.head(line, limits.width * 3):gsub("^%s+", ""), fields, side[1]))
    end)
    return text and element("div", "pane " .. side[2], element("small", nil, side[2]), lines)
  end)
  return (change.a_text or change.b_text) and element("div", "sides", panes) or false
end
