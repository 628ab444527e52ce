-- Checks a selector, and gives it the form that native.graph takes.

local amount = require("query.amount")
local names = require("query.names")
local schema = require("config.schema")
local yaml = require("config.yaml")

local selector = {}

local BOOLEANS = { True = "true", TRUE = "true", False = "false", FALSE = "false" }
local ASSERTION_KEYS = { min = true, max = true, equals = true, stage = true, module = true }

---A Selector in which every choice is a list, `fields` is a list of {path, values}, and amounts are numbers.
---@class CheckedSelector
---@field doubts Doubt[]? its own and those of the selectors inside it

---The doubts of the selector that is being read.
---@type Doubt[]
local doubts = {}
---An exception that matches nothing only makes its assertion stricter, and may be meant for another model.
local in_exception = false

---@param node YamlNode
---@return string
local function glob(node)
  return schema.string(node) ~= "" and node.text or yaml.refuse(node, "the pattern is empty")
end

---@param node YamlNode
---@return string
local function opcode(node)
  doubts[#doubts + 1] = names.opcode(node)
  return node.text
end

---@param node YamlNode
---@return string
local function dtype(node)
  doubts[#doubts + 1] = names.dtype(node, schema.string(node))
  return node.text
end

---A glob on one array's shape.
---@param node YamlNode where it is written
---@param text string
---@return string pattern
---@return Doubt?
function selector.array_pattern(node, text)
  local pattern = text:gsub("%s", "")
  local type_name, layout = pattern:match("^([%w*?]+)%[[%d,*?<=]*%](.*)$")
  if not type_name or not (layout == "" or layout:find("^%b{}$")) then
    yaml.refuse(node, "expected one array's shape in quotes, such as 'f32[8,*]' or '*[8]{0}', found '%s'", text)
  end
  return pattern, not type_name:find("[*?]") and names.dtype(node, type_name) or nil
end

---@param node YamlNode
---@return string
local function shape(node)
  local pattern, doubt = selector.array_pattern(node, schema.string(node))
  doubts[#doubts + 1] = doubt
  return pattern
end

---@param key "op_name"|"source"
---@return Checker
local function metadata(key)
  return function(node)
    doubts[#doubts + 1] = names.metadata(node, key)
    return schema.one_or_more(function(item)
      local text = glob(item)
      doubts[#doubts + 1] = not in_exception and names.anchored(item, key) or nil
      return text
    end)(node)
  end
end

---A YAML list is a choice of values, so `dimensions: [0, 1]` would never match.
---@param key YamlNode
---@param values string[]
---@return string[]
local function in_braces(key, values)
  for index, value in ipairs(values) do
    if not value:find("^[{*?]") then
      yaml.refuse(key, "write %s as XLA does, in braces and in quotes: '{%s}'", key.text, table.concat(values, ","))
    end
    values[index] = value:gsub("%s", "")
  end
  return values
end

---@param key YamlNode
---@param node YamlNode
---@return string[]
local function field_values(key, node)
  local values = {}
  for _, item in ipairs(schema.one_or_more(schema.node)(node)) do
    values[#values + 1] = schema.string(item)
    -- To YAML and Python `True` is a boolean, which XLA writes in lower case.
    values[#values + 1] = BOOLEANS[item.text]
    doubts[#doubts + 1] = names.enumerated(key.text, item)
  end
  return values
end

---@param node YamlNode
---@return {path: string, values: string[]}[]
local function fields(node)
  local nodes, tests = schema.map(schema.node)(node), {}
  for index, key in ipairs(node.keys or {}) do
    doubts[#doubts + 1] = names.attribute(key)
    local values = field_values(key, nodes[key.text])
    local lists_numbers = key.text == "dimensions" or key.text:find("^[%w_]+_dims$") or key.text:find("slice_sizes$")
    tests[index] = { path = key.text, values = lists_numbers and in_braces(key, values) or values }
  end
  return tests
end

---@param given CheckedSelector
---@return string? reason why no instruction can match
local function contradiction(given)
  for _, unit in ipairs({ "bytes", "elements" }) do
    if (given["min_" .. unit] or 0) > (given["max_" .. unit] or math.huge) then
      return ("min_%s is above max_%s"):format(unit, unit)
    end
  end
  local opcodes = table.concat(given.opcode or {}, " ")
  if given.in_entry and given.in_loop then
    return "the entry is in no loop"
  elseif given.target and not (opcodes:find("custom-call", 1, true) or opcodes:find("matmul")) then
    return "only a custom-call has a target"
  end
  return nil
end

---For the places where a selector that matches everything makes an assertion pointless.
---@param node YamlNode
---@return YamlNode
function selector.not_empty(node)
  local tests = node.keys and #node.keys == 1 and node.values.fields or node
  local is_empty = tests.keys and #tests.keys == 0 or tests ~= node and tests.kind == "null"
  return is_empty and yaml.refuse(node, "an empty selector matches every instruction") or node
end

local read_keys

---@param node YamlNode
---@return CheckedSelector
local function read(node)
  if node.kind == "scalar" then
    return { opcode = { opcode(node) } }
  elseif node.kind ~= "mapping" then
    schema.mismatch(node, "a selector, such as {opcode: dot}")
  end
  for _, key in ipairs(node.keys) do
    if ASSERTION_KEYS[key.text] then
      yaml.refuse(key, "`%s` goes beside the selector, not in it, as in {count: {opcode: dot}, max: 3}", key.text)
    end
  end
  local given = read_keys(node)
  given.opcode = given.opcode or given.target and { "custom-call" }
  local reason = contradiction(given)
  return reason and yaml.refuse(node, "no instruction can match: %s", reason) or given
end

read_keys = schema.record({
  opcode = schema.one_or_more(opcode),
  dtype = schema.one_or_more(dtype),
  operand_dtype = schema.one_or_more(dtype),
  shape = schema.one_or_more(shape),
  min_bytes = amount,
  max_bytes = amount,
  min_elements = amount,
  max_elements = amount,
  target = schema.one_or_more(glob),
  name = schema.one_or_more(function(node)
    return (glob(node):gsub("^%%", ""))
  end),
  op_name = metadata("op_name"),
  source = metadata("source"),
  in_loop = schema.boolean,
  in_fusion = schema.boolean,
  in_entry = schema.boolean,
  async = schema.boolean,
  fields = fields,
  operands = schema.filled_list(read),
  operand = schema.one_or_more(read),
  unless = schema.one_or_more(function(node)
    in_exception = not in_exception
    local exception = read(selector.not_empty(node))
    in_exception = not in_exception
    return exception
  end),
})

local CHECKED = {}

---@param node YamlNode
---@param is_exception boolean?
---@return CheckedSelector
function selector.check(node, is_exception)
  doubts, in_exception = {}, is_exception == true
  local checked = read(node)
  checked.doubts = doubts
  return setmetatable(checked, CHECKED)
end

---@param value any
---@return boolean
function selector.is_checked(value)
  return getmetatable(value) == CHECKED
end

return selector
