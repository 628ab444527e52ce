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

---Whole axes of a mesh that has its devices in order are a transposed iota.
---@param axes string such as `'x'=2,'y'=4`
---@param references string such as `'y'`
---@return string?
local function from_usual_mesh(axes, references)
  local place_of, count, size, is_named = {}, 0, 1, {}
  local sizes = split(axes, ",", function(axis)
    local name, digits = axis:match("^('[%w_]+')=(%d+)$")
    place_of[name or axis], count = count, count + 1
    return name and math.tointeger(tonumber(digits))
  end)
  local permutation = sizes and split(references, ",", function(name)
    return place_of[name]
  end)
  if not permutation then
    return nil
  end
  for _, place in ipairs(permutation) do
    size, is_named[place] = size * sizes[place + 1], true
  end
  for place = count - 1, 0, -1 do
    if not is_named[place] then
      table.insert(permutation, 1, place)
    end
  end
  local order = devices.iota(sizes, permutation)
  return order and format({ order.count // size, size }, order)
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
    return from_usual_mesh(axes, references)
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
