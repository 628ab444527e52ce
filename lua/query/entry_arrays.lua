-- The arrays that an entry takes and gives, with tuples flattened. Their order is the same at every stage, though
-- the compiler may put all parameters into one tuple.

local shardings = require("query.shardings")

local entry_arrays = {}

---@class EntryArray
---@field shape QueryShape
---@field holder QueryInstruction the parameter that it is in, or what makes the result

---@param module QueryModule
---@return EntryArray[]
function entry_arrays.taken(module)
  local taken, shapes = {}, module.signature.parameters
  for index, parameter in ipairs(module.entry.parameters) do
    for _, shape in ipairs(shardings.arrays(shapes[index])) do
      taken[#taken + 1] = { shape = shape, holder = parameter }
    end
  end
  return taken
end

---@param module QueryModule
---@return EntryArray[]
function entry_arrays.given(module)
  local given, root = {}, module.entry.root
  local shapes, operands = shardings.arrays(root.shape), root.operands
  local makers = root.opcode == "tuple" and #operands == #shapes and operands or {}
  for index, shape in ipairs(shapes) do
    given[index] = { shape = shape, holder = makers[index] or root }
  end
  return given
end

return entry_arrays
