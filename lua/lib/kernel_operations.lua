-- Finds the operations that differ between two versions of one function in a kernel.

local operations = {}

---@class OperationChange
---@field name string
---@field count integer
---@field examples KernelOperation[] those that are certain to be among them; old ones if they are removed
---@field edits {old: KernelOperation, new: KernelOperation}[]? of modified ones: what became what, if that is clear

---@class OperationChanges
---@field added OperationChange[]
---@field removed OperationChange[]
---@field modified OperationChange[]
---@field rewired OperationChange[] only their operands differ

---@param a KernelOperation[]
---@param b KernelOperation[]
---@param field "name"|"content"|"operands"
---@return boolean
local function agree(a, b, field)
  for index = 1, #a == #b and #a or 0 do
    if a[index][field] ~= b[index][field] then
      return false
    end
  end
  return #a == #b
end

---@param list KernelOperation[]
---@return table<string, KernelOperation[]>
local function by_name(list)
  local groups = {}
  for _, operation in ipairs(list) do
    groups[operation.name] = groups[operation.name] or {}
    table.insert(groups[operation.name], operation)
  end
  return groups
end

---@param ours KernelOperation[]
---@param theirs KernelOperation[]
---@return KernelOperation[] surplus what is left when equal contents cancel out
---@return KernelOperation[] novel those of them whose content is not among `theirs` at all
local function unmatched(ours, theirs)
  local left, surplus, novel = {}, {}, {}
  for _, operation in ipairs(theirs) do
    left[operation.content] = (left[operation.content] or 0) + 1
  end
  for _, operation in ipairs(ours) do
    local count = left[operation.content]
    if count and count > 0 then
      left[operation.content] = count - 1
    else
      surplus[#surplus + 1] = operation
      novel[#novel + 1] = not count and operation or nil
    end
  end
  return surplus, novel
end

---@param name string
---@param olds KernelOperation[]
---@param news KernelOperation[] as many
---@return OperationChange
local function modified_in_place(name, olds, news)
  local change = { name = name, count = 0, examples = {}, edits = {} }
  for index, new in ipairs(news) do
    if olds[index].content ~= new.content then
      change.count = change.count + 1
      change.examples[change.count], change.edits[change.count] = new, { old = olds[index], new = new }
    end
  end
  return change
end

---@param list KernelOperation[]
---@return boolean
local function all_alike(list)
  return agree(table.move(list, 2, #list, 1, {}), table.move(list, 1, #list - 1, 1, {}), "content")
end

---@param changes OperationChange[]
---@param change OperationChange
local function add(changes, change)
  changes[#changes + 1] = change.count > 0 and change or nil
end

---@param changes OperationChanges
---@param name string
---@param olds KernelOperation[] all of that name
---@param news KernelOperation[]
---@param is_aligned boolean the function has the same operations with the same operands, but for their contents
local function compare_named(changes, name, olds, news, is_aligned)
  local lost, only_old = unmatched(olds, news)
  local gained, only_new = unmatched(news, olds)
  add(changes.added, { name = name, count = #news - #olds, examples = only_new })
  add(changes.removed, { name = name, count = #olds - #news, examples = only_old })
  local modified = #olds == #news and modified_in_place(name, olds, news)
  -- Places say nothing where operations have moved, and then only one kind on each side leaves no doubt.
  if not modified or not is_aligned and modified.count ~= #gained then
    modified = { name = name, count = math.min(#lost, #gained), examples = only_new }
    if all_alike(lost) and all_alike(gained) then
      modified.edits = { { old = lost[1], new = gained[1] } }
    end
  end
  add(changes.modified, modified)
end

---@param a KernelOperation[]
---@param b KernelOperation[]
---@return boolean
function operations.equal(a, b)
  return agree(a, b, "content") and agree(a, b, "operands")
end

---@param a KernelOperation[]
---@param b KernelOperation[]
---@return OperationChanges changes all empty when only the order differs
function operations.compare(a, b)
  local changes = { added = {}, removed = {}, modified = {}, rewired = {} }
  local olds, news, is_aligned = by_name(a), by_name(b), agree(a, b, "operands") and agree(a, b, "name")
  for name in pairs(olds) do
    news[name] = news[name] or {}
  end
  for name, group in pairs(news) do
    compare_named(changes, name, olds[name] or {}, group, is_aligned)
  end
  -- Values are numbered by position, so operands compare only where all operations stand as they did.
  for index, new in ipairs(agree(a, b, "content") and b or {}) do
    add(changes.rewired, { name = new.name, count = a[index].operands ~= new.operands and 1 or 0, examples = { new } })
  end
  return changes
end

return operations
