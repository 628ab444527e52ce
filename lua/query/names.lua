-- The names in a selector. One that the binary doesn't know is either new or misspelt, and only a dump can tell.

local graph = require("native.graph")
local schema = require("config.schema")
local trouble = require("trouble")
local yaml = require("config.yaml")

local names = {}

local FAMILIES = { collective = true, matmul = true }

-- What any instruction may have, and what the commonest opcodes have.
local ATTRIBUTES = {}
for attribute in ([[
  algorithm async_execution_thread backend_config batch_group_count body branch_computations called_computations calls
  channel_id condition constrain_layout custom_call_has_side_effect custom_call_target dim_labels dimensions direction
  dynamic_slice_sizes false_computation feature_group_count frontend_attributes index indices_are_sorted iota_dimension
  is_host_transfer is_stable kind lhs_batch_dims lhs_contracting_dims literal metadata operand_layout_constraints
  operand_precision origin output_to_operand_aliasing padding parameter_number parameter_replication replica_groups
  result_accuracy rhs_batch_dims rhs_contracting_dims sharding slice slice_sizes source_target_pairs statistics to_apply
  true_computation unique_indices use_global_device_ids window
]]):gmatch("%S+") do
  ATTRIBUTES[attribute] = true
end

local ENUMERATIONS = {
  kind = { kLoop = true, kInput = true, kOutput = true, kCustom = true },
  direction = { EQ = true, NE = true, LT = true, LE = true, GT = true, GE = true },
}

---Something that only a dump can confirm: it must have an instruction that `probe` finds.
---@class Doubt
---@field claim string equal for doubts that have the same answer
---@field node YamlNode
---@field probe CheckedSelector
---@field problem fun(): string
---@field suspect CheckedSelector[]? it is a problem only when each of these finds something
---@field opcode string? the profile may vouch for it instead

---@param what string
---@param name string
---@param known table<string, true>
---@return fun(): string
local function unknown(what, name, known)
  return function()
    return ("unknown %s '%s'%s"):format(what, name, trouble.nearest(name, schema.sorted_keys(known)))
  end
end

---Checks a name from a closed list.
---@param what string
---@param valid string[]
---@return Checker
function names.among(what, valid)
  return function(node)
    local name = schema.string(node)
    for _, candidate in ipairs(valid) do
      if candidate == name then
        return name
      end
    end
    yaml.refuse(node, "unknown %s '%s'%s", what, name, trouble.nearest(name, valid))
  end
end

---@param node YamlNode
---@return Doubt?
function names.opcode(node)
  local name = schema.string(node)
  if graph.opcodes[name] or FAMILIES[name] then
    return nil
  end
  local wrapped = name:match("^(.*)%-start$")
  local problem = graph.opcodes[wrapped] and function()
    return ("'%s' is no opcode of its own; write {opcode: %s, async: true}"):format(name, wrapped)
  end
  problem = problem or unknown("opcode", name, require("config.values").overlay(graph.opcodes, FAMILIES))
  return { claim = "opcode " .. name, node = node, probe = { opcode = { name } }, opcode = name, problem = problem }
end

---@param node YamlNode
---@param name string
---@return Doubt?
function names.dtype(node, name)
  if graph.dtypes[name] then
    return nil
  end
  local problem = unknown("element type", name, graph.dtypes)
  return { claim = "dtype " .. name, node = node, probe = { dtype = { name } }, problem = problem }
end

---@param node YamlNode a dotted path
---@return Doubt?
function names.attribute(node)
  local name = schema.string(node):match("^[^.]*")
  if ATTRIBUTES[name] then
    return nil
  end
  local probe = { fields = { { path = name, values = { "*" } } } }
  return { claim = "attribute " .. name, node = node, probe = probe, problem = unknown("attribute", name, ATTRIBUTES) }
end

---@param path string a field's
---@param node YamlNode a glob on its value
---@return Doubt?
function names.enumerated(path, node)
  local known = ENUMERATIONS[path]
  if not known or require("config.glob").matches_any(node.text, schema.sorted_keys(known)) then
    return nil
  end
  local probe = { fields = { { path = path, values = { node.text } } } }
  return { claim = path .. " " .. node.text, node = node, probe = probe, problem = unknown(path, node.text, known) }
end

---@param node YamlNode
---@param key "op_name"|"source"
---@return Doubt
function names.metadata(node, key)
  local function problem()
    return ("no instruction in the dump has %s in its metadata, so this could never match"):format(key)
  end
  return { claim = key, node = node, probe = { [key] = { "?*" } }, problem = problem }
end

-- What may stand before and after a whole part of an op_name, or of `file:line`.
local BORDERS = {
  op_name = { { "", "*/", "*(", "*." }, { "", "/*", ")*", "[*", ".*" } },
  source = { { "", "*/" }, { "", ":*" } },
}

---A glob must match the whole text. `attention` finds nothing in `jit(step)/attention/dot`, and would pass a `forbid`.
---@param node YamlNode
---@param key "op_name"|"source"
---@return Doubt?
function names.anchored(node, key)
  local glob, widened = node.text, {}
  local loose = ("*" .. glob .. "*"):gsub("%*+", "*")
  if loose == glob then
    return nil
  end
  for _, before in ipairs(BORDERS[key][1]) do
    for _, after in ipairs(BORDERS[key][2]) do
      widened[#widened + 1] = before .. glob .. after
    end
  end
  local function problem()
    return ("'%s' matches only a part of any %s in the dump; did you mean '%s'?"):format(glob, key, loose)
  end
  local suspect = { { [key] = { loose } }, { [key] = widened } }
  return { claim = key .. " " .. glob, node = node, probe = { [key] = { glob } }, suspect = suspect, problem = problem }
end

---@param doubt Doubt
---@param session Session
---@return boolean
local function is_groundless(doubt, session)
  local function finds(probe)
    return graph.find(session.graph, probe, { enough = 1 })[1] ~= nil
  end
  local groundless = false
  for _, opcode in ipairs(session.subject.profile.opcodes or {}) do
    groundless = groundless or opcode == doubt.opcode
  end
  groundless = groundless or finds(doubt.probe)
  for _, suspect in ipairs(doubt.suspect or {}) do
    groundless = groundless or not finds(suspect)
  end
  return groundless
end

---Raises the first doubt that the dump and the profile leave. Each claim is tried once, since that may read the whole
---dump, and a script may use a selector once for every instruction.
---@param doubts Doubt[]
---@param session Session
function names.settle(doubts, session)
  for _, doubt in ipairs(doubts) do
    if not session.settled[doubt.claim] and not is_groundless(doubt, session) then
      yaml.refuse(doubt.node, "%s", doubt.problem())
    end
    session.settled[doubt.claim] = true
  end
end

return names
