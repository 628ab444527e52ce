local escape = require("report.escape")
local excerpt = require("report.excerpt")
local words = require("report.words")
local random_text = dofile("tests/support/random_text.lua")

local function equal(found, expected)
  assert(found == expected, ("expected %q, found %q"):format(expected, found))
end

local function joined(contrast)
  return contrast.before .. contrast.differs .. contrast.after
end

local tests = {}

function tests.controls_are_spelt_out()
  equal(escape.terminal("a\27[31m\r\n\t\0\127"), [[a\x1b[31m\r\n\t\x00\u007f]])
  equal(escape.terminal("\u{9b}2J \u{202e}cba \u{2066}"), [[\u009b2J \u202ecba \u2066]])
  equal(escape.terminal("\x9b \xff \xe2\x80 \xed\xa0\x80"), [[\x9b \xff \xe2\x80 \xed\xa0\x80]])
  equal(escape.terminal("a\u{e0041}\u{ad}"), [[a\U000e0041\u00ad]])
  equal(escape.terminal("größe/注意 🙂"), "größe/注意 🙂")
  equal(escape.terminal_lines("a\r\n\tb\27\n"), "a\n\tb\\x1b\n")
end

function tests.workflow_commands_are_broken_up()
  equal(escape.terminal("  ::error::x"), [[  :\x3aerror::x]])
  equal(escape.terminal("a ##[error]x"), [[a ##\x5berror]x]])
  equal(escape.terminal("xla::gpu"), "xla::gpu")
end

function tests.any_bytes_become_one_clean_line()
  math.randomseed(1)
  local bytes = { "\0", "\n", "\27", "a", "\x80", "\x9b", "\xae", "\xc2", "\xe2", "\xf0", "\xff" }
  for _ = 1, 2000 do
    local line = escape.terminal(random_text(bytes, 8))
    assert(utf8.len(line) and not line:find("%c") and not line:find("\xc2[\x80-\x9f]") and not line:find("\u{202e}"))
  end
end

function tests.code_spans_cannot_be_closed()
  equal(escape.code_span("plain"), "`plain`")
  equal(escape.code_span("`a``b|"), "``` `a``b\\x7c ```")
end

function tests.contrast_marks_whole_words()
  local a, b = excerpt.contrast("bf16[8,64]", "f32[8,64]", 80)
  equal(a.differs .. " " .. b.differs .. " " .. a.after, "bf16 f32 [8,64]")
  a, b = excerpt.contrast("{1,2}", "{1,2,3}", 80)
  equal(a.differs .. "|" .. b.differs, "|,3")
end

function tests.contrast_always_shows_the_difference()
  math.randomseed(2)
  local alphabet = { "a", "b", "1", ",", " ", "é", "è", "注" }
  for _ = 1, 1000 do
    local start, finish = random_text(alphabet, math.random(0, 150)), random_text(alphabet, math.random(0, 150))
    local one, other = start .. "é" .. finish, start .. random_text({ "è", "x" }, math.random(0, 60)) .. finish
    local a, b = excerpt.contrast(one, other, 96)
    assert(joined(a) ~= joined(b) and #joined(a) <= 120 and #joined(b) <= 120, joined(a) .. "\n" .. joined(b))
    assert(utf8.len(a.before) and utf8.len(a.differs) and utf8.len(b.differs) and utf8.len(b.after))
    a, b = excerpt.contrast(one, other, math.huge)
    equal(joined(a) .. joined(b), one .. other)
  end
end

function tests.contrast_finds_a_difference_deep_in_one_word()
  local padding = ("A"):rep(100000)
  local a, b = excerpt.contrast(padding .. "x" .. padding, padding .. "y" .. padding, 28)
  assert(a.differs:find("x") and b.differs:find("y") and #joined(a) < 60, joined(a))
end

function tests.quantities()
  equal(words.bytes(0) .. " " .. words.bytes(1000) .. " " .. words.bytes(3 << 29), "0 B 1000 B 1.5 GiB")
  equal(words.number(1234) .. " " .. words.number(999999) .. " " .. words.number(1.25e12), "1234 1 M 1.25 T")
  for expected, sides in pairs({
    [""] = { 5, 5 },
    ["new"] = { 0, 1 },
    ["-25.0%"] = { 8, 6 },
    ["+8 B"] = { 1e9, 1e9 + 8 },
    ["×6000"] = { 2, 12000 },
  }) do
    equal(words.growth(sides[1], sides[2], words.bytes), expected)
  end
end

return tests
