-- What a module's sharding annotations say of replication, in XLA's spellings and in Shardy's.

local shardings = {}

local SHARDY = "frontend_attributes.xla.sdy.sharding"

---What finds the annotated instructions.
---@type table<string, string>[]
shardings.FIELDS = { { sharding = "*" }, { [SHARDY] = "*" } }

---@alias Meshes table<string, table<string, number>> the size of each axis, by the mesh's name

---@param module QueryModule
---@return Meshes
function shardings.meshes(module)
  local meshes, written = {}, module:field("frontend_attributes.xla.sdy.meshes")
  for name, text in pairs(type(written) == "table" and written or {}) do
    meshes[name] = {}
    for axis, size in tostring(text):gmatch('"([^"]*)"%s*=%s*(%d+)') do
      meshes[name][axis] = tonumber(size)
    end
  end
  return meshes
end

---Old dumps, and the text of a lowered function, have no `num_partitions`.
---@param module QueryModule
---@param meshes Meshes
---@return boolean
function shardings.is_partitioned(module, meshes)
  for _, axes in pairs(meshes) do
    for _, size in pairs(axes) do
      if size > 1 then
        return true
      end
    end
  end
  local partitions = tonumber(module:field("num_partitions"))
  return (partitions or 1) > 1 or module:count({ fields = { sharding = { "*devices=*", "*mesh[*" } } }) > 0
end

---`#sdy.sharding<@mesh, [{}, {"x"}]>` is replicated when no dimension is left open or names an axis longer than 1.
---@param text string
---@param meshes Meshes
---@return boolean
local function shardy_replicates(text, meshes)
  local mesh, dimensions = text:match("@([%w_]+),%s*(%b[])")
  if not mesh or dimensions:find("?", 1, true) or mesh:find("^maximal") or mesh:find("^single_device") then
    return false
  end
  for axis in dimensions:gmatch('"([^"]*)"') do
    if (meshes[mesh] or {})[axis] ~= 1 then
      return false
    end
  end
  return true
end

---@param shape QueryShape
---@param arrays QueryShape[]?
---@return QueryShape[] arrays with those of the shape added
function shardings.arrays(shape, arrays)
  arrays = arrays or {}
  arrays[#arrays + 1] = not shape.parts and shape or nil
  for _, part in ipairs(shape.parts or {}) do
    shardings.arrays(part, arrays)
  end
  return arrays
end

---The size of the largest array of a value that its annotation replicates; nil when there is none.
---@param value QueryInstruction
---@param meshes Meshes
---@param canonical fun(sharding: string): string? gives `sharding=` its one spelling
---@return number?
function shardings.replicated_bytes(value, meshes, canonical)
  local shape, shardy, stated = value.shape, value:field(SHARDY), value:field("sharding") or ""
  -- Beside Shardy's annotation, `sharding=` may be a placeholder.
  if type(shardy) == "string" and not shape.parts then
    return shardy_replicates(shardy, meshes) and shape.bytes or nil
  end
  stated = canonical(stated) or stated
  local leaves, largest = {}, nil
  for leaf in (stated:match("^{({.*})}$") or stated):gmatch("%b{}") do
    leaves[#leaves + 1] = leaf
  end
  -- A tuple has one sharding for each of its arrays, or one for all.
  for index, array in ipairs(shardings.arrays(shape)) do
    if (leaves[#leaves == 1 and 1 or index] or ""):find("^{replicated") then
      largest = math.max(largest or 0, array.bytes)
    end
  end
  return largest
end

return shardings
