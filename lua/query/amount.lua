-- Checks an amount, which may have a unit: `1.5e12`, `3 M`, `8 GiB`.

local schema = require("config.schema")

local ROUNDING = 2 ^ -51
local FACTORS = { [""] = 1, B = 1, k = 1e3, kB = 1e3 }
for power, prefix in ipairs({ "K", "M", "G", "T", "P" }) do
  FACTORS[prefix], FACTORS[prefix .. "B"], FACTORS[prefix .. "iB"] = 1000 ^ power, 1000 ^ power, 1024 ^ power
end

---@param node YamlNode
---@return number
return function(node)
  local digits, unit = (node.text or ""):match("^(%+?[%d.][%d._eE+-]*) ?(%a*)$")
  local number = digits and FACTORS[unit] and tonumber((digits:gsub("_", "")))
  local amount = number and (number + 0.0) * FACTORS[unit]
  if not amount or amount == math.huge then
    schema.mismatch(node, "an amount that is not negative, such as 12, 1.5e9, 3 M or 8 GiB")
  end
  -- In floating point, 4.1 times a million is just short of 4,100,000.
  local whole = math.floor(amount + 0.5)
  return math.tointeger(amount) or math.abs(amount - whole) <= amount * ROUNDING and whole or amount
end
