-- LPeg patterns for the ways to spell devices, which shardings and replica groups share.

local devices = require("lib.devices")
local patterns = require("lib.patterns")

local Cg, Ct = lpeg.Cg, lpeg.Ct
local integer, list, token = patterns.integer, patterns.list, patterns.token

local spelled = {}

---Captures a list such as `[2,4]`.
spelled.sizes = list(integer, "[", "]")

local transposition = token("T") * list(integer, "(", ")")

---Captures `[2,4]T(1,0)` as Devices, or as nil when it makes no sense.
spelled.iota = spelled.sizes * transposition ^ -1 / devices.iota

---Captures `3,1,2,0` as Devices.
spelled.list = #integer * list(integer) / devices.list

---@param quoted string
---@return string
local function unquote(quoted)
  return quoted:sub(2, -2)
end

---@param order Devices?
---@return Devices|false
local function or_false(order)
  return order or false
end

local name = Cg(patterns.string / unquote + lpeg.C((lpeg.R("az", "AZ", "09") + "_") ^ 1), "name") * patterns.space
local axes = list(Ct(name * token("=") * Cg(integer, "size")), "[", "]")
local device_ids = token(",", "device_ids", "=", "(") * ((spelled.iota + spelled.list) / or_false)
local sub_axis = token(":", "(") * Cg(integer, "before") * token(")") * Cg(integer, "size")

---Captures a Mesh.
spelled.mesh = Ct(token("mesh") * Cg(axes, "axes") * Cg(device_ids * token(")"), "devices") ^ -1)

---Captures `{'a', 'b':(1)2}` as AxisReference[].
spelled.axes = list(Ct(name * sub_axis ^ -1), "{", "}")

---Captures the device of `single_device[device_id=3]`, which older XLA calls `maximal_mesh`.
spelled.maximal_mesh = (token("single_device") + token("maximal_mesh"))
  * token("[", "device_id", "=")
  * integer
  * token("]")

return spelled
