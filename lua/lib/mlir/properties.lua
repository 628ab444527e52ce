-- From bytecode version 5, an operation that MLIR knows stores its own attributes in a private layout: their
-- indices, mostly sorted by name. These are the layouts of what Triton kernels are made of.

local bytes = require("lib.mlir.bytes")

local properties = {}

---@class NamedAttribute
---@field name string
---@field value integer an attribute

-- `?` marks an attribute that may be absent, `*` the sizes of operand groups, and `|` an older layout.
local OPERATIONS_BY_LAYOUT = {
  ["address_spaces? scope?"] = "gpu.barrier",
  ["allow_reorder? efficient_layout?"] = "tt.reshape",
  ["arg_attrs? callee res_attrs?"] = "tt.call",
  ["arg_attrs? function_type res_attrs? sym_name sym_visibility?"] = "tt.func",
  ["asm_string constraints packed_element pure"] = "tt.elementwise_inline_asm",
  ["atomic_rmw_op scope sem"] = "tt.atomic_rmw",
  ["axis"] = "tt.expand_dims tt.get_num_programs tt.get_program_id tt.reduce",
  ["axis efficient_layout?"] = "tt.gather",
  ["axis reverse"] = "tt.scan",
  ["branch_weights? * | *"] = "cf.cond_br",
  ["cache? evict? ignore_cta?"] = "tt.store",
  ["cache? evict? isVolatile? * | boundaryCheck? cache? evict? isVolatile? padding? *"] = "tt.load",
  ["cases"] = "scf.index_switch",
  ["end start"] = "tt.make_range",
  ["fastmath?"] = [[arith.extf arith.maximumf arith.maxnumf arith.minimumf arith.minnumf arith.negf arith.remf
    math.absf math.acos math.acosh math.asin math.asinh math.atan math.atan2 math.atanh math.cbrt math.ceil
    math.copysign math.cos math.cosh math.erf math.exp math.exp2 math.expm1 math.floor math.fpowi math.log math.log10
    math.log1p math.log2 math.powf math.round math.roundeven math.rsqrt math.sin math.sinh math.sqrt math.tan
    math.tanh math.trunc]],
  ["fastmath? predicate"] = "arith.cmpf",
  ["fastmath? roundingmode? | fastmath?"] = "arith.addf arith.divf arith.mulf arith.subf arith.truncf math.fma",
  ["hex isSigned prefix"] = "tt.print",
  ["inputPrecision? maxNumImpreciseAcc?"] = "tt.dot",
  ["isExact?"] = "arith.divsi arith.divui arith.shrsi arith.shrui",
  ["libname libpath pure symbol"] = "tt.extern_elementwise",
  ["message"] = "tt.assert",
  ["msg"] = "cf.assert",
  ["nonNeg?"] = "arith.extui arith.index_castui arith.uitofp",
  ["order"] = "tt.trans",
  ["overflowFlags?"] = "arith.addi arith.muli arith.shli arith.subi arith.trunci",
  ["predicate"] = "arith.cmpi",
  ["propagateNan"] = "tt.clampf",
  ["rounding?"] = "tt.fp_to_fp",
  ["scope sem"] = "tt.atomic_cas",
  ["sym_name? sym_visibility? dlti? | sym_name? sym_visibility?"] = "builtin.module",
  ["unsignedCmp?"] = "scf.for",
  ["value"] = "arith.constant",
}

---@type table<string, string>
local LAYOUTS = {}
for layout, operations in pairs(OPERATIONS_BY_LAYOUT) do
  for operation in operations:gmatch("%S+") do
    LAYOUTS[operation] = layout
  end
end

---A count with a flag, then that many numbers; a sparse list has a bit width before them.
---@param numbers integer[]
---@param first integer
---@return boolean
local function is_list_of_sizes(numbers, first)
  local head = numbers[first]
  return head ~= nil and #numbers == first + (head >> 1) + (head > 1 and head & 1 or 0)
end

---@param layout string
---@param numbers integer[]
---@return NamedAttribute[]? attributes nil when the numbers do not fit
---@return string? sizes
local function fit(layout, numbers)
  local attributes, used = {}, 0
  for name, optional in layout:gmatch("([%w_]+)(%??)") do
    used = used + 1
    local number = numbers[used]
    if not number or optional == "?" and number ~= 0 and number & 1 == 0 then
      return nil
    elseif optional == "" or number ~= 0 then
      attributes[#attributes + 1] = { name = name, value = optional == "" and number or number >> 1 }
    end
  end
  local has_sizes = layout:find("*", 1, true)
  if has_sizes and is_list_of_sizes(numbers, used + 1) or not has_sizes and used == #numbers then
    return attributes, table.concat(numbers, ",", used + 1)
  end
  return nil
end

---@param operation string
---@param blob string
---@param version integer of the bytecode; before 6, sizes were an attribute
---@return NamedAttribute[] attributes
---@return string sizes of the operand groups
function properties.read(operation, blob, version)
  local numbers = hlo.mlir_unpack("*", blob)
  for layout in (LAYOUTS[operation] or ""):gmatch("[^|]+") do
    local attributes, sizes = fit(layout, numbers)
    if attributes and (version >= 6 or sizes == "") then
      return attributes, sizes
    end
  end
  return bytes.fail("the properties of %s have an unknown layout", operation)
end

return properties
