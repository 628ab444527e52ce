-- Writes plain data as a Lua expression.

---@param value any
---@param script (fun(key: string): string)? gives the source for a function under that key
---@return string
local function source_of(value, script)
  if type(value) ~= "table" then
    return ("%q"):format(value)
  end
  local items = {}
  for _, key in ipairs(require("rules.globals").sorted_keys(value)) do
    local item = type(value[key]) == "function" and script(key) or source_of(value[key])
    items[#items + 1] = type(key) == "number" and item or key .. "=" .. item
  end
  return "{" .. table.concat(items, ",") .. "}"
end

return source_of
