local bytes = require("native.bytes")

local tests = {}

---@param size integer
local function random_text(size)
  return (("."):rep(size):gsub(".", function()
    return ({ "a", "\0", "\200" })[math.random(3)]
  end))
end

function tests.find_agrees_with_a_plain_string_find()
  math.randomseed(1)
  for _ = 1, 5000 do
    local text, key = random_text(math.random(0, 90)), random_text(math.random(6))
    local from = math.random(#text + 3)
    assert(bytes.find(text, key, from) == text:find(key, from, true), ("%q in %q from %d"):format(key, text, from))
  end
end

return tests
