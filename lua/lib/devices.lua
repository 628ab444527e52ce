-- Ordered lists of device ids. An order that an iota can spell is kept as its axes, in the one shortest way, so
-- that equal orders print alike and large ones are seldom expanded.

local devices = {}

local LIMIT = 1 << 20

---@class DeviceAxis
---@field size integer
---@field stride integer

---@class Devices
---@field count integer
---@field axes DeviceAxis[]? major first; id k is the sum of k's digits times their strides
---@field ids integer[]? when no iota spells them

---@param sizes integer[]
---@return integer
function devices.product(sizes)
  local product = 1
  for _, size in ipairs(sizes) do
    if size > LIMIT or product * size > LIMIT then
      error(("more than %d devices are not supported"):format(LIMIT), 0)
    end
    product = product * size
  end
  return product
end

---@param text string? such as `2,4`
---@return integer[]? list nil unless it is spelt just so
function devices.numbers(text)
  local list = {}
  for digits in (text or ""):gmatch("%d+") do
    list[#list + 1] = math.tointeger(tonumber(digits))
  end
  return table.concat(list, ",") == text and list or nil
end

---@param axes DeviceAxis[] gains a minor axis, or its last one grows
---@param size integer
---@param stride integer
local function append_axis(axes, size, stride)
  local major = axes[#axes]
  if size > 1 and major and major.stride == size * stride then
    major.size, major.stride = major.size * size, stride
  elseif size > 1 then
    axes[#axes + 1] = { size = size, stride = stride }
  end
end

---0, 1, ... laid out in shape `sizes` and transposed.
---@param sizes integer[]
---@param permutation integer[]? counts from 0, as in `T(1,0)`
---@return Devices? devices nil when the two do not fit
function devices.iota(sizes, permutation)
  local count = devices.product(sizes)
  if count == 0 or permutation and #permutation ~= #sizes then
    return nil
  end
  local strides, rest, axes = {}, count, {}
  for axis, size in ipairs(sizes) do
    rest = rest // size
    strides[axis] = rest
  end
  for position = 1, #sizes do
    local axis = permutation and permutation[position] + 1 or position
    if not strides[axis] then
      return nil
    end
    append_axis(axes, sizes[axis], strides[axis])
    strides[axis] = nil
  end
  return { count = count, axes = axes }
end

---@param text string `[2,4]` or `[2,4]T(1,0)`
---@return Devices? devices nil unless it is spelt just so, and makes sense
function devices.usual_iota(text)
  local sizes, rest = text:match("^%[([%d,]+)%](.*)")
  local permutation = devices.numbers(sizes and rest:match("^T%(([%d,]+)%)$"))
  sizes = devices.numbers(sizes)
  return sizes and (permutation or rest == "") and devices.iota(sizes, permutation) or nil
end

---@param order Devices
---@return integer[]
local function expand(order)
  if order.ids then
    return order.ids
  end
  local ids, filled = { 0 }, 1
  for position = #order.axes, 1, -1 do
    local size, stride = order.axes[position].size, order.axes[position].stride
    for index = filled + 1, filled * size do
      ids[index] = ids[index - filled] + stride
    end
    filled = filled * size
  end
  return ids
end

---The reshape and the transposition that spell these axes.
---@param axes DeviceAxis[]
---@return integer[] sizes
---@return integer[] permutation
local function spelling(axes)
  local sizes, permutation = {}, {}
  for position, axis in ipairs(axes) do
    local rank = 0
    for other, rival in ipairs(axes) do
      rank = rank + ((rival.stride > axis.stride or rival.stride == axis.stride and other < position) and 1 or 0)
    end
    sizes[rank + 1], permutation[position] = axis.size, rank
  end
  return sizes, permutation
end

---The only axes that could give these ids: each runs for as long as its steps are equal.
---@param ids integer[]
---@return DeviceAxis[]?
local function guess_axes(ids)
  local axes, period = {}, 1
  while period < #ids do
    local size, stride = 2, ids[period + 1]
    while ids[size * period + 1] == size * stride do
      size = size + 1
    end
    table.insert(axes, 1, { size = size, stride = stride })
    period = period * size
  end
  return period == #ids and axes or nil
end

---@param ids integer[]
---@return Devices
function devices.list(ids)
  local axes = guess_axes(ids)
  local iota = axes and devices.iota(spelling(axes))
  if iota then
    for index, id in ipairs(expand(iota)) do
      iota = ids[index] == id and iota or nil
    end
  end
  return iota or { count = #ids, ids = ids }
end

---Deals the axes out to the dimensions of a shape, and cuts those that lie across two.
---@param axes DeviceAxis[]?
---@param sizes integer[]
---@return DeviceAxis[][]? dimensions nil when an axis does not divide there
local function split_axes(axes, sizes)
  if not axes then
    return nil
  end
  local dimensions, position, left = {}, 0, 1
  for dimension, size in ipairs(sizes) do
    dimensions[dimension] = {}
    while size > 1 do
      if left == 1 then
        position = position + 1
        left = axes[position].size
      end
      local taken = math.min(size, left)
      if math.max(size, left) % taken ~= 0 then
        return nil
      end
      size, left = size // taken, left // taken
      table.insert(dimensions[dimension], { size = taken, stride = axes[position].stride * left })
    end
  end
  return dimensions
end

---@param count integer
---@param dimensions DeviceAxis[][]
---@param permutation integer[] counts from 0
---@return Devices
local function join_axes(count, dimensions, permutation)
  local axes = {}
  for _, dimension in ipairs(permutation) do
    for _, axis in ipairs(dimensions[dimension + 1]) do
      append_axis(axes, axis.size, axis.stride)
    end
  end
  return { count = count, axes = axes }
end

---Reads the order in shape `sizes`, and transposes it.
---@param order Devices
---@param sizes integer[]
---@param permutation integer[] counts from 0
---@return Devices? devices nil when they do not fit
function devices.transpose(order, sizes, permutation)
  local positions = devices.iota(sizes, permutation)
  if not positions or positions.count ~= order.count then
    return nil
  elseif #positions.axes <= 1 then
    return order
  end
  local dimensions = split_axes(order.axes, sizes)
  if dimensions then
    return join_axes(order.count, dimensions, permutation)
  end
  local ids, moved = expand(order), expand(positions)
  for index, position in ipairs(moved) do
    moved[index] = ids[position + 1]
  end
  return devices.list(moved)
end

---Sorts each run of `size` ids.
---@param order Devices
---@param size integer divides the count
---@return Devices
function devices.sort_runs(order, size)
  local dimensions = split_axes(order.axes, { order.count // size, size })
  if dimensions then
    table.sort(dimensions[2], function(a, b)
      return a.stride > b.stride
    end)
    return join_axes(order.count, dimensions, { 0, 1 })
  end
  local ids, sorted = expand(order), {}
  for first = 1, #ids, size do
    local run = table.move(ids, first, first + size - 1, 1, {})
    table.sort(run)
    table.move(run, 1, size, first, sorted)
  end
  return devices.list(sorted)
end

---`<=[2,4]T(1,0)` or `3,1,2,0`.
---@param order Devices
---@return string
function devices.format(order)
  if order.ids then
    return table.concat(order.ids, ",")
  elseif #order.axes <= 1 then
    return ("<=[%d]"):format(order.count)
  end
  local sizes, permutation = spelling(order.axes)
  return ("<=[%s]T(%s)"):format(table.concat(sizes, ","), table.concat(permutation, ","))
end

return devices
