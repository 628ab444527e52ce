-- Lua specs and hooks: scripts that return `function(module, expect)`, and run in the sandbox.

local api = require("query.api")
local as_yaml = require("query.as_yaml")
local hlo = require("native.hlo")
local result = require("expect.result")
local sandbox = require("rules.sandbox")
local trouble = require("trouble")
local words = require("report.words")

local script = {}

local COMPARABLE = { string = true, number = true, boolean = true }

---@param session Session
---@param instructions any
local function require_instructions(session, instructions)
  local is_list = type(instructions) == "table" and getmetatable(instructions) == nil
  local count = 0
  for _, item in pairs(is_list and instructions or {}) do
    is_list, count = is_list and api.Instruction.open(item) ~= nil, count + 1
  end
  if not is_list or count ~= #instructions then
    session:refuse("expect.none takes a name and a list of instructions")
  end
end

---Text is in quotes, so that "3" can be told from 3.
---@param value string|number|boolean|nil
---@return string
local function literal(value)
  return type(value) == "number" and words.exact(value) or ("%q"):format(value)
end

---The `expect` of one run. Arguments are checked, since in Lua nearly anything is true.
---@param session Session
---@param results AssertionResult[]
---@return Expect
local function new_expect(session, results)
  local expect = {}

  ---@param name any
  ---@param outcome AssertionResult
  local function record(name, outcome)
    if type(name) ~= "string" then
      session:refuse("an expectation's first argument is its name")
    end
    local place = session:place()
    outcome.name, outcome.origin = name, ("%s:%d"):format(place.file, place.line)
    results[#results + 1] = outcome
  end

  function expect.that(name, holds, message)
    if type(holds) ~= "boolean" then
      session:refuse("expect.that takes a name and true or false, not %s", type(holds))
    end
    record(name, result.new(holds, message ~= nil and tostring(message) or nil))
  end

  function expect.equal(name, found, wanted)
    if not COMPARABLE[type(wanted)] or not (found == nil or COMPARABLE[type(found)]) then
      session:refuse("expect.equal takes a name and two strings, numbers or booleans")
    end
    record(name, result.new(found == wanted, ("found %s, wanted %s"):format(literal(found), literal(wanted))))
  end

  function expect.none(name, instructions)
    require_instructions(session, instructions)
    record(name, result.new(#instructions == 0, "found " .. #instructions, instructions))
  end

  ---@param _ Expect
  ---@param given table
  ---@param extra any
  local function run_assertion(_, given, extra)
    if type(extra) == "table" then
      session:refuse("expect takes one assertion; call it once for each")
    end
    local assertion = require("expect.assertion").check_inline(session.subject.project, as_yaml(given, session:place()))
    record(assertion.name, assertion.run(api.module(session), session)[1])
  end

  return setmetatable(expect, { __call = run_assertion, __metatable = false })
end

---@param project Project
---@param file ProjectFile
---@return Spec
local function load_spec(project, file)
  local spec = sandbox.run(project, file)
  if type(spec) ~= "function" then
    trouble.raise("%s:1:1: the script must return function(module, expect), not %s", file.path, type(spec))
  end
  return spec
end

---@param project Project
---@param file ProjectFile
---@param role "spec"|"hook" a hook may have nothing to say of a module
---@return PreparedAssertion
function script.prepare(project, file, role)
  load_spec(project, file)
  return {
    name = file.path,
    run = function(module, session)
      local results = {}
      session.script = file.path
      -- Loaded anew, so that nothing is left over from another module.
      local returned = hlo.guarded(file.path, load_spec(project, file), module, new_expect(session, results))
      session.script = nil
      if returned ~= nil then
        trouble.raise("%s:1:1: the function's result is ignored; state what must hold with `expect`", file.path)
      elseif #results == 0 and role == "spec" then
        trouble.raise("%s:1:1: the script expects nothing, so it cannot fail; call `expect`", file.path)
      end
      return results
    end,
  }
end

return script
