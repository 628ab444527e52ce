local codec = require("native.codec")
local random_text = dofile("tests/support/random_text.lua")

local tests = {}

function tests.base64_has_its_known_values()
  for bytes, text in pairs({ [""] = "", h = "aA==", hl = "aGw=", hlo = "aGxv", ["\0\255\254\251"] = "AP/++w==" }) do
    assert(codec.base64_encode(bytes) == text and codec.base64_decode(text) == bytes, text)
  end
end

function tests.base64_gives_back_any_bytes()
  math.randomseed(1)
  for size = 0, 200 do
    local bytes = random_text({ "\0", "a", "=", "\n", "\127", "\128", "\255" }, size)
    assert(codec.base64_decode(codec.base64_encode(bytes)) == bytes, size)
  end
end

-- Otherwise two kernel bodies that differ could come to the same bytes.
function tests.base64_takes_only_the_one_spelling_of_its_bytes()
  math.randomseed(1)
  local alphabet, taken = { "A", "A", "A", "Q", "Q", "B", "/", "=", "=", " ", "\n", "\0", "!", "\200" }, 0
  for _ = 1, 20000 do
    local text = random_text(alphabet, math.random(0, 9))
    local bytes = codec.base64_decode(text)
    assert(not bytes or codec.base64_encode(bytes) == text, ("%q"):format(text))
    taken = taken + (bytes and #bytes > 0 and 1 or 0)
  end
  assert(taken > 100, taken)
end

return tests
