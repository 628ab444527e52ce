-- Runs the functions that TEST_FILE returns. `require("support.x")` finds tests/support/x.lua.
-- luacheck: read globals TEST_FILE

local trouble = require("trouble")

local require_embedded, support = require, {}
function require(name) -- luacheck: globals require
  if not name:find("^support%.") then
    return require_embedded(name)
  end
  support[name] = support[name] or dofile("tests/" .. name:gsub("%.", "/") .. ".lua")
  return support[name]
end

local tests, names, failed = dofile(TEST_FILE), {}, 0
for name in pairs(tests) do
  names[#names + 1] = name
end
table.sort(names)
for _, name in ipairs(names) do
  local passed, problem = xpcall(tests[name], trouble.trace)
  if not passed then
    failed = failed + 1
    print(("FAILED %s: %s"):format(name, trouble.message(problem) or problem))
  end
end
print(("%d passed, %d failed"):format(#names - failed, failed))
assert(#names > 0 and failed == 0, TEST_FILE .. " failed")
