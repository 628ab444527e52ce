-- The operations of MLIR bytecode, as a report needs them: each with its function, its place and its attributes.

local attributes = require("lib.mlir.attributes")
local bytes = require("lib.mlir.bytes")
local locations = require("lib.mlir.locations")
local program = require("lib.mlir.program")

local listing = {}

---@class ListedOperation: MlirOperation, KernelOperation

---@param walk Walk
---@param operations ListedOperation[] each gains its `holder`
---@param depths integer[]
local function find_holders(walk, operations, depths)
  local functions, holder_at = {}, {}
  for _, name in ipairs(walk.names) do
    if operations[name.operation].name ~= "builtin.module" then
      functions[name.operation] = { name = walk.source.tables:string(name.attribute) }
    end
  end
  for index, operation in ipairs(operations) do
    local outer = holder_at[depths[index] - 1]
    operation.holder = functions[index] or outer
    holder_at[depths[index]] = operation.holder
    -- A declaration has no operations inside it, and something refers to an index map or a callee.
    if outer then
      outer.is_kernel = not (walk.used and walk.used[outer.name])
    end
  end
end

---@param walk Walk
---@param operation ListedOperation
---@return AttributeValue
local function attributes_of(walk, operation)
  local policy, sources = walk.policy, { operation.dictionary }
  if operation.properties then
    sources[#sources + 1] = policy.properties(operation.name, operation.properties, operation.is_registered)
  end
  local all = attributes.merge(walk.source.tables, sources)
  if policy.roles[operation.name] == "named" then
    all.parts[policy.name_key] = nil
  end
  return all
end

---Fails, in the sense of `bytes.fail`, on all that it does not know.
---@param data string
---@return KernelListing
function listing.read(data)
  local operations, depths, places = {}, {}, {}
  local walk = program.walk(data, function(name, operation, depth)
    ---@cast operation ListedOperation
    operation.name = name
    operations[#operations + 1], depths[#depths + 1] = operation, depth
  end)
  find_holders(walk, operations, depths)
  return {
    name = walk.names[1] and walk.source.tables:string(walk.names[1].attribute),
    operations = operations,
    place = function(operation)
      local location = operation.location
      if places[location] == nil then
        places[location] = bytes.attempt(locations.place, walk.source, location) or false
      end
      return places[location] or nil
    end,
    attributes = function(operation)
      return (bytes.attempt(attributes_of, walk, operation))
    end,
  }
end

return listing
