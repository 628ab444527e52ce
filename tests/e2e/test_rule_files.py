"""Loading a project's rule files, and the sandbox that they run in."""

import pytest

ABOUT = 'about = "A test.",'


def dump(attributes):
    return f"HloModule m\nENTRY e {{\n  stamped = f32[] custom-call(), {attributes}\n}}\n"


@pytest.fixture
def diff(hlorules):
    def run(rule, a='tag="a@1"', b='tag="a@2"', status=0, profile="", rules="mine"):
        hlorules.write("rules/mine.lua", rule)
        hlorules.write("configs/profiles/p.yaml", f"extends: default\nrules: [{rules}]\n{profile}")
        hlorules.write("configs/cases/.keep", "")
        hlorules.write("a.hlo", dump(a))
        hlorules.write("b.hlo", dump(b))
        return hlorules("diff", "--profile", "p", "a.hlo", "b.hlo", status=status)

    return run


def rewriting(body):
    return f'return {{ {ABOUT}\n  {{ field = "tag", rewrite = function(value)\n    {body}\n  end }},\n}}'


@pytest.mark.parametrize(
    "binding",
    [
        'field = "tag", drop = true',
        'field = { "tag" }, renumber = "tags"',
        'field = "tag", where = { opcode = { "add", "custom-call" }, shape = "f32[]" }, drop = true',
        'field = "tag", rewrite = function(tag) return tag:match("^[^@]*") end',
        'field = "tag", rewrite = (1 - lpeg.P("@")) ^ 0',
        'field = "tag", rewrite = lpeg.Cs((lpeg.R("09") / "" + 1) ^ 0)',
        'field = "tag", rewrite = function() return hlo.ABSENT end',
        'field = "tag", rewrite = require("lpeg").P("a") * lpeg.Cc(hlo.ABSENT)',
        'field = "tag", rewrite = function(tag) function stem() return tag:sub(1, 1) end return stem() end',
        'where = { opcode = "custom-call" }, instruction = function(it) return { tag = it.shape } end',
    ],
)
def test_each_action_absorbs_the_noise(diff, binding):
    diff(f"return {{ {ABOUT} {{ {binding} }} }}")


@pytest.mark.parametrize(
    "binding",
    [
        'field = "tag", where = { opcode = "add" }, drop = true',
        'field = "tag", rewrite = lpeg.P("z")',
        'field = "tag", rewrite = function() end',
        'field = "tag", rewrite = lpeg.P("a") / function() return nil end',
        'field = "other", drop = true',
    ],
)
def test_a_binding_that_does_not_apply_hides_nothing(diff, binding):
    diff(f"return {{ {ABOUT} {{ {binding} }} }}", status=1)


def test_only_text_after_a_nil_is_a_note(diff):
    assert "note" not in diff(rewriting('return value:match("(.*)@(.*)")')).stdout
    assert "note: unread" in diff(rewriting('return nil, "unread"'), status=1).stdout


def test_a_bom_and_crlf_change_nothing(diff):
    diff("\ufeff" + rewriting('return ""').replace("\n", "\r\n"))


@pytest.mark.parametrize(
    ("binding", "message"),
    [
        ('{ field = "tag",\n dorp = true }', "5: unknown key 'dorp'; did you mean 'drop'?"),
        ('{ field = "tag", drop = "yes" }', "4: 'drop' must be a boolean, not a string"),
        ('{ field = "tag" }', "4: a binding needs exactly one of"),
        ('{ field = "tag", drop = true, renumber = "x" }', "4: a binding needs exactly one of"),
        ("{ drop = true }", "4: a binding needs a 'field'"),
        ('{ field = "a..b", drop = true }', "4: the path 'a..b' has an empty key"),
        ('{ field = "**.b", drop = true }', "4: a path cannot start with '**'"),
        ('{ field = "frontend_attributes.xla.id", drop = true }', "4: the key 'xla.id' has a dot in it"),
        ('{ field = "control-predecessors", drop = true }', "4: 'control-predecessors' is part of the graph"),
        ('{ field = "tag", drop = true, where = { ["a.**.b"] = 1 } }', "4: a path in 'where' cannot"),
        ('{ field = "tag", drop = true, where = { opcode = nil } }', "4: 'where' is empty"),
        ('replaces = { "namse" }', "4: unknown rule 'namse'; did you mean 'names'?"),
        ('replaces = { "mine" }', "4: a rule cannot replace itself"),
        ('{ field = "tag", drop = true, known = true }', "4: 'known' goes with 'renumber'"),
        ('{ field = "tag", drop = true,\n where = { opcode = {} } }', "5: each value in 'where' must be"),
        ('{ field = "tag", drop = true, where = { "add" } }', "4: a path is a dotted string or a list of keys"),
        ("{ instruction = print }", "4: 'instruction' takes no 'field', and needs an opcode"),
        ('{ "tag", drop = true }', "4: unexpected item without a key"),
        ("exmaples = {}", "4: unknown key 'exmaples'; did you mean 'examples'?"),
        ('{ field = "tag" drop = true }', "4: '}' expected"),
        ("options = hlo.options()", "4: hlo.options takes a table"),
        ('{ field = "tag", rewrite = hlo.lazy("lib.absent", "f") }', "4: cannot require 'lib.absent'"),
        ('{ field = "tag", rewrite = hlo.lazy("lib.escapes", "f") }', "4: 'lib.escapes' has no function 'f'"),
        ("{ field = tag, drop = true }", "4: 'tag' is not declared"),
    ],
)
def test_a_faulty_rule_names_its_line(diff, binding, message):
    rule = f'return {{ {ABOUT} -- {{ "\n  --[[ }} ]] {{ field = "}}\\"", drop = true }},\n\n  {binding},\n}}'
    assert diff(rule, status=2).stderr.startswith("rules/mine.lua:" + message)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("", "must return a table"),
        ('return { { field = "tag", drop = true } }', "needs an 'about'"),
        (f"return {{ {ABOUT} }}", "needs at least one binding"),
        ("\x1bLuaT\x00", "binary chunk"),
    ],
)
def test_a_file_that_is_no_rule_is_refused(diff, rule, message):
    error = diff(rule, status=2).stderr
    assert error.startswith("rules/mine.lua:1: ")
    assert message in error


def test_an_unknown_rule_names_the_profiles_line(diff):
    error = diff("", rules="mien", status=2).stderr
    assert error == "configs/profiles/p.yaml:2:9: unknown rule 'mien'; did you mean 'mine'?\n"
    assert "unknown rule" in diff("", rules="../rules/mine", status=2).stderr


def test_options_come_from_the_profile(diff):
    rule = f'local o = hlo.options({{ key = "other" }}) return {{ {ABOUT} {{ field = o.key, drop = true }} }}'
    diff(rule, status=1)
    diff(rule, profile="options: {mine: {key: tag}}")
    error = diff(rule, profile="options: {mine: {kye: tag}}", status=2).stderr
    assert error.startswith("configs/profiles/p.yaml:3:")
    assert "no option 'kye'; did you mean 'key'?" in error
    assert "must be a string" in diff(rule, profile="options: {mine: {key: [tag]}}", status=2).stderr


def test_rewrites_run_in_the_order_of_the_profile(diff, hlorules):
    hlorules.write("rules/second.lua", rewriting('return value == "first" and "same" or nil'))
    first = rewriting('return value == "a@1" and "first" or nil')
    diff(first, b='tag="same"', rules="mine, second")
    diff(first, b='tag="same"', rules="second, mine", status=1)


def test_a_rule_leaves_out_those_it_replaces(diff):
    diff(
        f'return {{ {ABOUT} replaces = {{ "channel-ids" }}, {{ field = "tag", drop = true }} }}',
        "channel_id=1",
        "channel_id=2",
        1,
    )


def test_a_projects_files_win_over_the_embedded_ones(diff, hlorules, repository):
    hlorules.write("rules/replica-groups.lua", (repository / "rules/replica-groups.lua").read_text())
    hlorules.write("lua/lib/replica_groups.lua", 'return { canonical = function() return "{}" end }')
    diff(rewriting("return nil"), "replica_groups={{0,1}}", "replica_groups={{1,0}}")
    hlorules.write("rules/replica-groups.lua", rewriting("return nil"))
    diff(rewriting("return nil"), "replica_groups={{0,1}}", "replica_groups={{1,0}}", status=1)


@pytest.mark.parametrize(
    "name", ["io", "os", "debug", "package", "load", "loadfile", "dofile", "coroutine", "xpcall", "_G"]
)
def test_the_hosts_globals_are_not_there(diff, name):
    error = diff(rewriting(f"return {name}"), status=2).stderr
    assert error.startswith(f"rules/mine.lua:3: '{name}' is not ")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('error("no tag")', "3: no tag"),
        ("return value.x.y", "3: attempt to index"),
        ("return valeu", "3: 'valeu' is not declared"),
        ('local fs = require("native.fs")', "3: cannot require 'native.fs'"),
        ('local up = require("lib..lib.patterns")', "3: cannot require"),
        ("local n = math.random()", "3: attempt to call"),
        ("local t = setmetatable({}, { __gc = print })", "3: __gc and __mode are not available"),
        ('getmetatable("").__index = {}', "3: attempt to index a nil value"),
        ("for _ in pairs({ [{}] = 1 }) do end", "3: cannot iterate over keys of type table"),
        ("return true", "2: "),
        ("return {}", "2: "),
        ('return ("x"):rep(1 << 30)', "2: stopped for using more than"),
        ("local function deep() return 1 + deep() end deep()", "3: stack overflow"),
    ],
)
def test_a_rule_that_goes_wrong_names_its_line_and_the_instruction(diff, body, message):
    error = diff(rewriting(body), status=2).stderr
    assert error.startswith("rules/mine.lua:" + message)
    assert "stamped" in error


def test_a_loop_is_stopped_at_the_scripts_own_line_even_in_a_library_that_catches_errors(diff, hlorules):
    hlorules.write("lua/lib/spin.lua", "while true do pcall(function() while true do end end) end")
    error = diff(rewriting('require("lib.spin")'), status=2).stderr
    assert error.startswith("rules/mine.lua:3: stopped after 5 seconds")
    assert "stamped" in error


def test_next_walks_a_large_table_within_the_budget(diff):
    body = """local t, sum = {}, 0
      for key = 1, 10000 do t[key] = key end
      for key in next, t do sum, t[key], t[key + 1] = sum + key, nil, nil end
      return value == "a@1" and sum .. tostring(next(t)) .. next({ 1, 2, 3 }, 1) or nil"""
    diff(rewriting(body), b='tag="25000000nil2"')


def test_keys_come_in_order_and_addresses_never_show(diff):
    body = """local t, seen = { z = 1, a = 1, [2] = 1, [true] = 1, m = 1, [-1] = 1 }, {}
      for key in pairs(t) do seen[#seen + 1] = tostring(key) end
      for key in next, t do seen[#seen + 1] = tostring(key) end
      for _, key in pairs(setmetatable({}, { __pairs = function() return ipairs({ "own" }) end })) do
        seen[#seen + 1] = key
      end
      return value == "a@1" and table.concat(seen) .. tostring({}) or nil"""
    diff(rewriting(body), b='tag="true-12amztrue-12amzowntable"')


def test_a_rule_cannot_change_anothers_libraries(diff, hlorules):
    hlorules.write("rules/second.lua", rewriting("return string.upper(tostring(1)) .. table.concat({})"))
    diff("string.upper, table.concat, tostring = nil, nil, error " + rewriting("return nil"), rules="mine, second")
