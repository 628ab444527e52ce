-- Turns a valid binding, as a rule gives it, into what the core takes.

local binding = {}

---@class RuleBinding: CompiledBinding
---@field rule string
---@field describe (fun(a: string, b: string): string[]?)? says in words how two values, as written, differ
---@field scrub (fun(value: string): string?)? gives the value without the machine's paths

---@param field FieldPath
---@return string[]
function binding.path_of(field)
  if type(field) == "table" then
    return field
  end
  local path = {}
  for key in field:gmatch("[^.]+") do
    path[#path + 1] = key
  end
  return path
end

---They must all hold. Short paths come first, since a long one has its attribute parsed.
---@param where table
---@return CompiledCondition[]
local function conditions_of(where)
  local conditions = {}
  for field, wanted in next, where do
    local values = {}
    for index, value in ipairs(type(wanted) == "table" and wanted or { wanted }) do
      values[index] = tostring(value)
    end
    conditions[#conditions + 1] = { path = binding.path_of(field), values = values }
  end
  table.sort(conditions, function(a, b)
    return #a.path < #b.path or #a.path == #b.path and table.concat(a.path, "\n") < table.concat(b.path, "\n")
  end)
  return conditions
end

---A pattern's one capture is the result, as a function's would be. Several are joined. With none, it is the match.
---@param script Pattern|function|nil
---@return function?
function binding.function_of(script)
  if type(script) ~= "userdata" then
    return script
  end
  local capturing = require("lpeg").C(script)
  return function(value)
    local captures = table.pack(capturing:match(value))
    if captures.n <= 2 then
      return captures[captures.n]
    end
    for index = 2, captures.n do
      if type(captures[index]) ~= "string" then
        error(("the pattern's capture %d is a %s, not text"):format(index - 1, type(captures[index])), 0)
      end
    end
    return table.concat(captures, "", 2)
  end
end

---@param given Binding
---@param rule string
---@param origin string
---@return RuleBinding
function binding.compile(given, rule, origin)
  return {
    rule = rule,
    origin = origin,
    path = given.field and binding.path_of(given.field),
    where = given.where and conditions_of(given.where),
    drop = given.drop,
    rewrite = binding.function_of(given.rewrite),
    renumber = given.renumber,
    known = given.known,
    instruction = given.instruction,
    unseen = given.unseen,
    describe = given.describe,
    scrub = given.scrub,
  }
end

return binding
