-- The handles of modules, computations and instructions. lua/types/query.lua describes each property.

local graph = require("native.graph")
local handle = require("query.handle")

local api = {}

local WHOLE_MODULE = -1

---@param instruction integer
---@return integer computation
local function home(instruction)
  return instruction >> 32
end

---@param session Session
---@param instruction integer?
---@param path string
---@return string|table|nil
local function field(session, instruction, path)
  if type(path) ~= "string" then
    session:refuse("a field's path is text, such as 'backend_config.known_trip_count.n'")
  end
  return graph.field(session.graph, instruction, path)
end

---@param session Session
---@param id integer
---@return integer?
local function parameter_number(session, id)
  return math.tointeger(tonumber(field(session, id, "parameter_number") or ""))
end

---@param session Session
---@return table<string|integer, true>
local function donated_paths(session)
  return graph.donations(session.graph)
end

---@param paths table<string|integer, true>
---@param path string|integer
---@param shape QueryShape
---@return boolean
local function covers(paths, path, shape)
  if paths[path] or not shape.parts then
    return paths[path] == true
  end
  for index, part in ipairs(shape.parts) do
    if not covers(paths, path .. "." .. index - 1, part) then
      return false
    end
  end
  return true
end

---A second selector would go unread, and what it names would pass unseen.
---@param session Session
---@param selector Selector|CheckedSelector|string
---@param extra any the argument after it
---@return CheckedSelector
local function only_selector(session, selector, extra)
  if type(extra) == "string" or type(extra) == "table" then
    session:refuse("a search takes one selector; for a choice, write { opcode = { 'dot', 'add' } }")
  end
  return session:selector(selector)
end

---@param session Session
---@param limit any
---@return integer? limit nil for none
local function check_limit(session, limit)
  if limit and not (type(limit) == "number" and limit >= 0 and limit == math.floor(limit)) then
    session:refuse("the limit of a search is a whole number that is not negative, not %s", tostring(limit))
  end
  return limit and math.tointeger(limit) or nil
end

---The search methods of a computation, and of the module, whose id is WHOLE_MODULE.
---@param methods table<string, Reader>
---@return table<string, Reader>
local function with_search(methods)
  function methods.find(session, id, selector, limit)
    local chosen = only_selector(session, selector, limit)
    local options = { computation = id, enough = check_limit(session, limit) }
    return api.Instruction.list(session, (graph.find(session.graph, chosen, options)))
  end
  function methods.count(session, id, selector, extra)
    local chosen = only_selector(session, selector, extra)
    return (select(2, graph.find(session.graph, chosen, { computation = id, listed = 0 })))
  end
  return methods
end

---@type table<string, Reader>
local instruction, computation = { parameter_number = parameter_number }, {}

for _, name in ipairs({ "name", "opcode", "shape", "text", "line", "op_name", "source", "target", "async" }) do
  instruction[name] = function(session, id)
    return graph.property(session.graph, id, name)
  end
end

for _, name in ipairs({ "operands", "inputs", "users", "callees" }) do
  instruction[name] = function(session, id)
    local class = name == "callees" and api.Computation or api.Instruction
    return class.list(session, graph.property(session.graph, id, name))
  end
end

for _, name in ipairs({ "name", "in_loop", "in_fusion" }) do
  computation[name] = function(session, id)
    return graph.computation(session.graph, id)[name]
  end
  instruction[name] = instruction[name] or function(session, id)
    return computation[name](session, home(id))
  end
end

---@type Reader
function instruction.computation(session, id)
  return api.Computation.of(session, home(id))
end

---@type Reader
function instruction.donated(session, id)
  local number = home(id) == session.head.entry and parameter_number(session, id)
  local paths = session:once(donated_paths)
  return number and (paths[number] or covers(paths, number, instruction.shape(session, id))) or false
end

api.Instruction = handle.class("instruction", instruction, {
  field = field,
  matches = function(session, id, selector, extra)
    return graph.matches(session.graph, only_selector(session, selector, extra), id)
  end,
})

---@type Reader
function computation.is_entry(session, id)
  return id == session.head.entry
end

---@type Reader
function computation.root(session, id)
  return api.Instruction.of(session, graph.computation(session.graph, id).root)
end

---@type Reader
function computation.instructions(session, id)
  return api.Instruction.list(session, (graph.find(session.graph, {}, { computation = id })))
end

---@type Reader
function computation.callers(session, id)
  return api.Instruction.list(session, graph.callers(session.graph, id))
end

---@type Reader
function computation.parameters(session, id)
  return api.Instruction.list(session, graph.parameters(session.graph, id))
end

api.Computation = handle.class("computation", computation, with_search({}))

---@type table<string, Reader>
local module, module_methods = {}, with_search({})

for name, holder in pairs({ name = "head", scheduled = "head", stage = "subject", case = "subject" }) do
  module[name] = function(session)
    return session[holder][name]
  end
end

---@type Reader
function module.entry(session)
  return api.Computation.of(session, session.head.entry)
end

---@type Reader
function module.computations(session)
  return module_methods.find_computations(session, WHOLE_MODULE, "*")
end

---@param session Session
---@return string json from which each reader gets a table of its own
local function measure(session)
  return require("native.json").encode(require("native.cost").measure(session.module))
end

---@type Reader
function module.cost(session)
  return require("native.json").decode(session:once(measure), "the cost")
end

---@type Reader
function module.signature(session)
  local parameters = graph.shapes(session.graph, graph.parameters(session.graph, session.head.entry))
  return { parameters = parameters, result = computation.root(session, session.head.entry).shape }
end

---@type Reader
function module_methods.field(session, _, path)
  return field(session, nil, path)
end

---@type Reader
function module_methods.find_computations(session, _, pattern)
  if type(pattern) ~= "string" then
    session:refuse("find_computations takes a glob on their names, such as 'while_body*'")
  end
  local glob, found = pattern:gsub("^%%", ""), {}
  for id = 0, session.head.computations - 1 do
    found[#found + 1] = graph.glob(glob, computation.name(session, id)) and id or nil
  end
  return api.Computation.list(session, found)
end

---@type Reader
function module_methods.other(session, _, name)
  return api.module(session:other(name))
end

---@type Reader
function module_methods.signature_differences(session, _, other)
  local other_session = api.Module.open(other) or session:refuse("signature_differences takes another module")
  return require("query.signature").differences(module.signature(session), module.signature(other_session))
end

api.Module = handle.class("module", module, module_methods)

---@param session Session
---@return QueryModule
function api.module(session)
  return api.Module.of(session, WHOLE_MODULE)
end

return api
