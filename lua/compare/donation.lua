-- Says in words how the header's lists of donated parameters differ.

local words = require("report.words")

local donation = {}

local MOST_NAMES = 3

-- Each item of a list holds a parameter's number.
local ITEMS = {
  input_output_alias = { pattern = "(%b{}:%s*%((%d+)[^)]*%))", verb = "donated to a result" },
  buffer_donor = { pattern = "(%((%d+)[^)]*%))", verb = "donated" },
}

---The names of the parameters that have an item in one list only.
---@param pattern string
---@param list string?
---@param other string?
---@param names table<integer, string>
---@return string[]
local function only_in(pattern, list, other, names)
  local shared, found = {}, {}
  for item in (other or ""):gmatch(pattern) do
    shared[item] = true
  end
  for item, number in (list or ""):gmatch(pattern) do
    found[#found + 1] = not shared[item] and words.parameter(number, names) or nil
  end
  return found
end

---@param field RawField
---@param parameters {a: table<integer, string>, b: table<integer, string>}
---@return string[]? details nil for any other field
function donation.describe(field, parameters)
  local items = ITEMS[field.field]
  if not items then
    return nil
  end
  local details, lists = {}, { a = field.a_original, b = field.b_original }
  for _, side in ipairs({ { "a", "b", "no longer" }, { "b", "a", "now" } }) do
    local names = only_in(items.pattern, lists[side[1]], lists[side[2]], parameters[side[1]])
    if #names > 0 then
      local subject = words.count(#names, "parameter")
      details[#details + 1] = ("%s %s %s: %s"):format(subject, side[3], items.verb, words.some(names, MOST_NAMES))
    end
  end
  return details[1] and details
end

return donation
