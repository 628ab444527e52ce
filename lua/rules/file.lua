-- Finds a rule's file and runs it.

local binding = require("rules.binding")
local globals = require("rules.globals")
local sandbox = require("rules.sandbox")
local trouble = require("trouble")

local rule_file = {}

---@class LoadedRule: ActiveRule
---@field about string
---@field file ProjectFile
---@field options table<string, any> the values in force
---@field examples table|function|nil not checked yet

---@param request RuleRequest
---@param format string
---@param ... any
local function refuse(request, format, ...)
  trouble.raise("%s%s", request.origin and request.origin .. ": " or "", format:format(...))
end

---@param project Project
---@param request RuleRequest
---@return ProjectFile
local function find_file(project, request)
  local name = request.name
  local stays_inside = not ("/" .. name):find("/[./]")
  local file = stays_inside and project:read("rules/" .. name .. ".lua")
  if not file then
    refuse(request, "unknown rule '%s'%s", name, trouble.nearest(name, require("rules.catalog").names(project)))
  end
  return file
end

---A misspelt name would leave on the looser rule that this one is meant to replace.
---@param project Project
---@param name string
---@param rule Rule
---@param file ProjectFile
local function check_replaced(project, name, rule, file)
  for _, other in ipairs(rule.replaces or {}) do
    local origin = ("%s:%d"):format(file.path, require("rules.outline").line(file.content, "replaces"))
    local request = { name = other, origin = origin }
    if other == name then
      refuse(request, "a rule cannot replace itself")
    end
    find_file(project, request)
  end
end

---The `hlo` of a rule's own file.
---@param project Project
---@param request RuleRequest
---@param options table<string, any> gains those that the rule declares
---@param lazy_lines table<function, integer> gains the line of each lazy function
---@return table
local function rule_api(project, request, options, lazy_lines)
  ---@param defaults table<string, any>
  ---@return table<string, any>
  local function declare_options(defaults)
    if type(defaults) ~= "table" then
      error("hlo.options takes a table of the options' defaults", 2)
    end
    for key, default in pairs(defaults) do
      local given = request.options and request.options[key]
      options[key] = default
      if type(given) == type(default) then
        options[key] = given
      end
    end
    return options
  end
  ---@param library string
  ---@param name string
  ---@return function
  local function make_lazy(library, name)
    ---@param ... any
    ---@return any ...
    local function lazy(...)
      -- Under pcall, an error names no line of this file.
      local loaded, found = pcall(sandbox.require, project, library)
      if not loaded then
        error(found, 0)
      elseif type(found) ~= "table" or not found[name] then
        error(("'%s' has no function '%s'"):format(library, name), 0)
      end
      return found[name](...)
    end
    lazy_lines[lazy] = debug.getinfo(2, "l").currentline
    return lazy
  end
  return globals.hlo({ options = declare_options, lazy = make_lazy })
end

---Where a binding's script is. Only scripts can fail, and only for a pattern does the source have to be searched.
---@param rule Rule
---@param index integer
---@param file ProjectFile
---@param lazy_lines table<function, integer>
---@return string
local function origin_of(rule, index, file, lazy_lines)
  local given = rule[index]
  local script = given.rewrite or given.instruction or given.describe or given.scrub
  if not script then
    return file.path
  end
  local info = type(script) == "function" and debug.getinfo(script, "S")
  local line = lazy_lines[script]
    or info and info.source:sub(2) == file.path and info.linedefined
    or not file.stock and require("rules.outline").line(file.content, nil, index, #rule)
  return line and file.path .. ":" .. line or file.path
end

---@param project Project
---@param request RuleRequest
---@param file ProjectFile
---@return LoadedRule
function rule_file.load(project, request, file)
  local options, lazy_lines, bindings = {}, {}, {}
  local given = sandbox.run(project, file, { hlo = rule_api(project, request, options, lazy_lines) })
  local problem = request.options and require("rules.validate").options(request, options)
  if problem then
    refuse(request, "%s", problem)
  elseif not file.stock then
    require("rules.validate").rule(given, file)
    check_replaced(project, request.name, given, file)
  end
  for index = 1, #given do
    bindings[index] = binding.compile(given[index], request.name, origin_of(given, index, file, lazy_lines))
  end
  return {
    name = request.name,
    about = given.about,
    file = file,
    bindings = bindings,
    replaces = given.replaces or {},
    options = options,
    examples = given.examples,
  }
end

---What an embedded rule's file returns, with its default options.
---@param project Project
---@param name string
---@return Rule
function rule_file.run_stock(project, name)
  local request = { name = name }
  return sandbox.run(project, find_file(project, request), { hlo = rule_api(project, request, {}, {}) })
end

---@param project Project
---@param request RuleRequest
---@return LoadedRule
function rule_file.find_and_load(project, request)
  return rule_file.load(project, request, find_file(project, request))
end

return rule_file
