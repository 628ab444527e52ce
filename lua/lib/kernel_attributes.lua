-- Says which attributes of two operations differ, and how.

local escapes = require("lib.escapes")

local kernel_attributes = {}

local MAX_DEPTH, LONGEST_KEY = 4, 60

---@param path string
---@param key string|integer
---@return string
local function below(path, key)
  if type(key) == "number" then
    return ("%s[%d]"):format(path, key)
  end
  return (path == "" and "" or path .. ".") .. escapes.to_mlir(key:sub(1, LONGEST_KEY))
end

---@param value AttributeValue?
---@return string?
local function text_of(value)
  if not value then
    return "(none)"
  end
  return value.length and ("%d item%s"):format(value.length, value.length == 1 and "" or "s") or value.text
end

---@param path string
---@param old AttributeValue?
---@param new AttributeValue?
---@return string
local function sentence(path, old, new)
  local before, after = text_of(old), text_of(new)
  if before and after and before ~= after then
    return ("%s: %s -> %s"):format(path, before, after)
  end
  return path .. (not old and " is added" or not new and " is removed" or " differs")
end

---Each part that is opened gives a sentence, so `most` bounds the work too.
---@param found string[]
---@param most integer
---@param path string
---@param a AttributeValue with parts
---@param b AttributeValue likewise
---@param depth integer
local function compare(found, most, path, a, b, depth)
  local keys = {}
  for _, value in ipairs({ a, b }) do
    for key in pairs(value.parts) do
      keys[key] = true
    end
  end
  for key in pairs(keys) do
    local old_part, new_part, count = a.parts[key], b.parts[key], #found
    if count < most and not (old_part and new_part and old_part.digest == new_part.digest) then
      local old, new = old_part and old_part.open(), new_part and new_part.open()
      if old and new and old.parts and new.parts and old.length == new.length and depth < MAX_DEPTH then
        compare(found, most, below(path, key), old, new, depth + 1)
      end
      found[count + 1] = found[count + 1] or sentence(below(path, key), old, new)
    end
  end
end

---@param a AttributeValue? all of an operation's attributes; nil if they cannot be read
---@param b AttributeValue?
---@param most integer
---@return string[] sentences such as `window_params[0].window_bounds: [8, 128] -> [16, 128]`
function kernel_attributes.differences(a, b, most)
  local found = {}
  if a and b then
    compare(found, most, "", a, b, 1)
  end
  return found
end

return kernel_attributes
