-- A replicated array takes its whole size on every device, and usually means a sharding rule that didn't match.

local entry_arrays = require("query.entry_arrays")
local shardings = require("query.shardings")

---@param module QueryModule
---@param tools CheckTools
---@param meshes Meshes
---@param found QueryInstruction[]
local function add_annotated(module, tools, meshes, found)
  local canonical, annotated = tools.require("lib.sharding").canonical, {}
  for _, fields in ipairs(shardings.FIELDS) do
    for _, value in ipairs(module:find({ fields = fields, min_bytes = tools.min_bytes, in_fusion = false })) do
      local repeats = value.opcode == "get-tuple-element" and annotated[value.operands[1] or value]
      annotated[value] = true
      local bytes = not repeats and shardings.replicated_bytes(value, meshes, canonical)
      found[#found + 1] = bytes and bytes >= tools.min_bytes and value or nil
    end
  end
end

---An array that partitioning did not shrink is replicated.
---@param arrays fun(module: QueryModule): EntryArray[]
---@param module QueryModule
---@param before QueryModule
---@param tools CheckTools
---@return EntryArray[]
local function unshrunk(arrays, module, before, tools)
  local parts, wholes, same = arrays(module), arrays(before), {}
  if #parts ~= #wholes then
    tools.refuse("the dump before optimisation is of another module: it takes or gives another number of arrays")
  end
  for index, part in ipairs(parts) do
    same[#same + 1] = part.shape.text == wholes[index].shape.text and part.shape.bytes >= tools.min_bytes and part
      or nil
  end
  return same
end

---Newer compilers leave no sharding on parameters.
---@param module QueryModule
---@param tools CheckTools
---@param found QueryInstruction[]
local function add_parameters(module, tools, found)
  local bare = { opcode = "parameter", min_bytes = tools.min_bytes, unless = { fields = { sharding = "*" } } }
  local in_doubt = {}
  for _, parameter in ipairs(module.entry:find(bare)) do
    in_doubt[parameter] = not tools.is_excused(parameter) or nil
  end
  local before = next(in_doubt) and tools.before("this dump does not say how its parameters are sharded")
  for _, array in ipairs(before and unshrunk(entry_arrays.taken, module, before, tools) or {}) do
    found[#found + 1] = in_doubt[array.holder] and array.holder
  end
end

---Results never keep their sharding. State, which goes out as it came in, is judged and excused as its parameter.
---@param module QueryModule
---@param tools CheckTools
---@param found QueryInstruction[]
local function add_results(module, tools, found)
  local is_state, came_whole, needed = {}, {}, false
  for _, array in ipairs(entry_arrays.taken(module)) do
    is_state[array.shape.text] = true
  end
  for _, array in ipairs(entry_arrays.given(module)) do
    local is_new = array.shape.bytes >= tools.min_bytes and not is_state[array.shape.text]
    needed = needed or is_new and not tools.is_excused(array.holder)
  end
  local before = tools.before(needed and "this dump does not say how its results are sharded" or nil)
  if not before then
    return
  end
  for _, array in ipairs(unshrunk(entry_arrays.taken, module, before, tools)) do
    came_whole[array.shape.text] = true
  end
  for _, array in ipairs(unshrunk(entry_arrays.given, module, before, tools)) do
    found[#found + 1] = not came_whole[array.shape.text] and array.holder or nil
  end
end

---@type ReadyCheck
return {
  stage = "after",
  offence = "that every device holds whole",
  min_bytes = 1 << 20,
  find = function(module, tools)
    local meshes = shardings.meshes(module)
    if not shardings.is_partitioned(module, meshes) then
      return {}, "the module is not split over devices"
    end
    -- Until the compiler has run, what has no annotation may yet be given a sharding.
    local found = module.scheduled and module:find({ opcode = "constant", min_bytes = tools.min_bytes }) or {}
    add_annotated(module, tools, meshes, found)
    if module.scheduled then
      add_parameters(module, tools, found)
      add_results(module, tools, found)
    end
    return found
  end,
}
