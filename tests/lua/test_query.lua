-- The query API, as scripts see it.

local Project = require("project")
local graph = require("native.graph")
local run = require("expect.run")
local trouble = require("trouble")

local DUMP = [[
HloModule step, num_partitions=2, buffer_donor={ (0, {}), (1, {0}) }
widen {
  p = bf16[4,4] parameter(0)
  ROOT wide = f32[4,4] convert(p)
}
ENTRY main {
  pair = (f32[2], f32[2]) parameter(1)
  w = bf16[4,4]{0,1} parameter(0), frontend_attributes={rate="0.1"}
  f = f32[4,4] fusion(w), kind=kLoop, calls=widen
  t = (f32[4,4]) tuple(f)
  g = f32[4,4] get-tuple-element(t), index=0
  ROOT d = f32[4,4] dot(g, g), lhs_contracting_dims={1}, rhs_contracting_dims={0}, backend_config={"a":[{"b":"1"}]},
    metadata={op_name="step/dot" source_file="model.py" source_line=7}
}]]

---Runs the body of a spec, which starts on line 1.
local function check(body, role)
  local project = Project.open(".")
  local content = "return function(module, expect) " .. body .. "\nend"
  local script = run.script(project, { path = "spec.lua", content = content }, role or "spec")
  return run.check({ script }, {
    project = project,
    profile = {},
    source = { name = "step.hlo", text = DUMP },
    stage = "after",
    other = function(name)
      local texts = { reference = DUMP:gsub("bf16", "f16"), unbounded = DUMP:gsub("bf16%[4", "bf16[?") }
      return texts[name] and { name = "old.hlo", text = texts[name] }
    end,
  })
end

local function holds(body)
  for _, result in ipairs(check(body)) do
    assert(result.passed, ("%s: %s: %s"):format(result.origin, result.name, result.message))
  end
end

local function refused(body, message)
  local finished, problem = trouble.try(check, body)
  assert(not finished, "accepted: " .. body)
  assert(problem:find("^spec%.lua:%d+:") and problem:find(message, 1, true), problem)
end

local tests = {}

function tests.walks_the_graph()
  holds([[
    local dot = module:find("dot")[1]
    expect.that("root", dot == module.entry.root and dot.computation.is_entry)
    expect.equal("operand", dot.operands[2].name, "g")
    expect.equal("input", dot.inputs[1].name, "wide")
    expect.equal("input of a fused instruction", dot.inputs[1].inputs[1].name, "w")
    expect.that("a user is listed once", #dot.operands[1].users == 1 and dot.operands[1].users[1] == dot)
    local body = module:find_computations("wid*")[1]
    expect.that("callees", #body.callers == 1 and body.callers[1].callees[1] == body and body.in_fusion)
    expect.equal("instructions", #body.instructions + #module.computations, 4)
    expect.equal("scope", body:count("parameter"), 1)
    expect.equal("limit", #module:find("parameter", 2) + #module:find("parameter", 4 / 2), 4)
    expect.equal("no limit", #module:find("parameter", math.huge), 3)
    expect.that("a name may have its sigil", module:find_computations("%widen")[1] == body)
    expect.that("pattern", dot:matches({ operand = { opcode = "convert", operand = "parameter" } }))
    expect.that("no match", not dot:matches({ dtype = "bf16" }))
  ]])
end

function tests.reads_shapes_and_fields()
  holds([[
    local dot, parameters = module.entry.root, module.entry.parameters
    expect.equal("source", dot.source .. " " .. dot.op_name .. " " .. dot.line, "model.py:7 step/dot 12")
    expect.equal("path", dot:field("backend_config.a.0.b"), "1")
    expect.equal("tree", dot:field("backend_config").a[1].b, "1")
    expect.that("absent", dot:field("backend_config.z") == nil and dot.target == nil)
    expect.equal("header", module:field("num_partitions"), "2")
    expect.equal("by number", parameters[1].name, "w")
    expect.that("half a tuple is not donated", parameters[1].donated and not parameters[2].donated)
    local shape = parameters[1].shape
    expect.equal("shape", shape.text .. shape.with_layout .. shape.dims[2] .. shape.bytes, "bf16[4,4]bf16[4,4]{0,1}432")
    expect.equal("parts", parameters[2].shape.parts[2].dtype, "f32")
    module.cost.flops = 0
    expect.equal("the cost is a copy", module.cost.flops, 144)
    expect.equal("stage", module.stage, "after")
  ]])
end

function tests.compares_signatures()
  holds([[
    expect.equal("same", #module:signature_differences(module), 0)
    local differences = module:signature_differences(module:other("reference"))
    expect.equal("other", table.concat(differences), "parameter 0 is bf16[4,4], not f16[4,4]")
    expect.equal("a ? is no glob", #module:signature_differences(module:other("unbounded")), 1)
  ]])
end

function tests.failures_have_their_line_and_offenders()
  local results = check([[
    expect.none("no dots", module:find("dot"))
    expect({ count = "parameter", max = 1 })
    expect.equal("name", module.name, "other")
    expect.that("never", false, "why")]])
  assert(#results == 4)
  for line, result in ipairs(results) do
    assert(not result.passed and result.origin == "spec.lua:" .. line, result.origin)
  end
  assert(results[1].offenders[1].source == "model.py:7" and results[2].offender_count == 3)
end

function tests.fractions_are_written_as_people_write_them()
  holds("expect({ count = { fields = { ['frontend_attributes.rate'] = 0.1 } }, equals = 1 })")
  local results = check("expect.equal('a', 0.1 + 0.2, 0.3) expect.equal('b', '3', 6 / 2) expect.equal('c', nil, true)")
  assert(results[1].message == "found 0.30000000000000004, wanted 0.3", results[1].message)
  assert(results[2].message == 'found "3", wanted 3' and results[3].message == "found nil, wanted true")
end

function tests.mistakes_are_errors()
  refused("local _ = module.name", "expects nothing")
  refused("return false", "result is ignored")
  refused("\n\nmodule:find({ opcode = 'dott' })", "spec.lua:3:1: unknown opcode 'dott'; did you mean 'dot'?")
  refused("module:find({ dtyp = 'f32' })", "did you mean 'dtype'?")
  refused("module:find()", "found nil")
  refused("local s = {} s.operand = s module:find(s)", "holds itself")
  refused("module:find('infeed', 'dot')", "one selector")
  refused("module:count('infeed', 'dot')", "one selector")
  refused("module.entry.root:matches({ dtype = 'f32' }, { in_loop = true })", "one selector")
  refused("module:find('dot', -1)", "not negative, not -1")
  refused("module:find_computations()", "takes a glob")
  refused("expect({ forbid = 'infeed' }, { forbid = 'dot' })", "one assertion")
  refused("module.find('dot')", "with a colon")
  refused("local _ = module.entry.root.opcod", "did you mean 'opcode'?")
  refused("module.entry.root.name = 'x'", "read-only")
  refused("expect.that('a list is always true', module:find('infeed'))", "true or false")
  refused("expect.none('not a list', module.entry.root)", "a list of instructions")
  refused("expect.equal('both nil', nil, nil)", "two strings")
  refused("expect({ count = 'dot' })", "cannot fail")
  refused("expect({ filecheck = 'a.txt' })", "not available to scripts")
  refused("module:other('before')", "no other module 'before'")
  refused("io.open('a.txt')", "not available to scripts")
end

function tests.a_selector_in_a_loop_does_not_search_the_module_each_time()
  local function searches(times)
    local find, count = graph.find, 0
    graph.find = function(...)
      count = count + 1
      return find(...)
    end
    local loop = "for _ = 1, %d do expect.that('none', not module.entry.root:matches({ op_name = 'other/*' })) end"
    holds(loop:format(times))
    graph.find = find
    return count
  end
  assert(searches(1) > 0 and searches(20) == searches(1))
  refused("module:find({ op_name = 'step/dot' }) module:find({ op_name = 'dot' })", "matches only a part")
end

function tests.a_hook_may_say_nothing()
  assert(#check("local _ = module.name", "hook") == 0)
end

function tests.a_kept_handle_goes_stale()
  local project, kept = Project.open("."), nil
  local keeper = {
    run = function(module)
      kept = module.entry.root
      return {}
    end,
  }
  run.check({ keeper }, { project = project, profile = {}, source = { name = "step.hlo", text = DUMP } })
  local finished, problem = pcall(function()
    return kept.name
  end)
  assert(not finished and problem:find("a stale instruction"), problem)
end

function tests.a_closed_module_is_not_read()
  local opened
  do
    local module <close> = require("native.hlo").load({ name = "step.hlo", text = DUMP })
    opened = graph.open(module)
  end
  local finished, problem = trouble.try(graph.find, opened, {})
  assert(not finished and problem:find("stale"), problem)
end

function tests.globs_agree_with_lua_patterns()
  math.randomseed(3)
  local function text_of(letters)
    return (("."):rep(math.random(0, 6)):gsub(".", function()
      return letters[math.random(#letters)]
    end))
  end
  for _ = 1, 5000 do
    local glob, text = text_of({ "a", "[", "*", "?" }), text_of({ "a", "[" })
    local pattern = "^" .. glob:gsub(".", { ["*"] = ".*", ["?"] = ".", ["["] = "%[" }) .. "$"
    assert(graph.glob(glob, text) == (text:find(pattern) ~= nil), glob .. " on " .. text)
  end
end

return tests
