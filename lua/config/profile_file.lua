-- One profile's file: its keys, and what they do to the profile that it extends.

local schema = require("config.schema")
local stages = require("config.stages")
local trouble = require("trouble")
local values = require("config.values")
local yaml = require("config.yaml")

local profile_file = {}

local MAX_RULES = 1000
local REPLACED_KEYS = { "probe", "compress", "allow_elided", "verify" }

---@param node YamlNode
---@return YamlNode
local function name_node(node)
  return schema.string(node) and node
end

---@param node YamlNode
---@return table<string, Allowance>
local function budget(node)
  return require("config.budget").check(node)
end

local check_file = schema.record({
  extends = name_node,
  rules = schema.list(name_node),
  without = schema.list(name_node),
  options = schema.node,
  stages = stages.check_modes,
  env = values.environment,
  probe = values.command,
  compress = schema.boolean,
  allow_elided = schema.boolean,
  verify = schema.choice({ "true", "report", "false" }),
  references = name_node,
  budget = budget,
  hooks = schema.list(name_node),
  opcodes = schema.list(schema.string),
})

---@param rules RuleRequest[]
---@param name string
---@return integer?
local function position_of(rules, name)
  for index, rule in ipairs(rules) do
    if rule.name == name then
      return index
    end
  end
  return nil
end

---@param rules RuleRequest[]
---@param node YamlNode
---@return integer
local function require_position(rules, node)
  local names = {}
  for index, rule in ipairs(rules) do
    names[index] = rule.name
  end
  return position_of(rules, node.text)
    or yaml.refuse(node, "the profile has no rule '%s'%s", node.text, trouble.nearest(node.text, names))
end

---@param rules RuleRequest[] the parent's, which this changes
---@param given table the file's keys
local function apply_rules(rules, given)
  for _, node in ipairs(given.without or {}) do
    table.remove(rules, require_position(rules, node))
  end
  for _, node in ipairs(given.rules or {}) do
    if not position_of(rules, node.text) then
      rules[#rules + 1] = { name = node.text, origin = yaml.origin(node) }
    end
    if #rules > MAX_RULES then
      yaml.refuse(node, "a profile may have at most %d rules", MAX_RULES)
    end
  end
  local options = given.options and schema.map(schema.map(schema.any))(given.options)
  for _, key in ipairs(given.options and given.options.keys or {}) do
    local rule = rules[require_position(rules, key)]
    rule.options, rule.origin = values.overlay(rule.options, options[key.text]), yaml.origin(key)
  end
end

---@return Profile
local function blank()
  return {
    rules = {},
    stages = { before = "fail", after = "fail" },
    env = {},
    xla_flags = {},
    compress = false,
    allow_elided = false,
    verify = "false",
    hooks = {},
    opcodes = {},
  }
end

---@param text string
---@param path string
---@return table given the file's keys
function profile_file.parse(text, path)
  return check_file(yaml.parse(text, path))
end

---@param given table the file's keys
---@param parent Profile? which this changes
---@return Profile
function profile_file.apply(given, parent)
  local result = parent or blank()
  apply_rules(result.rules, given)
  result.stages = values.overlay(result.stages, given.stages)
  result.env = values.overlay(result.env, given.env)
  result.xla_flags[#result.xla_flags + 1] = (given.env or {}).XLA_FLAGS
  result.budget = given.budget or result.budget
  for _, key in ipairs(REPLACED_KEYS) do
    if given[key] ~= nil then
      result[key] = given[key]
    end
  end
  for _, key in ipairs({ "hooks", "opcodes" }) do
    table.move(given[key] or {}, 1, #(given[key] or {}), #result[key] + 1, result[key])
  end
  return result
end

return profile_file
