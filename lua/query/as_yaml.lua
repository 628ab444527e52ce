-- Lua values as YAML nodes, so that one set of checkers reads what specs and scripts say.

local words = require("report.words")
local yaml = require("config.yaml")

local MAX_DEPTH = 64

---@param value any
---@param place {file: string, line: integer}
---@param depth integer?
---@return YamlNode
local function as_yaml(value, place, depth)
  local node = { file = place.file, line = place.line, column = 1 }
  depth = depth or 0
  if type(value) == "string" or type(value) == "number" or type(value) == "boolean" then
    node.kind, node.text = "scalar", type(value) == "number" and words.exact(value) or tostring(value)
  elseif type(value) ~= "table" or getmetatable(value) ~= nil then
    yaml.refuse(node, "expected text, a number or a plain table, found %s", value == nil and "nil" or "something else")
  elseif depth > MAX_DEPTH then
    yaml.refuse(node, "a table is nested more than %d deep, or holds itself", MAX_DEPTH)
  else
    local items, keys, values = {}, {}, {}
    for key, item in pairs(value) do
      if type(key) == "string" then
        keys[#keys + 1], values[key] = as_yaml(key, place), as_yaml(item, place, depth + 1)
      else
        items[#items + 1] = as_yaml(value[#items + 1], place, depth + 1)
      end
    end
    if #items > 0 and #keys > 0 then
      yaml.refuse(node, "a table has both list items and keys")
    end
    table.sort(keys, function(a, b)
      return a.text < b.text
    end)
    if #items > 0 then
      node.kind, node.items = "list", items
    else
      node.kind, node.keys, node.values = "mapping", keys, values
    end
  end
  return node
end

return as_yaml
