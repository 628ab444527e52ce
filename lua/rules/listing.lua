-- `hlorules rules list`.

local catalog = require("rules.catalog")
local host = require("native.host")
local print = require("report.print")

local listing = {}

---@class ListedRule
---@field name string
---@field active boolean
---@field about string?
---@field source string? `embedded`, or the file's path
---@field overrides boolean? a project's file, in place of an embedded one
---@field options table<string, any>?
---@field bindings string[]?
---@field error string?

---@param binding RuleBinding
---@return string
local function in_words(binding)
  local conditions = {}
  for index, condition in ipairs(binding.where or {}) do
    conditions[index] = table.concat(condition.path, ".") .. " is " .. table.concat(condition.values, " or ")
  end
  table.sort(conditions)
  local action = binding.drop and "drop" or binding.renumber and "renumber" or "rewrite"
  local subject = binding.path and table.concat(binding.path, ".") or "the instruction"
  return action .. " " .. subject .. (#conditions > 0 and " where " .. table.concat(conditions, " and ") or "")
end

---@param entry CatalogEntry
---@param active boolean
---@return ListedRule
local function describe(entry, active)
  local rule, listed = entry.rule, { name = entry.name, active = active, error = entry.error }
  if rule then
    listed.about, listed.source = rule.about, rule.file.embedded and "embedded" or rule.file.path
    listed.overrides = not rule.file.embedded and host.embedded("rules/" .. rule.name .. ".lua") ~= nil
    listed.options, listed.bindings = next(rule.options) and rule.options, {}
    for index, binding in ipairs(rule.bindings) do
      listed.bindings[index] = in_words(binding)
    end
  end
  return listed
end

---@param rule ListedRule
---@param in_detail boolean
local function print_rule(rule, in_detail)
  local remark = rule.overrides and ", in place of the embedded one" or ""
  print.line("  %s (%s%s)", rule.name, rule.source or "broken", remark)
  for line in (rule.about or ""):gmatch("%S[^\r\n]*") do
    print.line("      %s", line)
  end
  for _, key in ipairs(require("rules.globals").sorted_keys(rule.options or {})) do
    print.line("      option %s: %s", key, require("native.json").encode(rule.options[key]))
  end
  for _, binding in ipairs(in_detail and rule.bindings or {}) do
    print.line("      - %s", binding)
  end
end

---@param project Project
---@param profile Profile
---@param names string[] naming rules also shows their bindings
---@param format "text"|"json"
---@return integer status
function listing.print(project, profile, names, format)
  local entries, active, rules, status = catalog.load(project, profile), {}, {}, 0
  for _, rule in ipairs(require("rules.load").combine(catalog.listed(entries)).loaded) do
    active[rule.name] = true
  end
  local active_count = 0
  for _, entry in ipairs(catalog.select(entries, names)) do
    local rule = describe(entry, active[entry.name] or entry.listed and not entry.rule)
    active_count = active_count + (rule.active and 1 or 0)
    table.insert(rules, rule.active and active_count or #rules + 1, rule)
    if entry.error then
      print.error(entry.error)
      status = 2
    end
  end
  if format == "json" then
    print.json({ profile = profile.name, rules = rules })
    return status
  end
  for index, rule in ipairs(rules) do
    if index == 1 or rule.active ~= rules[index - 1].active then
      print.line("%s the profile %s:", rule.active and "In" or "Not in", profile.name)
    end
    print_rule(rule, #names > 0)
  end
  return status
end

return listing
