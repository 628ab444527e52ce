-- One module while it is being queried.

local as_yaml = require("query.as_yaml")
local graph = require("native.graph")
local names = require("query.names")
local selector = require("query.selector")
local trouble = require("trouble")

---@class Session
---@field subject Subject
---@field module Module
---@field graph Graph
---@field head {name: string, scheduled: boolean, entry: integer, computations: integer}
---@field handles table<HandleClass, table<integer, table>>
---@field known table<any, any> what `once` has worked out
---@field settled table<string, true> the claims of the doubts that the module has answered
---@field others table<string, Session>
---@field script string? the file of the script that is running
---@field parent Session? the one that opened it as its `other`
---@field closed boolean?
local Session = {}
Session.__index = Session

---@param subject Subject
---@return Session
function Session.open(subject)
  local module = subject.module or require("native.hlo").load(subject.source)
  local session = { subject = subject, module = module, handles = {}, known = {}, settled = {}, others = {} }
  session.graph, session.head = graph.open(module)
  return setmetatable(session, Session)
end

function Session:__close()
  self.closed = true
  graph.close(self.graph)
  for _, other in pairs(self.others) do
    other:__close()
  end
end

---@generic T
---@param work fun(session: Session): T
---@return T
function Session:once(work)
  self.known[work] = self.known[work] or work(self)
  return self.known[work]
end

---The line that the running script has reached.
---@return {file: string, line: integer}
function Session:place()
  if self.parent then
    return self.parent:place()
  end
  for level = 2, self.script and 200 or 0 do
    local frame = debug.getinfo(level, "Sl")
    if frame and frame.source == "@" .. self.script then
      return { file = self.script, line = frame.currentline }
    end
  end
  return { file = self.script or "hlorules", line = 1 }
end

---Raises a Trouble at the running script's line.
---@param format string
---@param ... any
function Session:refuse(format, ...)
  local place = self:place()
  trouble.raise("%s:%d:1: %s", place.file, place.line, format:format(...))
end

---@param given Selector|CheckedSelector|string
---@return CheckedSelector
function Session:selector(given)
  local checked = selector.is_checked(given) and given or selector.check(as_yaml(given, self:place()))
  names.settle(checked.doubts, self)
  return checked
end

---@param name string
---@return Session
function Session:other(name)
  if not self.others[name] then
    local subject = self.subject
    local source = type(name) == "string" and subject.other and subject.other(name)
    if not source then
      self:refuse("there is no other module '%s' to compare with", tostring(name))
    end
    local changes = { source = source, stage = name, module = false }
    self.others[name] = Session.open(require("config.values").overlay(subject, changes))
    self.others[name].parent = self
  end
  return self.others[name]
end

return Session
