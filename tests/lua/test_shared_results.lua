-- One thread keeps what rules made of an attribute from dump to dump, and no summary may show it.

local hlo = require("native.hlo")

local tests = {}

local function dump(name, ...)
  local lines = table.concat({ "  %x = f32[] parameter(0)", ... }, "\n  ")
  return { name = name, text = ("HloModule %s\nENTRY %%e {\n%s\n}\n"):format(name, lines) }
end

local function shown(summary)
  return table.concat({ summary.hash, table.concat(summary.unseen, ";"), table.concat(summary.notes, ";") }, "|")
end

-- Gives the summary of `second`, which must be the same after `first` as alone.
local function summary_after(bindings, first, second)
  local names = { { path = { "name" }, drop = true }, { path = { "computation", "name" }, drop = true } }
  local rules = hlo.compile_rules(table.move(bindings, 1, #bindings, #names + 1, names))
  local alone = hlo.summarize(rules, { second })[1]
  assert(shown(hlo.summarize(rules, { first, second })[2]) == shown(alone))
  return alone
end

local MARKED = "%a = f32[] abs(%x), mark=7"

function tests.each_dump_gets_its_notes_and_masks()
  local function remark()
    return nil, "a remark"
  end
  local noted = summary_after({ { path = { "mark" }, rewrite = remark } }, dump("a", MARKED), dump("b", MARKED))
  assert(noted.notes[1] == "a remark")
  local mask = { path = { "mark" }, drop = true, unseen = "hidden" }
  assert(summary_after({ mask }, dump("a", MARKED), dump("b", MARKED)).unseen[1] == "hidden (1)")
end

function tests.conditions_are_asked_again()
  local function dropped_where(path, value)
    return { { path = { "mark" }, drop = true, where = { { path = path, values = { value } } } } }
  end
  summary_after(dropped_where({ "module", "name" }, "a"), dump("a", MARKED), dump("b", MARKED))
  summary_after(dropped_where({ "opcode" }, "sine"), dump("a", MARKED), dump("b", "%a = f32[] sine(%x), mark=7"))
  summary_after(dropped_where({ "shape" }, "f32[]"), dump("a", MARKED), dump("b", "%a = f16[] abs(%x), mark=7"))
end

function tests.a_pool_holds_only_what_this_dump_put_in_it()
  local bindings = { { path = { "mark" }, renumber = "pool" }, { path = { "use" }, renumber = "pool", known = true } }
  local use = "%b = f32[] abs(%x), use=7"
  summary_after(bindings, dump("a", MARKED, use), dump("b", use))
  summary_after(bindings, dump("a", use), dump("b", MARKED, use))
  summary_after(bindings, dump("a", MARKED), dump("b", use, MARKED))
end

function tests.a_remembered_id_is_known_to_the_next_field()
  local bindings = {
    { path = { "a" }, renumber = "first" },
    { path = { "b" }, renumber = "first", known = true },
    { path = { "b" }, renumber = "second" },
    { path = { "c" }, renumber = "second", known = true },
  }
  local line = "%a = f32[] abs(%x), a=5, b=5, c=5"
  summary_after(bindings, dump("a", line), dump("b", line))
end

function tests.a_dropped_key_still_calls()
  local rules = hlo.compile_rules({ { path = { "helper" }, drop = true } })
  local function calling(name)
    local text = "%f.1 { a = f32[] parameter(0) } %g.1 { a = s32[] parameter(0) } e { x = f32[] iota(), helper=%"
    return { name = name, text = text .. name .. " }" }
  end
  local streamed = hlo.summarize(rules, { calling("f.1"), calling("g.1") })
  assert(streamed[1].hash ~= streamed[2].hash)
  assert(streamed[1].hash == select(2, hlo.load(calling("f.1"), { rules = rules })).hash)
end

function tests.an_id_that_a_later_rule_takes_out_is_still_known()
  local function with_id(value)
    return { bare = "id", pool = "pool", ids = { value } }
  end
  local function without_id()
    return { bare = "gone" }
  end
  local bindings = {
    { path = { "mark" }, rewrite = with_id },
    { path = { "mark" }, rewrite = without_id },
    { path = { "use" }, renumber = "pool", known = true },
  }
  summary_after(bindings, dump("a", MARKED), dump("b", MARKED, "%b = f32[] abs(%a), use=7"))
end

return tests
