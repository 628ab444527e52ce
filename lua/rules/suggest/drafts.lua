-- Chooses a binding for each field that differs.

local sorted_keys = require("rules.globals").sorted_keys

local drafts = {}

-- A field that differs on more opcodes than this is not tied to any.
local MOST_OPCODES = 3

---@class Draft
---@field path string[] with its scope
---@field where table<string, string[]>
---@field action "drop"|"renumber"|"drop when empty"|"mask settings"
---@field settings string[]? the `key=value` settings inside the text that vary
---@field sample Difference the shortest

---@param differences Difference[]
---@param key "opcode"|"target"
---@param most number
---@return string[]? values nil when there are too many, or a difference has none
local function values_of(differences, key, most)
  local found = {}
  for _, difference in ipairs(differences) do
    if not difference[key] then
      return nil
    end
    found[difference[key]] = true
  end
  local values = sorted_keys(found)
  return #values <= most and values or nil
end

---Numbers that several instructions share, in the same groups on both sides.
---@param differences Difference[]
---@return boolean
local function are_ids(differences)
  local partner_of_a, partner_of_b, distinct = {}, {}, 0
  for _, difference in ipairs(differences) do
    local a, b = difference.a.text or "", difference.b.text or ""
    if not (a:find("^%d+$") and b:find("^%d+$")) or (partner_of_a[a] or b) ~= b or (partner_of_b[b] or a) ~= a then
      return false
    end
    distinct = distinct + (partner_of_a[a] and 0 or 1)
    partner_of_a[a], partner_of_b[b] = b, a
  end
  return distinct > 1 and distinct < #differences
end

---@param differences Difference[]
---@return boolean
local function are_empty_or_absent(differences)
  for _, difference in ipairs(differences) do
    if difference.a.text and not difference.a.empty or difference.b.text and not difference.b.empty then
      return false
    end
  end
  return true
end

---A `backend_config` of free text, such as `tile=8;session=ab12`, holds the program too.
---@param differences Difference[]
---@return string[]? keys
local function varying_settings(differences)
  local keys = {}
  for _, difference in ipairs(differences) do
    if #difference.path > 1 or difference.path[1] ~= "backend_config" then
      return nil
    end
    local theirs = (difference.b.text or ""):gmatch("[%w_]+=([^%s,;]*)")
    for key, value in (difference.a.text or ""):gmatch("([%w_]+)=([^%s,;]*)") do
      keys[key] = value ~= theirs() or keys[key]
    end
  end
  return next(keys) and sorted_keys(keys)
end

---@param difference Difference
---@return integer
local function size_of(difference)
  return #(difference.a.attribute or "") + #(difference.b.attribute or "")
end

---@param path string[]
---@param differences Difference[] in that field
---@param narrow boolean
---@return Draft
local function draft(path, differences, narrow)
  local result = { path = path, action = "drop", sample = differences[1] }
  for _, difference in ipairs(differences) do
    result.sample = size_of(difference) < size_of(result.sample) and difference or result.sample
  end
  -- Another instruction's whole config may hold a kernel.
  local most = #path == 1 and path[1] == "backend_config" and math.huge or MOST_OPCODES
  result.where = {
    opcode = values_of(differences, "opcode", most),
    custom_call_target = values_of(differences, "target", most),
  }
  result.settings = narrow and varying_settings(differences) or nil
  if are_empty_or_absent(differences) then
    result.action = "drop when empty"
  elseif result.settings then
    result.action = "mask settings"
  elseif narrow and are_ids(differences) then
    result.action = "renumber"
  end
  return result
end

---@param differences Difference[]
---@param narrow boolean also try the actions that hide less than a drop; the caller checks that they suffice
---@return Draft[]
function drafts.bindings(differences, narrow)
  local by_path, paths, result = {}, {}, {}
  for _, difference in ipairs(differences) do
    local path = difference.scope and { difference.scope, table.unpack(difference.path) } or difference.path
    local key = table.concat(path, "\0")
    by_path[key], paths[key] = by_path[key] or {}, path
    table.insert(by_path[key], difference)
  end
  for index, key in ipairs(sorted_keys(by_path)) do
    result[index] = draft(paths[key], by_path[key], narrow)
  end
  return result
end

return drafts
