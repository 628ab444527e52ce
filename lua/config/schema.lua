-- Checkers, which turn YAML nodes into values or refuse them at their place.

local trouble = require("trouble")
local yaml = require("config.yaml")

local schema = {}

---@alias Checker fun(node: YamlNode): any

local KIND_WORDS = { list = "a list", mapping = "a mapping", null = "nothing" }
local BOOLEANS = { ["true"] = true, True = true, TRUE = true, ["false"] = false, False = false, FALSE = false }

---Raises "expected ..., found ...".
---@param node YamlNode
---@param expected string
function schema.mismatch(node, expected)
  yaml.refuse(node, "expected %s, found %s", expected, KIND_WORDS[node.kind] or ("'%s'"):format(node.text:sub(1, 80)))
end

---@param map table<string, any>
---@return string[]
function schema.sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

---The node itself, for checking later.
---@param node YamlNode
---@return YamlNode
function schema.node(node)
  return node
end

---Any scalar, as written: `1.10` stays `1.10`.
---@param node YamlNode
---@return string
function schema.string(node)
  if node.kind == "mapping" then
    schema.mismatch(node, "text (put quotes around text that starts with '{')")
  end
  return node.kind == "scalar" and node.text or schema.mismatch(node, "text")
end

---@param node YamlNode
---@return boolean
function schema.boolean(node)
  if BOOLEANS[node.text] == nil then
    schema.mismatch(node, "true or false")
  end
  return BOOLEANS[node.text]
end

---@param node YamlNode
---@return number
function schema.number(node)
  local value = node.text and tonumber(node.text)
  return value and math.abs(value) < math.huge and value or schema.mismatch(node, "a number")
end

---Plain data of any form. Scalars without quotes become numbers and booleans where they can.
---@param node YamlNode
---@return any
function schema.any(node)
  if node.kind == "list" then
    return schema.list(schema.any)(node)
  elseif node.kind == "mapping" then
    return schema.map(schema.any)(node)
  elseif node.plain and BOOLEANS[node.text] ~= nil then
    return BOOLEANS[node.text]
  end
  return node.plain and tonumber(node.text) or schema.string(node)
end

---@param choices string[]
---@return Checker
function schema.choice(choices)
  return function(node)
    for _, choice in ipairs(choices) do
      if node.text == choice or BOOLEANS[node.text] ~= nil and BOOLEANS[node.text] == BOOLEANS[choice] then
        return choice
      end
    end
    schema.mismatch(node, "one of " .. table.concat(choices, ", "))
  end
end

---@param item Checker
---@return Checker
function schema.list(item)
  return function(node)
    local values = {}
    for index, child in ipairs(node.items or node.kind == "null" and {} or schema.mismatch(node, "a list")) do
      values[index] = item(child)
    end
    return values
  end
end

---@param item Checker
---@return Checker
function schema.filled_list(item)
  return function(node)
    local values = schema.list(item)(node)
    return #(node.items or {}) > 0 and values or yaml.refuse(node, "the list is empty")
  end
end

---A list, of which a single item needs no brackets.
---@param item Checker
---@return Checker
function schema.one_or_more(item)
  return function(node)
    return node.items and schema.filled_list(item)(node) or { item(node) }
  end
end

---@param node YamlNode
---@return YamlNode[]
local function keys_of(node)
  return node.keys or node.kind == "null" and {} or schema.mismatch(node, "a mapping")
end

---A mapping whose keys the user chooses.
---@param value Checker
---@param key Checker?
---@return Checker
function schema.map(value, key)
  return function(node)
    local values = {}
    for _, name in ipairs(keys_of(node)) do
      local checked = (key or schema.string)(name)
      if values[checked] ~= nil then
        yaml.refuse(name, "'%s' is given twice, under two spellings", checked)
      end
      values[checked] = value(node.values[name.text])
    end
    return values
  end
end

---A mapping with known keys.
---@param fields table<string, Checker>
---@param required string[]?
---@return Checker
function schema.record(fields, required)
  return function(node)
    local values = {}
    for _, key in ipairs(keys_of(node)) do
      local check = fields[key.text]
        or yaml.refuse(key, "unknown key '%s'%s", key.text, trouble.nearest(key.text, schema.sorted_keys(fields)))
      values[key.text] = check(node.values[key.text])
    end
    for _, name in ipairs(required or {}) do
      if values[name] == nil then
        yaml.refuse(node, "key '%s' is missing", name)
      end
    end
    return values
  end
end

return schema
