-- What two dumps must agree in before a rule is suggested for the rest.

local native = require("native.hlo")
local noise = require("native.noise")
local sorted_keys = require("rules.globals").sorted_keys

local skeleton = {}

-- Attributes that define what is computed, or on which devices. So does every `..._dims`.
local DEFINING = {}
for key in ([[
  literal parameter_number index custom_call_target custom_call_has_side_effect kind direction type largest k
  dimensions slice window padding dim_labels iota_dimension slice_sizes dynamic_slice_sizes index_vector_dim
  start_index_map feature_group_count batch_group_count feature_index epsilon exponent_bits mantissa_bits
  fft_type fft_length distribution algorithm operand_precision lower left_side transpose_a unit_diagonal is_reverse
  sharding replica_groups source_target_pairs use_global_device_ids output_to_operand_aliasing
  operand_layout_constraints entry_computation_layout input_output_alias buffer_donor is_scheduled num_partitions
  replica_count result_accuracy is_stable unique_indices indices_are_sorted is_host_transfer constrain_layout
  parameter_replication execution_thread async_execution_thread alias_passthrough_params
  api_version schedule order delta padding_type domain infeed_config outfeed_config cross_program_prefetch_index
  is_composite is_associative num_carries inferred_dimension
]]):gmatch("%S+") do
  DEFINING[key] = true
end

-- Fields that do the same inside an attribute that may also hold noise, as patterns for their dotted paths.
local DEFINING_INSIDE = {
  "^backend_config%.custom_call_config%.body$",
  "^backend_config%.known_",
  "^backend_config%.window_config%.[%w_]*bounds",
  "^backend_config%.index$",
  "^frontend_attributes%._scheduling_group_id$",
  "^frontend_attributes%._xla_compute_type$",
  "^frontend_attributes%._xla_stream_annotation$",
  "^frontend_attributes%.%l+_layout_modes$",
  "^frontend_attributes%.%l+_memory_spaces$",
  "^frontend_attributes%.xla%.sdy%.",
}

---@param dumps TwoDumps
---@param rules Rules
---@return string[][] paths of the names, and of the attributes that could be noise
local function optional_paths(dumps, rules)
  local paths = { { "name" }, { "computation", "name" }, { "module", "name" } }
  ---@param keys table<string, boolean>
  ---@param scope string?
  local function add(keys, scope)
    for _, key in ipairs(sorted_keys(keys)) do
      if keys[key] and not DEFINING[key] and not key:find("_dims$") then
        paths[#paths + 1] = scope and { scope, key } or { key }
      end
    end
  end
  dumps:under(rules.set, function(...)
    for _, module in ipairs({ ... }) do
      local of_instructions, of_header = noise.keys(module)
      add(of_instructions)
      add(of_header, "module")
    end
  end)
  return paths
end

---The profile's rules, and a drop for every field that could be noise.
---@param dumps TwoDumps
---@param rules Rules
---@return Rules
function skeleton.rules(dumps, rules)
  local bindings = table.move(rules.bindings, 1, #rules.bindings, 1, {})
  for _, path in ipairs(optional_paths(dumps, rules)) do
    bindings[#bindings + 1] = { origin = "rules suggest", path = path, drop = true }
  end
  return { set = native.compile_rules(bindings), bindings = bindings, loaded = rules.loaded }
end

---@param dumps TwoDumps
---@param rules Rules under which they differ
---@return string
function skeleton.first_change(dumps, rules)
  local comparison = require("compare.modules").compare(rules, dumps[1], dumps[2])
  local change = comparison.changes[1]
  if comparison.verdict == "schedule" or not change then
    return comparison.verdict == "schedule" and "the schedule differs" or "the graphs differ"
  end
  local name, field = change.b[1] or change.a[1] or "the header", change.fields[1] and change.fields[1].field
  if not field then
    return ("%s is %s"):format(name, change.kind)
  end
  return ("%s differs in its %s"):format(name, field:find("^operand%.") and "wiring" or field)
end

---The targets whose kernel some binding reads, by the paths of the kernel and of all that encloses it.
---@param rules Rules
---@return table<string, boolean> keys a target, a NUL and a dotted path
local function kernel_holders(rules)
  local holders = {}
  for _, binding in ipairs(rules.bindings) do
    for _, condition in ipairs(binding.describe and binding.path and binding.where or {}) do
      for _, target in ipairs(condition.path[1] == "custom_call_target" and condition.values or {}) do
        for depth = 1, #binding.path do
          holders[target .. "\0" .. table.concat(binding.path, ".", 1, depth)] = true
        end
      end
    end
  end
  return holders
end

---A binding has read a kernel or renumbered an id, so what still differs there is program.
---@param differences Difference[]
---@param rules Rules
---@return string? reason
function skeleton.changed_inside(differences, rules)
  local readers, ids, holders = {}, {}, kernel_holders(rules)
  for _, binding in ipairs(rules.bindings) do
    local path = table.concat(binding.path or {}, ".")
    readers[path] = readers[path] or binding.describe
    ids[path] = ids[path] or binding.renumber and not (binding.where or binding.known)
  end
  for _, difference in ipairs(differences) do
    local path = table.concat(difference.path, ".")
    if difference.target and (readers[path] or holders[difference.target .. "\0" .. path]) then
      return ("a kernel differs in %s"):format(path)
    elseif difference.a.has_keys or difference.b.has_keys then
      return ("%s has keys on one side only, and a rule would hide them all"):format(path)
    elseif ids[path] then
      return ("%s differs in more than its number"):format(path)
    end
    for _, pattern in ipairs(DEFINING_INSIDE) do
      if path:find(pattern) then
        return ("%s differs"):format(path)
      end
    end
  end
  return nil
end

return skeleton
