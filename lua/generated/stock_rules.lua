-- The bindings of the embedded rules as plain data, since running each rule's file would take longer than a small diff.
-- `rules.load` reads it.

local source_of = require("embed.source_of")

---@param name string
---@param path string
---@return string
local function rule_source(name, path)
  local file = { path = path, stock = string.dump(assert(loadfile(path))) }
  local rule, bindings = require("rules.file").load({}, { name = name }, file), {}
  for index, binding in ipairs(rule.bindings) do
    bindings[index] = source_of(binding, function(key)
      return ("script(%q,%d,%q)"):format(name, index, key)
    end)
  end
  return ("{name=%q,replaces=%s,bindings={%s}}"):format(name, source_of(rule.replaces), table.concat(bindings, ","))
end

local rules = {}
for _, path in ipairs({ ... }) do
  local name = path:match("^rules/(.*)%.lua$")
  if name then
    -- A rule that needs a library in order to load is left out, and runs in the usual way.
    local is_plain, source = pcall(rule_source, name, path)
    rules[#rules + 1] = is_plain and ("[%q]=%s"):format(name, source) or nil
  end
end
assert(rules[1], "no rule could be loaded")
return "return function(script) return {" .. table.concat(rules, ",") .. "} end"
