-- From a profile's list of rule names to the table that the core consults.

local host = require("native.host")
local native = require("native.hlo")

local load = {}

---@class ActiveRule
---@field name string
---@field bindings RuleBinding[]
---@field replaces string[] rules that are left out when this one is in

---@class Rules
---@field set RuleSet
---@field bindings RuleBinding[]
---@field loaded ActiveRule[]

---The embedded rules with their default options. A rule's file runs only when one of its functions is called.
---@param project Project
---@return table<string, ActiveRule>
local function stock_rules(project)
  local given = {}
  return require("generated.stock_rules")(function(name, index, key)
    local script
    return function(...)
      if not script then
        given[name] = given[name] or require("rules.file").run_stock(project, name)
        script = require("rules.binding").function_of(given[name][index][key])
      end
      return script(...)
    end
  end)
end

---@param rules ActiveRule[]
---@return Rules
function load.combine(rules)
  local replaced, loaded, bindings = {}, {}, {}
  for _, rule in ipairs(rules) do
    for _, name in ipairs(rule.replaces) do
      replaced[name] = true
    end
  end
  for _, rule in ipairs(rules) do
    if not replaced[rule.name] then
      loaded[#loaded + 1] = rule
      table.move(rule.bindings, 1, #rule.bindings, #bindings + 1, bindings)
    end
  end
  return { set = native.compile_rules(bindings), bindings = bindings, loaded = loaded }
end

---Bindings keep the order of the profile's list, and within a rule that of its file.
---@param project Project
---@param requests RuleRequest[]
---@return Rules
function load.compile(project, requests)
  local rules, stock = {}, stock_rules(project)
  local has_own = project.root and host.path_kind(project:path("rules"))
  for index, request in ipairs(requests) do
    local rule = not request.options and stock[request.name]
    local is_stock = rule and (not has_own or project:read("rules/" .. request.name .. ".lua").stock)
    rules[index] = is_stock and rule or require("rules.file").find_and_load(project, request)
  end
  return load.combine(rules)
end

return load
