-- What counts in the operations of MLIR bytecode: all but locations and names. Two files give the same text only if
-- they hold the same program.

local bytes = require("lib.mlir.bytes")
local file = require("lib.mlir.file")

local program = {}

local ROLES = {
  -- What `jax.named_scope` leaves in a TPU kernel.
  ["tpu.trace_start"] = "ignored",
  ["tpu.trace_stop"] = "ignored",
  -- Their `sym_name` is the kernel's name, unless something refers to it.
  ["builtin.module"] = "named",
  ["func.func"] = "named",
  ["tt.func"] = "named",
}

---Mosaic serialises every operation under a dialect of its own.
---@param dialect string
---@return string
local function prefix(dialect)
  return dialect:find("^stable_mosaic") and "" or dialect .. "."
end

---The symbols that the digests so far refer to.
---@param tables MlirTables
---@return table<string, boolean>? names nil when it could be any
local function symbols(tables)
  local names = {}
  for _, reference in ipairs(tables:references()) do
    if type(reference) == "number" then
      names[tables:string(reference) or bytes.fail("a symbol is no string")] = true
    elseif reference:find('@"', 1, true) then
      return nil
    else
      for name in reference:gmatch("@([%w_$.]*)") do
        names[name] = true
      end
    end
  end
  return names
end

---@class Walk
---@field source MlirFile
---@field text string
---@field names {attribute: integer, operation: integer}[] of modules and functions, with their operations' numbers
---@field used table<string, boolean>? the names that something refers to; nil when it could be any
---@field policy WalkPolicy

---Fails, in the sense of `bytes.fail`, on all that it does not know.
---@param data string
---@param visit OperationVisitor?
---@return Walk
function program.walk(data, visit)
  local source, read_private_layout = file.read(data), false
  local tables = source.tables
  ---@param operation string
  ---@param index integer
  ---@param is_registered boolean
  ---@return integer|NamedAttribute[]
  ---@return string?
  local function properties(operation, index, is_registered)
    local blob = bytes.item(source.properties, index)
    if not is_registered then
      local dictionary, after = hlo.mlir_unpack("v", blob)
      bytes.expect_end(blob, after)
      return dictionary
    end
    read_private_layout = true
    return require("lib.mlir.properties").read(operation, blob, source.version)
  end
  local policy = { prefix = prefix, roles = ROLES, name_key = "sym_name", properties = properties, visit = visit }
  local digest, names = tables:walk(source.ir, source.version, source.operations, policy)
  local parts, used = { digest }, symbols(tables)
  for _, name in ipairs(names) do
    if not used or used[tables:string(name.attribute)] then
      parts[#parts + 1] = tables:digest("A", name.attribute) .. name.operation .. ","
    end
  end
  if read_private_layout then
    require("lib.mlir.locations").account_for_the_rest(source)
  end
  return { source = source, text = table.concat(parts), names = names, used = used, policy = policy }
end

return program
