-- `cost: NAME` with bounds.

local amount = require("query.amount")
local bounds = require("expect.bounds")
local costs = require("query.costs")
local names = require("query.names")
local native_cost = require("native.cost")
local result = require("expect.result")
local words = require("report.words")
local yaml = require("config.yaml")

-- The instructions behind a figure that is too high.
local COUNTED = { fusions = "fusion", copies = "copy", loops = "while" }

---@param name string
---@return boolean
local function is_in_bytes(name)
  return name:find("bytes") ~= nil or name == "peak_memory"
end

---@param name string
---@param value number
---@return string
local function spell(name, value)
  local short = is_in_bytes(name) and words.bytes(value) or words.number(value)
  return value < 1000 and short or ("%s (%.0f)"):format(short, value)
end

---Why the true figure may be any amount above the measured one; nil when it can't.
---@param session Session
---@param cost MeasuredCost
---@param name string
---@param given {kind: string?, trips: number?}
---@return string?
local function why_open_ended(session, cost, name, given)
  if cost.unsized > 0 and (is_in_bytes(name) or name == "flops" or name == "transcendentals") then
    return "some shapes have no size"
  elseif cost.unknown_loops > 0 and not given.trips then
    -- A few more trips would not show a loop in a branch that is still the cheaper one.
    local longer = native_cost.measure(session.module, math.huge)
    local grows = costs.value(longer, name, given.kind) > costs.value(cost, name, given.kind)
    return grows and "it grows with a loop of unknown length; say what to assume, as in `trips: 100`" or nil
  end
  return nil
end

---@type AssertionKind
return {
  keys = require("config.values").overlay(bounds.keys, {
    kind = names.among("kind of collective", native_cost.collective_kinds),
    trips = amount,
  }),
  prepare = function(value, given, context)
    local name, allowed = names.among("cost", costs.names)(value), bounds.check(context.node, given)
    if given.kind and not costs.is_collective(name) then
      yaml.refuse(context.node.values.kind, "`kind` is only for collectives, collective_runs and collective_bytes")
    end
    local opcode = costs.is_collective(name) and (given.kind or "collective") or COUNTED[name]
    return {
      name = ("%s%s %s"):format(name, given.kind and " of " .. given.kind or "", allowed.text),
      run = function(module, session)
        local cost = given.trips and native_cost.measure(session.module, given.trips) or module.cost
        local found = costs.value(cost, name, given.kind)
        local within = found >= allowed.min and found <= allowed.max
        local doubt = within and allowed.max < math.huge and why_open_ended(session, cost, name, given)
        local lead = (doubt and "found at least %s, but " .. doubt or "found %s"):format(spell(name, found))
        local offenders = found > allowed.max and opcode and module:find(opcode) or nil
        return { result.new(within and not doubt, table.concat({ lead, table.unpack(cost.notes) }, "\n"), offenders) }
      end,
    }
  end,
}
