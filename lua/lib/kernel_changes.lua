-- Says in words how two kernels differ.

local attributes = require("lib.kernel_attributes")
local functions = require("lib.kernel_functions")
local operations = require("lib.kernel_operations")

local changes = {}

local MOST_LISTED, MOST_FUNCTIONS, MOST_ATTRIBUTES = 6, 3, 4
-- Thousands of operations can share one large attribute, and differ only in their types.
local MOST_OPENED = 50
local REORDERED = "the same operations%s, with other operands or in another order"

---@class KernelOperation
---@field name string
---@field content string its name, attributes and types, without its operands
---@field operands string? their numbers, as encoded
---@field holder KernelFunction? the function that it is, or is in

---@class KernelListing
---@field name string?
---@field operations KernelOperation[]
---@field place (fun(operation: KernelOperation): string?)? where it was written
---@field attributes (fun(operation: KernelOperation): AttributeValue?)?

---@generic T
---@param items T[]
---@param text_of fun(item: T): string
---@return string
local function listed(items, text_of)
  local texts = {}
  for index = 1, math.min(#items, MOST_LISTED) do
    texts[index] = text_of(items[index])
  end
  return table.concat(texts, ", ") .. (#items > #texts and (" and %d more"):format(#items - #texts) or "")
end

---@param lines string[]
---@param heading string
---@param items OperationChange[]
---@param kernel KernelListing that of their examples
local function add_line(lines, heading, items, kernel)
  local text = listed(items, function(change)
    local place
    for _, example in ipairs(kernel.place and change.examples or {}) do
      place = place or kernel.place(example)
    end
    return change.name .. (change.count > 1 and " x" .. change.count or "") .. (place and " at " .. place or "")
  end)
  lines[#lines + 1] = #items > 0 and heading .. ": " .. text or nil
end

---A function's own attributes, such as its block sizes, are often the cause of all the rest.
---@param modified OperationChange[]
---@return OperationChange[]
local function function_first(modified)
  local ordered = {}
  for _, change in ipairs(modified) do
    table.insert(ordered, (change.name == "func.func" or change.name == "tt.func") and 1 or #ordered + 1, change)
  end
  return ordered
end

---@param modified OperationChange[]
---@param a KernelListing
---@param b KernelListing
---@return string[] sentences none twice
local function attribute_sentences(modified, a, b)
  local sentences, seen, opened = {}, {}, 0
  for _, change in ipairs(function_first(modified)) do
    for _, edit in ipairs(change.edits or {}) do
      local key = edit.old.content .. edit.new.content
      if not seen[key] and opened < MOST_OPENED and #sentences <= MOST_ATTRIBUTES then
        seen[key], opened = true, opened + 1
        local found = attributes.differences(a.attributes(edit.old), b.attributes(edit.new), MOST_ATTRIBUTES + 1)
        for _, difference in ipairs(found) do
          local sentence = change.name .. " " .. difference
          sentences[#sentences + 1], seen[sentence] = not seen[sentence] and sentence or nil, true
        end
      end
    end
  end
  return sentences
end

---@param lines string[]
---@param found OperationChanges
---@param where string the function, if the first line does not say
---@param a KernelListing
---@param b KernelListing
local function add_function(lines, found, where, a, b)
  local first = #lines + 1
  add_line(lines, "added" .. where, found.added, b)
  add_line(lines, "removed" .. where, found.removed, a)
  add_line(lines, "modified" .. where, found.modified, b)
  local sentences = a.attributes and attribute_sentences(found.modified, a, b) or {}
  table.move(sentences, 1, math.min(#sentences, MOST_ATTRIBUTES), #lines + 1, lines)
  lines[#lines + 1] = #sentences > MOST_ATTRIBUTES and "more attributes differ" or nil
  add_line(lines, "other operands" .. where, found.rewired, b)
  lines[first] = lines[first] or REORDERED:format(where)
end

---@param old string?
---@param new string?
---@return string
local function renamed(old, new)
  return old and new and old ~= new and old .. " -> " .. new or new or old
end

---@param pair FunctionPair
---@return KernelFunction?
local function holder_of(pair)
  return (pair.new or pair.old).holder
end

---@param pair FunctionPair
---@return string
local function name_of(pair)
  if not holder_of(pair) then
    return "the module"
  end
  return renamed(pair.old and pair.old.holder.name, pair.new and pair.new.holder.name)
end

---@param pair FunctionPair
---@return KernelOperation[] old
---@return KernelOperation[] new
local function operations_of(pair)
  return pair.old and pair.old.operations or {}, pair.new and pair.new.operations or {}
end

---@param matches FunctionPair[]
---@return FunctionPair[]
local function kernels_among(matches)
  local kernels = {}
  for _, pair in ipairs(matches) do
    kernels[#kernels + 1] = holder_of(pair) and holder_of(pair).is_kernel and pair or nil
  end
  return kernels
end

---@param a KernelListing
---@param b KernelListing
---@return string[]
function changes.describe(a, b)
  local all, changed = functions.pair(a, b), {}
  for _, pair in ipairs(all) do
    changed[#changed + 1] = not operations.equal(operations_of(pair)) and pair or nil
  end
  -- A body takes the name of one of its kernels, which need not be the one that changed.
  local kernels, changed_kernels = kernels_among(all), kernels_among(changed)
  local title = #kernels > 1 and listed(changed_kernels[1] and changed_kernels or kernels, name_of)
    or renamed(a.name or "without a name", b.name or "without a name")
  local lines = { "kernel " .. title }
  for index = 1, math.min(#changed, MOST_FUNCTIONS) do
    local pair = changed[index]
    local is_plain = not holder_of(pair) or #changed_kernels == 1 and pair == changed_kernels[1]
    add_function(lines, operations.compare(operations_of(pair)), is_plain and "" or " in " .. name_of(pair), a, b)
  end
  if #changed > MOST_FUNCTIONS then
    local rest = table.move(changed, MOST_FUNCTIONS + 1, #changed, 1, {})
    lines[#lines + 1] = "also changed: " .. listed(rest, name_of)
  end
  lines[2] = lines[2] or REORDERED:format("")
  return lines
end

return changes
