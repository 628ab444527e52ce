-- A streamed computation that repeats an earlier one takes its summary. A kept graph never does, so it is the oracle.

local hlo = require("native.hlo")

local tests = {}

local NAME, COMPUTATION_NAME = { path = { "name" }, drop = true }, { path = { "computation", "name" }, drop = true }

local function pick(...)
  return (select(math.random(select("#", ...)), ...))
end

-- Most choices fall the first way, so that computations mostly repeat or nearly do.
local function mostly(usual, ...)
  return math.random(4) > 1 and usual or pick(...)
end

local function computation(index, marks)
  local function callee()
    return "%c" .. mostly(index - 1, math.random(index - 1))
  end
  local own = mostly("%a", "%b")
  local lines = {
    "%x = f32[] parameter(0)",
    ("%s = f32[] abs(%%x)%s"):format(own, mostly(marks, "", ", mark=1", ", mark=2", ", use=1")),
    ("%%y = f32[] %s(%%x)"):format(math.random(100) == 1 and pick("novel", "newer") or mostly("sine", "cosine")),
    ("ROOT %%r = f32[] add(%s, %%y)"):format(own),
  }
  if index > 2 then
    lines[4] = lines[4] .. mostly(", to_apply=" .. callee(), "", (", branch_computations={%s, %%c1}"):format(callee()))
  end
  if mostly(1, 2) == 2 then
    lines[2], lines[3] = lines[3], lines[2]
  end
  lines[5] = math.random(20) == 1 and "%z = f32[] abs(%r)" or nil
  local after = mostly("", "", ', execution_thread="other"')
  return ("%%c%d {\n  %s\n}%s\n"):format(index, table.concat(lines, "\n  "), after)
end

local function module(marks)
  local parts = { ("HloModule %s%s\n"):format(pick("m", "n"), mostly(", is_scheduled=true", "")) }
  for index = 1, 5 do
    parts[#parts + 1] = computation(index, marks)
  end
  return { name = "module", text = table.concat(parts) }
end

local function shown(summary)
  return table.concat({ summary.hash, summary.graph_hash, table.concat(summary.unseen, ";") }, "|")
end

local function assert_streamed_as_kept(bindings)
  math.randomseed(8)
  local rules = hlo.compile_rules(bindings)
  for _, marks in ipairs({ "", ", mark=1", ", mark=2" }) do
    local modules = {}
    for index = 1, 200 do
      modules[index] = module(marks)
    end
    for index, streamed in ipairs(hlo.summarize(rules, modules)) do
      assert(shown(streamed) == shown(select(2, hlo.load(modules[index], { rules = rules }))), modules[index].text)
    end
  end
end

function tests.callees_schedules_and_threads_count()
  assert_streamed_as_kept({ NAME, COMPUTATION_NAME })
end

function tests.names_count_unless_they_are_dropped()
  assert_streamed_as_kept({ NAME })
  assert_streamed_as_kept({ COMPUTATION_NAME })
end

function tests.ids_count()
  local mark, use = { path = { "mark" }, renumber = "pool" }, { path = { "use" }, renumber = "pool", known = true }
  assert_streamed_as_kept({ NAME, COMPUTATION_NAME, mark, use })
end

-- Each module is a list of bodies, of the computations c1, c2 and so on. Their last ones have one pattern.
local function assert_differ(first, second)
  local rules, modules = hlo.compile_rules({ NAME, COMPUTATION_NAME, { path = { "mark" }, renumber = "pool" } }), {}
  for index, bodies in ipairs({ first, second }) do
    modules[index] = { name = "module", text = "HloModule m, is_scheduled=true\n" }
    for number, body in ipairs(bodies) do
      modules[index].text = ("%s%%c%d {\n  %%x = s8[] iota()%s\n}\n"):format(modules[index].text, number, body)
    end
  end
  local summaries = hlo.summarize(rules, modules)
  assert(summaries[1].hash ~= summaries[2].hash)
end

function tests.it_counts_who_shares_an_id()
  local one, two, calling = ", mark=1", ", mark=2", ", branch_computations={%%c1, %%c%d, %%c2}"
  assert_differ({ one, two, calling:format(1) }, { one, two, calling:format(2) })
  assert_differ({ one, one .. ", to_apply=%c1" }, { two, one .. ", to_apply=%c1" })
end

function tests.it_counts_which_attribute_has_a_callee()
  assert_differ(
    { "", ", branch_computations={%c1, %c1}, called_computations={%c1}" },
    { "", ", branch_computations={%c1}, called_computations={%c1, %c1}" }
  )
end

function tests.the_schedule_counts_two_calls_down()
  local a, b, root = "\n  %a = s8[] abs(%x)", "\n  %b = s8[] not(%x)", "\n  %r = s8[] add(%a, %b)"
  local middle, top = ", to_apply=%c1", ", calls=%c2"
  assert_differ({ a .. b .. root, middle, top }, { b .. a .. root, middle, top })
end

function tests.conditions_and_masks_are_asked_again()
  for _, condition in ipairs({
    { path = { "module", "name" }, values = { "m" } },
    { path = { "computation", "name" }, values = { "c2" } },
    { path = { "name" }, values = { "b" } },
  }) do
    assert_streamed_as_kept({ NAME, COMPUTATION_NAME, { path = { "mark" }, drop = true, where = { condition } } })
  end
  assert_streamed_as_kept({ NAME, COMPUTATION_NAME, { path = { "mark" }, drop = true, unseen = "hidden" } })
end

function tests.an_elided_literal_counts_though_it_is_dropped()
  local rules = hlo.compile_rules({ { path = { "literal" }, drop = true } })
  local source = { name = "module", text = "%e {\n  %x = f32[] custom-call(), literal=f32[99] {...}\n}\n" }
  assert(hlo.summarize(rules, { source })[1].elided == 1)
  assert(select(2, hlo.load(source, { rules = rules })).elided == 1)
end

-- With several opcodes, since their hashes decide whether the copy or the caller is printed first.
function tests.an_uncalled_copy_of_a_callee_counts_and_is_printed()
  local rules = hlo.compile_rules({ NAME, COMPUTATION_NAME })
  for opcode in ("abs not sign negate copy floor ceil sine"):gmatch("%a+") do
    local body = (" {\n  %%x = s8[] iota()\n  %%y = s8[] %s(%%x)\n}\n"):format(opcode)
    local rest = "%caller {\n  %x = s8[] call(), to_apply=%callee\n}\nENTRY %e {\n  %x = s8[] iota()\n}\n"
    local hashes, texts = {}, { "", "" }
    for index, copy in ipairs({ "", "%copy" .. body }) do
      local loaded, summary = hlo.load({ name = "module", text = copy .. "%callee" .. body .. rest }, { rules = rules })
      hashes[index] = summary.hash
      hlo.normalize(loaded, function(piece)
        texts[index] = texts[index] .. piece
      end)
    end
    assert(hashes[1] ~= hashes[2] and texts[1] ~= texts[2], opcode)
  end
end

return tests
