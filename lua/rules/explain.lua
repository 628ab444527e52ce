-- `diff --explain`: which rule absorbed how many differences.

local load = require("rules.load")
local noise = require("native.noise")

local explain = {}

---@type ActiveRule
local DROP_NAMES = {
  name = "--explain",
  replaces = {},
  bindings = {
    { rule = "--explain", origin = "--explain", path = { "name" }, drop = true },
    { rule = "--explain", origin = "--explain", path = { "computation", "name" }, drop = true },
  },
}

---With their names no two instructions are alike, and each pair would be compared anew. So until a rule is on
---names, they are counted apart.
---@param alignment Alignment
---@param rules ActiveRule[]
---@return fun(count: integer): integer differences how many are left when the first `count` rules are on
local function counter(alignment, rules)
  local renamed = noise.renamed(alignment)
  return function(count)
    local on = table.move(rules, 1, count, 1, {})
    local set = load.combine(on).set
    if noise.binds_names(set) then
      return noise.count(alignment, set)
    end
    table.insert(on, DROP_NAMES)
    return renamed + noise.count(alignment, load.combine(on).set)
  end
end

---Instructions are paired once, under the whole profile. Then its rules are turned on one by one, so a field that
---two of them cover goes to the first.
---@param rules Rules
---@param old Module loaded with those rules
---@param new Module
---@return {rule: string, differences: integer}[] absorbed most first; without the rules that absorbed nothing
function explain.absorbed(rules, old, new)
  local alignment <close> = noise.align(old, new)
  local differences = counter(alignment, rules.loaded)
  local absorbed, left, real = {}, differences(0), differences(#rules.loaded)
  for position, rule in ipairs(rules.loaded) do
    local still_left = left > real and differences(position) or left
    absorbed[#absorbed + 1] = still_left < left and { rule = rule.name, differences = left - still_left } or nil
    left = still_left
  end
  table.sort(absorbed, function(first, second)
    local more = first.differences - second.differences
    return more > 0 or more == 0 and first.rule < second.rule
  end)
  return absorbed
end

return explain
