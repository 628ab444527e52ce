-- Checkers for what both profiles and cases hold.

local schema = require("config.schema")
local yaml = require("config.yaml")

local values = {}

---@param node YamlNode
---@return string[]
function values.command(node)
  if not node.items or #node.items == 0 then
    schema.mismatch(node, "a program and its arguments, such as [python3, model.py] (no shell reads them)")
  end
  return schema.list(schema.string)(node)
end

---@param node YamlNode
---@return string
local function variable_name(node)
  return schema.string(node):match("^[^=]+$") or yaml.refuse(node, "'%s' cannot name a variable", node.text)
end

---@param node YamlNode
---@return string|false value false unsets the variable
local function variable_value(node)
  return node.kind ~= "null" and schema.string(node)
end

---@type Checker
values.environment = schema.map(variable_value, variable_name)

---@param base table?
---@param added table?
---@return table merged a new table, in which `added` wins
function values.overlay(base, added)
  local result = {}
  for _, layer in ipairs({ base or {}, added or {} }) do
    for key, value in pairs(layer) do
      result[key] = value
    end
  end
  return result
end

return values
