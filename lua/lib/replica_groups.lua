-- One spelling for the lists, iotas and meshes that `replica_groups=` may hold.

local devices = require("lib.devices")

local replica_groups = {}

---@param shape integer[] how many groups, and their size
---@param order Devices?
---@return string?
local function format(shape, order)
  if not order or #shape ~= 2 or devices.product(shape) ~= order.count then
    return nil
  elseif order.axes then
    return ("[%d,%d]%s"):format(shape[1], shape[2], devices.format(order))
  end
  local groups = {}
  for group = 1, shape[1] do
    groups[group] = table.concat(order.ids, ",", (group - 1) * shape[2] + 1, group * shape[2])
  end
  return "{{" .. table.concat(groups, "},{") .. "}}"
end

---@param groups integer[][]
---@return string? text nil for what only a list can say: no groups, or groups of several sizes
local function from_lists(groups)
  local ids = {}
  for _, group in ipairs(groups) do
    if #group ~= #groups[1] then
      return nil
    end
    table.move(group, 1, #group, #ids + 1, ids)
  end
  return #ids > 0 and format({ #groups, #groups[1] }, devices.list(ids)) or nil
end

---@param subject Mesh
---@param references AxisReference[]
---@return string?
local function from_mesh(subject, references)
  local order, shape = require("lib.mesh").arrange(subject, { references }, "first")
  return format(shape, order)
end

---@param device integer
---@return string?
local function from_device(device)
  return from_lists({ { device } })
end

---@return fun(text: string): string?
local function build_grammar()
  local patterns, spelled = require("lib.patterns"), require("lib.device_patterns")
  local spellings = patterns.list(patterns.list(patterns.integer, "{", "}"), "{", "}") / from_lists
    + spelled.sizes * patterns.token("<=") * spelled.iota / format
    + spelled.mesh * spelled.axes / from_mesh
    + spelled.maximal_mesh * patterns.token("{", "}") / from_device
  local whole = patterns.space * spellings * -1
  return function(text)
    return whole:match(patterns.without_comments(text))
  end
end

---@generic T
---@param text string?
---@param separator string
---@param read fun(item: string): T?
---@return T[]? items nil unless each can be read
local function split(text, separator, read)
  local items = {}
  for item in (text and text .. separator or ""):gmatch("(.-)" .. separator) do
    local value = read(item)
    if not value then
      return nil
    end
    items[#items + 1] = value
  end
  return text and items
end

---@param text string such as `'x'=4`
---@return {name: string, size: integer}?
local function usual_axis(text)
  local name, digits = text:match("^'([%w_]+)'=(%d+)$")
  local size = devices.numbers(digits)
  return size and { name = name, size = size[1] }
end

---@param text string such as `'x'`
---@return AxisReference?
local function usual_reference(text)
  local name = text:match("^'([%w_]+)'$")
  return name and { name = name }
end

---What XLA usually prints. Building the grammar for the rest takes as long as a small diff.
---@param text string
---@return string?
local function from_usual_spelling(text)
  local groups = split(text:match("^{{(.*)}}$"), "},{", devices.numbers)
  if groups then
    return from_lists(groups)
  end
  local axes, references = text:match("^mesh%[([^]]*)%] {(.*)}$")
  if axes then
    axes, references = split(axes, ",", usual_axis), split(references, ",", usual_reference)
    return axes and references and from_mesh({ axes = axes }, references)
  end
  local shape, iota = text:match("^%[([%d,]+)%]<=(.*)")
  shape = devices.numbers(shape)
  return shape and format(shape, devices.usual_iota(iota))
end

local by_grammar

---The shortest iota, or else the lists. The order of groups, and within them, is kept.
---@param text string
---@return string? canonical nil when the text should be compared as it is
function replica_groups.canonical(text)
  local usual = from_usual_spelling(text)
  if usual or text == "{}" then
    return usual
  end
  by_grammar = by_grammar or build_grammar()
  return by_grammar(text)
end

return replica_groups
