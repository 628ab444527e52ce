-- `hlorules list`: the project's cases.

local print = require("report.print")
local selection = require("cases.selection")

---@param entries table[]
local function write_text(entries)
  for _, entry in ipairs(entries) do
    local tags = #entry.tags > 0 and ("  [%s]"):format(table.concat(entry.tags, ", ")) or ""
    local skipped = entry.skipped and ("  (skipped: %s)"):format(entry.skipped) or ""
    print.line("%s%s%s", entry.name, tags, skipped)
  end
end

---@param invocation Invocation
---@return integer
local function run(invocation)
  local profile = require("config.profile").load(invocation.project, invocation.options.profile)
  -- Listing is the quick way to try a configuration, so unknown rules and hooks count here too.
  require("rules.load").compile(invocation.project, profile.rules)
  require("cases.plan").hooks(invocation.project, profile)
  local chosen, entries = selection.make(invocation, profile), {}
  for index, case in ipairs(chosen.cases) do
    entries[index] = {
      name = case.name,
      file = case.file,
      tags = case.tags,
      modules = case.modules,
      run = case.run,
      skipped = chosen.skipped[case],
    }
  end
  if invocation.options.format == "json" then
    print.json({ profile = profile.name, cases = entries })
  else
    write_text(entries)
  end
  return 0
end

---@type Command
return {
  about = "list the project's cases",
  usage = "[CASE...]",
  operands = { min = 0 },
  options = { print.format_option, table.unpack(selection.options) },
  examples = { "hlorules list", "hlorules list --shard 2/4", "hlorules list --format json 'llama*'" },
  run = run,
}
