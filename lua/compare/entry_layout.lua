-- Says in words whose layout an item of the header's entry_computation_layout is.

local words = require("report.words")

local entry_layout = {}

---@param item RawItem
---@param names table<integer, string> the new side's parameters, by number
---@return string[]? details nil for an item of any other list
function entry_layout.describe(item, names)
  local indices = item.parameter or item.output
  if not indices then
    return nil
  end
  local owner = item.parameter and "parameter " .. words.parameter(indices[1], names)
    or indices[1] and "output #" .. indices[1]
    or "the output"
  local element = indices[2] and ("element {%s} of "):format(table.concat(indices, ",", 2)) or ""
  -- The name comes last: it can be long, and a line is cut at its end.
  return { ("%s → %s for %s%s"):format(item.a, item.b, element, owner) }
end

return entry_layout
