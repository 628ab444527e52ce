-- Pairs the functions of two kernel bodies. A body may hold several kernels, and their index maps and callees.

local pair_by = require("lib.pair_by")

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

---By name, and then in order, because a kernel's name does not count.
---@param a KernelListing
---@param b KernelListing
---@return FunctionPair[]
function functions.pair(a, b)
  local old_outside, olds = split(a)
  local new_outside, news = split(b)
  local matches, partners = {}, {}
  pair_by(news, olds, function(body)
    return body.holder.name
  end, partners)
  pair_by(news, olds, function(body)
    return body.holder.is_kernel and "kernel" or "other"
  end, partners)
  for index, new in ipairs(news) do
    matches[index] = { old = partners[new], new = new }
  end
  for _, old in ipairs(olds) do
    matches[#matches + 1] = not partners[old] and { old = old } or nil
  end
  matches[#matches + 1] = { old = old_outside, new = new_outside }
  return matches
end

return functions
