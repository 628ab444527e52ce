-- Cuts long lists, and long text to a width in bytes, never inside a character.

local excerpt = {}

local GAP = "…"
local BLOCK = 4096
local WORD_BYTE = "^[%w_.\128-\255]"
local LONGEST_WORD = 12
local INSIDE_CHARACTER = "^[\128-\191]"

---@param text string
---@param length number
---@return string
function excerpt.head(text, length)
  return #text <= length and text or text:sub(1, length):gsub("[\194-\244][\128-\191]*$", "") .. GAP
end

---@param text string
---@param length number
---@return string
function excerpt.tail(text, length)
  return #text <= length and text or GAP .. text:sub(#text - length + 1):gsub("^[\128-\191]+", "")
end

---@param text string
---@return string[] lines without a last, empty one
function excerpt.lines(text)
  local lines = {}
  for line in (text:gsub("\r\n", "\n"):gsub("\n$", "") .. "\n"):gmatch("([^\n]*)\n") do
    lines[#lines + 1] = line
  end
  return lines
end

---The first items of a list, and how many are left.
---@generic T
---@param list T[]?
---@param limit number
---@return T[] shown
---@return integer left
function excerpt.first(list, limit)
  list = list or {}
  local count = math.min(#list, limit)
  return table.move(list, 1, count, 1, {}), #list - count
end

---How many bytes two texts share at their start, short of the word in which they part.
---@param a string
---@param b string
---@return integer
local function shared_start(a, b)
  local length, limit = 0, math.min(#a, #b)
  while length + BLOCK <= limit and a:sub(length + 1, length + BLOCK) == b:sub(length + 1, length + BLOCK) do
    length = length + BLOCK
  end
  while length < limit and a:byte(length + 1) == b:byte(length + 1) do
    length = length + 1
  end
  if not (a:find(WORD_BYTE, length + 1) or b:find(WORD_BYTE, length + 1)) then
    return length
  end
  local word = a:sub(math.max(length - LONGEST_WORD, 1), length):reverse():match(WORD_BYTE .. "*")
  return #word <= LONGEST_WORD and length - #word or length
end

---@class Contrast
---@field before string what both values start with
---@field differs string
---@field after string what both values end with

---Two values, each cut around the place where they differ.
---@param a string
---@param b string
---@param width number
---@return Contrast a
---@return Contrast b
function excerpt.contrast(a, b, width)
  local start = shared_start(a, b)
  while start > 0 and a:find(INSIDE_CHARACTER, start + 1) do
    start = start - 1
  end
  local finish = shared_start(a:sub(start + 1):reverse(), b:sub(start + 1):reverse())
  while finish > 0 and a:find(INSIDE_CHARACTER, -finish) do
    finish = finish - 1
  end
  local before, after = a:sub(1, start), a:sub(#a - finish + 1)
  local room = width
  if math.max(#a, #b) > width then
    local context = math.max(width - (math.max(#a, #b) - start - finish), width // 3)
    before = excerpt.tail(before, math.max(context * 2 // 3, context - #after))
    after = excerpt.head(after, math.max(context - #before, context // 3))
    room = math.max(width - #before - #after + 3 * #GAP, width // 2)
  end
  ---@param text string
  ---@return Contrast
  local function cut(text)
    local differs = text:sub(start + 1, #text - finish)
    if #differs > room + #after then
      return { before = before, differs = excerpt.head(differs, room + #after), after = "" }
    end
    return { before = before, differs = differs, after = #differs > room and after ~= "" and GAP or after }
  end
  return cut(a), cut(b)
end

return excerpt
