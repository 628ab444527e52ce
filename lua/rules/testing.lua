-- `hlorules rules test`.

local catalog = require("rules.catalog")
local examples = require("rules.examples")
local print = require("report.print")
local trouble = require("trouble")

local testing = {}

local EXIT_STATUS = { passed = 0, failed = 1, error = 2 }

---@class TestedRule: ExampleResults
---@field name string
---@field status "passed"|"failed"|"error"
---@field file string?
---@field error string?

---@param entry CatalogEntry
---@param in_profile LoadedRule[]
---@return TestedRule
local function test(entry, in_profile)
  local ok, result = false, entry.error
  if entry.rule then
    ok, result = trouble.try(examples.run, entry.rule, in_profile)
  end
  local tested = ok and result or { pairs = 0, failures = {}, error = result }
  tested.name, tested.file = entry.name, entry.rule and entry.rule.file.path
  tested.status = not ok and "error" or #tested.failures > 0 and "failed" or "passed"
  return tested
end

---@param rule TestedRule
local function print_rule(rule)
  local count = rule.error and "" or rule.pairs == 0 and " (no examples)" or (" (pairs: %d)"):format(rule.pairs)
  print.line("%-7s%s%s", rule.status == "passed" and "ok" or rule.status:upper(), rule.name, count)
  for _, failure in ipairs(rule.failures) do
    print.line("       %s: %s", rule.file, failure)
  end
end

---@param project Project
---@param profile Profile
---@param names string[] none for every rule, in the profile or not
---@param format "text"|"json"
---@return integer status
function testing.print(project, profile, names, format)
  local entries = catalog.load(project, profile)
  local in_profile, rules, worst, passed = catalog.listed(entries), {}, "passed", 0
  for index, entry in ipairs(catalog.select(entries, names)) do
    local rule = test(entry, in_profile)
    rules[index], passed = rule, passed + (rule.status == "passed" and 1 or 0)
    worst = EXIT_STATUS[rule.status] > EXIT_STATUS[worst] and rule.status or worst
    if format == "text" then
      print_rule(rule)
    end
    if rule.error then
      print.error(rule.error)
    end
  end
  if format == "json" then
    print.json({ profile = profile.name, status = worst, rules = rules })
  else
    print.line("%d of %d rules passed", passed, #rules)
  end
  return EXIT_STATUS[worst]
end

return testing
