-- An entry's parameter and result shapes against a pattern, or against another module's.

local graph = require("native.graph")
local lpeg = require("lpeg")
local schema = require("config.schema")
local selector = require("query.selector")
local yaml = require("config.yaml")

local signature = {}

local C, Cg, Ct, P, S, V = lpeg.C, lpeg.Cg, lpeg.Ct, lpeg.P, lpeg.S, lpeg.V

local ANY_SHAPE, ANY_MORE = "*", "..."
local MAX_DEPTH = 32

---A QueryShape is one too.
---@class ShapePattern
---@field text string?
---@field parts ShapePattern[]?

local array = (1 - S("[](),")) ^ 1 * "[" * (1 - P("]")) ^ 0 * "]" * ("{" * (1 - P("}")) ^ 0 * "}") ^ -1
local GRAMMAR = P({
  Ct(Cg(V("list"), "parameters") * "->" * Cg(V("shape"), "result")) * -1,
  shape = Ct(Cg(V("list"), "parts") + Cg(C(array + ANY_SHAPE), "text")),
  item = Ct(Cg(C(ANY_MORE), "text")) * #P(")") + V("shape"),
  list = "(" * Ct((V("item") * ("," * V("item")) ^ 0) ^ -1) * ")",
})

---@param node YamlNode
---@param patterns ShapePattern[]
---@param doubts Doubt[]
local function check_arrays(node, patterns, doubts)
  for _, pattern in ipairs(patterns) do
    if pattern.parts then
      check_arrays(node, pattern.parts, doubts)
    elseif pattern.text ~= ANY_SHAPE and pattern.text ~= ANY_MORE then
      doubts[#doubts + 1] = select(2, selector.array_pattern(node, pattern.text))
    end
  end
end

---@param text string
---@return boolean
local function nests_too_deeply(text)
  local depth = 0
  for bracket in text:gmatch("[()]") do
    depth = depth + (bracket == "(" and 1 or -1)
    if depth > MAX_DEPTH then
      return true
    end
  end
  return false
end

---@param node YamlNode
---@return {parameters: ShapePattern[], result: ShapePattern} pattern
---@return Doubt[]
function signature.check(node)
  local text = schema.string(node):gsub("/%*index=%d+%*/", ""):gsub("%s", "")
  local pattern, doubts = not nests_too_deeply(text) and GRAMMAR:match(text), {}
  if not pattern then
    schema.mismatch(node, 'a signature, such as "(f32[8,*], *, ...) -> f32[]"')
  elseif text == "(...)->*" then
    yaml.refuse(node, "the assertion cannot fail: every signature matches")
  end
  check_arrays(node, { { parts = pattern.parameters }, pattern.result }, doubts)
  return pattern, doubts
end

local compare_lists

---Another module's shape is no glob: its `?` is an unbounded dimension.
---@param shape QueryShape
---@param pattern ShapePattern|QueryShape
---@return boolean
local function array_fits(shape, pattern)
  if pattern.with_layout then
    return shape.text == pattern.text
  end
  return graph.array_matches(pattern.text, shape.with_layout)
end

---@param found string[]
---@param subject string
---@param shape QueryShape
---@param pattern ShapePattern
local function compare_shapes(found, subject, shape, pattern)
  if shape.parts and pattern.parts then
    compare_lists(found, subject .. " element", shape.parts, pattern.parts)
  elseif pattern.text ~= ANY_SHAPE then
    if shape.parts or pattern.parts or not array_fits(shape, pattern) then
      local shown = (pattern.text or ""):find("{", 1, true) and shape.with_layout or shape.text
      found[#found + 1] = ("%s is %s, not %s"):format(subject, shown, pattern.text or "a tuple")
    end
  end
end

---@param found string[]
---@param noun string
---@param shapes QueryShape[]
---@param patterns ShapePattern[]
function compare_lists(found, noun, shapes, patterns)
  local open = #patterns > 0 and patterns[#patterns].text == ANY_MORE
  local wanted = open and #patterns - 1 or #patterns
  if #shapes < wanted or (#shapes > wanted and not open) then
    found[#found + 1] = ("the number of %ss is %d, not %d%s"):format(noun, #shapes, wanted, open and " or more" or "")
  end
  for index = 1, math.min(#shapes, wanted) do
    if patterns[index].text ~= shapes[index].text or shapes[index].parts then
      compare_shapes(found, ("%s %d"):format(noun, index - 1), shapes[index], patterns[index])
    end
  end
end

---@param actual QuerySignature
---@param wanted {parameters: ShapePattern[], result: ShapePattern}
---@return string[] differences a sentence each
function signature.differences(actual, wanted)
  local found = {}
  compare_lists(found, "parameter", actual.parameters, wanted.parameters)
  compare_shapes(found, "result", actual.result, wanted.result)
  return found
end

return signature
