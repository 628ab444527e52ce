-- Passes the values in a dump's text through the `scrub` functions of their bindings, and leaves all else as it is.

local bytes = require("native.bytes")
local escapes = require("lib.escapes")
local native = require("native.hlo")
local trouble = require("trouble")

local scrub = {}

---@param text string
---@param first integer just after a string's opening quote
---@return integer? last just before its closing one
local function end_of_string(text, first)
  local quote = text:find('"', first, true)
  while quote do
    local before = quote - 1
    while text:byte(before) == ("\\"):byte() do
      before = before - 1
    end
    if (quote - before) % 2 == 1 then
      return quote - 1
    end
    quote = text:find('"', quote + 1, true)
  end
  return nil
end

---Replaces the content of each string that follows `key` and a match of `link`.
---@param text string
---@param key string
---@param link string an anchored pattern that ends in the opening quote
---@param replace fun(content: string): string?
---@return string
local function replace_strings(text, key, link, replace)
  local parts, copied, position = {}, 0, 1
  while true do
    local key_start = bytes.find(text, key, position)
    if not key_start then
      return copied == 0 and text or table.concat(parts) .. text:sub(copied + 1)
    end
    local key_end = key_start + #key - 1
    local _, quote = text:find(link, key_end + 1)
    local last = quote and end_of_string(text, quote + 1)
    local content = last and replace(text:sub(quote + 1, last))
    if content then
      table.move({ text:sub(copied + 1, quote), content }, 1, 2, #parts + 1, parts)
      copied = last
    end
    position = (last or key_end) + 1
  end
end

---@param binding RuleBinding
---@return fun(value: string): string?
local function once_per_value(binding)
  local results = {}
  return function(value)
    if results[value] == nil then
      local result = native.guarded(binding.origin, binding.scrub, value)
      if result ~= nil and type(result) ~= "string" then
        trouble.raise("%s: 'scrub' must return a string or nil, not a %s", binding.origin, type(result))
      end
      results[value] = result or false
    end
    return results[value] or nil
  end
end

---@param edit fun(value: string): string?
---@param unescape fun(text: string): string
---@param escape fun(value: string): string
---@return fun(content: string): string?
local function under_escapes(edit, unescape, escape)
  return function(content)
    local value = unescape(content)
    local result = edit(value)
    return result and result ~= value and escape(result) or nil
  end
end

---@param value string
---@return string
local function to_json(value)
  return require("native.json").encode(value):match('^"(.*)"')
end

---@param content string
---@return string
local function from_json(content)
  local ok, value = trouble.try(require("native.json").decode, ('["%s"]'):format(content), "a dump")
  return ok and value[1] or content
end

---A value is found by its last key alone, so a `scrub` function must leave alone what is not its own.
---@param binding RuleBinding
---@return fun(text: string): string
local function scrubber(binding)
  local key, edit = binding.path[#binding.path], once_per_value(binding)
  return function(text)
    text = replace_strings(text, '"' .. key .. '"', '^%s*:%s*"', under_escapes(edit, from_json, to_json))
    return replace_strings(text, key .. " =", '^%s*"', under_escapes(edit, escapes.from_mlir, escapes.to_mlir))
  end
end

---@param rules Rules
---@param text string a whole dump
---@return string
function scrub.text(rules, text)
  local scrubbers = {}
  for _, binding in ipairs(rules.bindings) do
    scrubbers[#scrubbers + 1] = binding.scrub and binding.path and scrubber(binding) or nil
  end
  ---@param part string
  ---@return string
  local function scrub_all(part)
    for _, each in ipairs(scrubbers) do
      part = each(part)
    end
    return part
  end
  -- Older dumps put the whole `backend_config` in quotes.
  local quoted = under_escapes(scrub_all, escapes.from_c, escapes.to_c)
  return replace_strings(scrub_all(text), "backend_config=", '^"', quoted)
end

return scrub
