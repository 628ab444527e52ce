-- `hlorules rules`: the tools of a rule's author.

local print = require("report.print")
local trouble = require("trouble")

---@type table<string, fun(invocation: Invocation, profile: Profile, operands: string[]): integer>
local actions = {}

---@param invocation Invocation
---@param profile Profile
---@param names string[]
---@return integer status
function actions.list(invocation, profile, names)
  return require("rules.listing").print(invocation.project, profile, names, invocation.options.format)
end

---@param invocation Invocation
---@param profile Profile
---@param names string[]
---@return integer status
function actions.test(invocation, profile, names)
  return require("rules.testing").print(invocation.project, profile, names, invocation.options.format)
end

---@param invocation Invocation
---@param profile Profile
---@param dumps string[]
---@return integer status
function actions.suggest(invocation, profile, dumps)
  if #dumps ~= 2 then
    trouble.raise("hlorules rules suggest: expected two dumps of one program")
  end
  local suggestion = require("rules.suggest").draft(invocation.project, profile, dumps[1], dumps[2])
  if invocation.options.format == "json" then
    print.json(suggestion)
  else
    print.raw(suggestion.rule or "")
    io.stderr:write(require("report.escape").terminal(suggestion.message), "\n")
  end
  return suggestion.refused and 1 or 0
end

---@param invocation Invocation
---@return integer status
local function run(invocation)
  local name = invocation.operands[1]
  if not actions[name] then
    local hint = trouble.nearest(name, require("rules.globals").sorted_keys(actions))
    trouble.raise("hlorules rules: unknown action '%s'%s", name, hint)
  end
  local profile = require("config.profile").load(invocation.project, invocation.options.profile)
  return actions[name](invocation, profile, { table.unpack(invocation.operands, 2) })
end

---@type Command
return {
  about = "show rules, run their examples, or draft one from two dumps",
  usage = "list [RULE...] | test [RULE...] | suggest A B",
  operands = { min = 1 },
  options = { print.format_option },
  examples = {
    "hlorules rules list",
    "hlorules rules test --profile nightly",
    "hlorules rules suggest monday.hlo tuesday.hlo > rules/build-id.lua",
  },
  run = run,
}
