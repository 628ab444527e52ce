-- `check: NAME`, one of lua/query/checks/.

local amount = require("query.amount")
local names = require("query.names")
local result = require("expect.result")
local schema = require("config.schema")
local selector = require("query.selector")
local words = require("report.words")
local yaml = require("config.yaml")

---@class CheckTools
---@field is_excused fun(instruction: QueryInstruction): boolean
---@field min_bytes number
---@field before fun(why: string?): QueryModule? before optimisation; with a reason to need it, its lack is a Trouble
---@field refuse fun(why: string)
---@field require fun(name: string): table as scripts have it

---`find` may give an instruction twice. Its second result says why there was nothing to look for.
---@class ReadyCheck
---@field stage string where it runs by default
---@field needs_its_stage boolean? at another it would mislead, so it runs there only when asked to
---@field offence string what follows "3 instructions"
---@field min_bytes number? the default
---@field bytes (fun(instruction: QueryInstruction): number)? what `min_bytes` bounds, if not the size of the result
---@field find fun(module: QueryModule, tools: CheckTools): QueryInstruction[], string?

local NAMES = {}
for index, path in ipairs(require("native.host").list_embedded("lua/query/checks/")) do
  NAMES[index] = path:match("([^/]+)%.lua$")
end

---@param instruction QueryInstruction
---@return number
local function result_bytes(instruction)
  return instruction.shape.bytes
end

---@param node YamlNode
---@return CheckedSelector
local function check_exception(node)
  return selector.check(selector.not_empty(node), true)
end

---@param module QueryModule
---@param exceptions CheckedSelector[]
---@return fun(instruction: QueryInstruction): boolean
local function excuses(module, exceptions)
  for _, exception in ipairs(exceptions) do
    -- A misspelt name is an error even when there is nothing to excuse.
    module:find(exception, 0)
  end
  return function(instruction)
    for _, exception in ipairs(exceptions) do
      if instruction:matches(exception) then
        return true
      end
    end
    return false
  end
end

---@param session Session
---@param node YamlNode the assertion
---@param is_excused fun(instruction: QueryInstruction): boolean
---@param min_bytes number
---@return CheckTools
local function tools_of(session, node, is_excused, min_bytes)
  local subject = session.subject
  return {
    is_excused = is_excused,
    min_bytes = min_bytes,
    require = function(name)
      return require("native.hlo").guarded(name, require("rules.sandbox").require, subject.project, name)
    end,
    refuse = function(why)
      yaml.refuse(node, "%s", why)
    end,
    before = function(why)
      if subject.other and subject.other("before") then
        return require("query.api").module(session):other("before")
      end
      return why and yaml.refuse(node, "%s; give the dump before optimisation too: --with before=FILE", why)
    end,
  }
end

---@type AssertionKind
return {
  keys = { with = schema.record({ min_bytes = amount, unless = schema.one_or_more(check_exception) }) },
  prepare = function(value, given, context)
    local name, options = names.among("check", NAMES)(value), given.with or {}
    ---@type ReadyCheck
    local check = require("query.checks." .. name)
    local min_bytes, bytes_of = options.min_bytes or check.min_bytes or 0, check.bytes or result_bytes

    return {
      name = given.with and name .. " " .. result.describe(context.node.values.with) or name,
      stage = check.stage,
      needs_its_stage = check.needs_its_stage,
      run = function(module, session)
        local is_excused, offenders, seen = excuses(module, options.unless or {}), {}, {}
        local found, remark = check.find(module, tools_of(session, context.node, is_excused, min_bytes))
        for _, instruction in ipairs(found) do
          if not seen[instruction] and bytes_of(instruction) >= min_bytes and not is_excused(instruction) then
            offenders[#offenders + 1] = instruction
          end
          seen[instruction] = true
        end
        local message = remark or ("found %s %s"):format(words.count(#offenders, "instruction"), check.offence)
        return { result.new(#offenders == 0, message, offenders) }
      end,
    }
  end,
}
