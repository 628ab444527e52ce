-- Quantities, paths and verdicts in words, the same in every format.

local words = {}

-- In a smaller program, one edit can leave few instructions in common.
local LARGE = 50

---@param value number
---@param step integer
---@param units string[]
---@return string
local function scaled(value, step, units)
  local unit = 1
  while math.abs(value) >= step - 0.5 and unit < #units do
    value, unit = value / step, unit + 1
  end
  return (math.abs(value) < 100 and "%.3g%s" or "%.0f%s"):format(value, units[unit])
end

---@param value number
---@return string text such as `1.25 G`
function words.number(value)
  if math.abs(value) < 1e4 then
    return ("%.4g"):format(value)
  end
  return scaled(value, 1000, { "", " k", " M", " G", " T", " P", " E" })
end

---@param value number
---@return string text such as `1.25 GiB`
function words.bytes(value)
  return scaled(value, 1024, { " B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB" })
end

---With every digit that it takes to read back the same, but 0.1 is `0.1`.
---@param value number
---@return string
function words.exact(value)
  local short = math.type(value) == "integer" and tostring(value) or ("%.15g"):format(value)
  return tonumber(short) == value and short or ("%.17g"):format(value)
end

---@param count integer
---@param noun string one whose plural adds an s
---@return string
function words.count(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

---One of the entry's parameters, such as `weights (#0)`.
---@param number integer|string
---@param names table<integer, string> by number
---@return string
function words.parameter(number, names)
  local name = names[tonumber(number)]
  return name and ("%s (#%s)"):format(name, number) or "#" .. number
end

---Says that a list goes on.
---@param left integer
---@param noun string
---@return string
function words.more(left, noun)
  return "… " .. words.count(left, "more " .. noun)
end

---@param a number
---@param b number
---@param spell fun(value: number): string for a difference too small for a percentage
---@return string text empty only when the two are equal
function words.growth(a, b, spell)
  if a == b or a == 0 then
    return a == b and "" or "new"
  end
  local percent = (b - a) / a * 100
  local size = math.abs(percent)
  if size < 0.01 then
    return (b > a and "+" or "-") .. spell(math.abs(b - a))
  elseif size >= 900 then
    return ("×%.0f"):format(b / a)
  end
  return (size < 0.1 and "%+.2f%%" or size < 100 and "%+.1f%%" or "%+.0f%%"):format(percent)
end

---A path as seen from a folder, or nil when it is not in there.
---@param folder string?
---@param path string?
---@return string?
function words.path_within(folder, path)
  local start = folder and folder:gsub("/*$", "/", 1)
  return start and path and path:sub(1, #start) == start and path:sub(#start + 1) or nil
end

---@param comparison Comparison
---@return integer
function words.change_count(comparison)
  return #comparison.changes + (comparison.omitted or 0)
end

---What stands beside a verdict.
---@param comparison Comparison
---@return string
function words.verdict(comparison)
  local coverage = comparison.coverage
  local changes = words.count(words.change_count(comparison), "change")
  local extent = coverage
    and ("compared %d of %d instructions, in %d of %d computations"):format(
      coverage.instructions,
      coverage.total_instructions,
      coverage.computations,
      coverage.total_computations
    )
  if comparison.verdict == "same" then
    return #comparison.unseen > 0 and "the same program, as far as can be seen" or "the same program"
  elseif comparison.verdict == "partial" then
    return "no difference so far" .. (extent and "; " .. extent or "")
  elseif comparison.verdict == "schedule" then
    return "the same graph in another order, " .. changes
  end
  local sizes = comparison.instructions
  if sizes and not extent and math.max(sizes.a, sizes.b) >= LARGE and sizes.paired < math.max(sizes.a, sizes.b) / 3 then
    extent = ("mostly different programs: %d and %d instructions, %d in common"):format(sizes.a, sizes.b, sizes.paired)
  end
  return changes .. (extent and "; " .. extent or "")
end

---How many of each, such as `3 add, 1 dot`, in the order of first mention.
---@param items table[]
---@param name_of fun(item: table): string, integer? also how often the item counts
---@return string[]
function words.tally(items, name_of)
  local names, counts = {}, {}
  for _, item in ipairs(items) do
    local name, count = name_of(item)
    if not counts[name] then
      names[#names + 1] = name
    end
    counts[name] = (counts[name] or 0) + (count or 1)
  end
  for index, name in ipairs(names) do
    names[index] = ("%d %s"):format(counts[name], name)
  end
  return names
end

---The first few of a list, such as `a, b and 3 more`.
---@param items string[]
---@param limit number
---@return string
function words.some(items, limit)
  if #items <= limit then
    return table.concat(items, ", ")
  end
  return ("%s and %d more"):format(table.concat(items, ", ", 1, limit), #items - limit)
end

return words
