local bytes = require("native.bytes")
local random_text = dofile("tests/support/random_text.lua")

local ALPHABET = { "a", "\0", "\200" }
local tests = {}

function tests.find_agrees_with_a_plain_string_find()
  math.randomseed(1)
  for _ = 1, 5000 do
    local text, key = random_text(ALPHABET, math.random(0, 90)), random_text(ALPHABET, math.random(6))
    local from = math.random(#text + 3)
    assert(bytes.find(text, key, from) == text:find(key, from, true), ("%q in %q from %d"):format(key, text, from))
  end
end

return tests
