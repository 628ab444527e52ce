-- Pairs the functions of two kernel bodies. A body may hold several kernels, and their index maps and callees.

local functions = {}

---@class KernelFunction
---@field name string
---@field is_kernel boolean? it has a body, and nothing refers to it

---@class FunctionBody
---@field holder KernelFunction? nil for what lies outside all functions
---@field operations KernelOperation[]

---@class FunctionPair
---@field old FunctionBody? nil when the function is added
---@field new FunctionBody? nil when it is removed

---@param listing KernelListing
---@return FunctionBody outside
---@return FunctionBody[] inside
local function split(listing)
  local outside, inside, body_of = { operations = {} }, {}, {}
  for _, operation in ipairs(listing.operations) do
    local holder = operation.holder
    if holder and not body_of[holder] then
      body_of[holder] = { holder = holder, operations = {} }
      inside[#inside + 1] = body_of[holder]
    end
    table.insert((holder and body_of[holder] or outside).operations, operation)
  end
  return outside, inside
end

---Gives each pair that lacks an old body the first free one with the same key.
---@param matches FunctionPair[]
---@param olds FunctionBody[]
---@param taken table<FunctionBody, boolean>
---@param key_of fun(holder: KernelFunction): any
local function match_by(matches, olds, taken, key_of)
  local free = {}
  for index = #olds, 1, -1 do
    local key = key_of(olds[index].holder)
    free[key] = free[key] or {}
    if not taken[olds[index]] then
      table.insert(free[key], olds[index])
    end
  end
  for _, pair in ipairs(matches) do
    pair.old = pair.old or table.remove(free[key_of(pair.new.holder)] or {})
    if pair.old then
      taken[pair.old] = true
    end
  end
end

---By name, and then in order, because a kernel's name does not count.
---@param a KernelListing
---@param b KernelListing
---@return FunctionPair[]
function functions.pair(a, b)
  local old_outside, olds = split(a)
  local new_outside, news = split(b)
  local matches, taken = {}, {}
  for index, new in ipairs(news) do
    matches[index] = { new = new }
  end
  match_by(matches, olds, taken, function(holder)
    return holder.name
  end)
  match_by(matches, olds, taken, function(holder)
    return holder.is_kernel == true
  end)
  for _, old in ipairs(olds) do
    matches[#matches + 1] = not taken[old] and { old = old } or nil
  end
  matches[#matches + 1] = { old = old_outside, new = new_outside }
  return matches
end

return functions
