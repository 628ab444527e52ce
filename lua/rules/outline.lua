-- Finds the lines of a rule's bindings and keys in its source, since Lua's tables remember none.

local outline = {}

---@class TableOutline
---@field line integer
---@field keys table<string, integer> the line of each `key =`
---@field items TableOutline[] the tables in its list part

---Where the comment or string that starts at `position` ends.
---@param source string
---@param position integer
---@return integer? last
local function skip_text(source, position)
  local level = source:match("^%-%-%[(=*)%[", position) or source:match("^%[(=*)%[", position)
  if level then
    return select(2, source:find("]" .. level .. "]", position, true))
  end
  local quote = source:match("^[\"']", position)
  if not quote then
    return select(2, source:find("^%-%-[^\n]*", position))
  end
  repeat
    position = source:find("[\\" .. quote .. "]", position + 1)
    local escaped = source:sub(position, position) == "\\"
    position = escaped and position + 1 or position
  until not escaped
  return position
end

---@param source string Lua that compiles
---@return fun(): string?, integer? tokens words, `==` and single signs with their lines; a string is its first sign
local function tokens(source)
  local position, line = 1, 1
  return function()
    while true do
      local first = source:find("%S", position)
      if not first then
        return nil
      end
      local token = source:match("^[%w_]+", first) or source:match("^[=~<>]=", first) or source:sub(first, first)
      local text_end = skip_text(source, first)
      local last = text_end or first + #token - 1
      line = line + select(2, source:sub(position, last):gsub("\n", ""))
      position = last + 1
      if not (text_end and token == "-") then
        return token, line
      end
    end
  end
end

---The outermost table that has an `about`, or else the last outermost one.
---@param source string
---@return TableOutline
local function rule_table(source)
  local open, previous = {}, nil
  local found = { line = 1, keys = {}, items = {} }
  for token, line in tokens(source) do
    local parent = open[#open]
    if token == "{" then
      open[#open + 1] = { line = line, keys = {}, items = {} }
      if parent and (previous == "{" or previous == "," or previous == ";") then
        table.insert(parent.items, open[#open])
      end
    elseif token == "}" then
      open[#open] = nil
      found = #open == 0 and (parent.keys.about or not found.keys.about) and parent or found
    elseif token == "=" and parent then
      parent.keys[previous] = parent.keys[previous] or line
    end
    previous = token
  end
  return found
end

---Each binding asks for its line, and the source is read once for them all.
---@type table<string, TableOutline>
local outlines = {}

---The line of a key of the rule or of one of its bindings, or else that of the table.
---@param source string
---@param key string?
---@param item integer? which binding
---@param items integer? how many there are; those that a loop made have no line of their own
---@return integer
function outline.line(source, key, item, items)
  local rule = outlines[source] or rule_table(source)
  outlines[source] = rule
  local place = #rule.items == items and rule.items[item] or rule
  return place.keys[key] or place.line
end

return outline
