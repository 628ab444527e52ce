"""What counts as one program: spellings that end in the parser, differences that must show, and seeded properties."""

from random import Random

import hlo_edits
import pytest
from test_diff_mutations import random_module

SUM = "sum {\n  a = f32[] parameter(0)\n  b = f32[] parameter(1)\n  ROOT c = f32[] add(a, b)\n}\n"
NEGATE = "wrapped {\n  a = f32[] parameter(0)\n  ROOT b = f32[] negate(a)\n}\n"


def module(body, before="", header=""):
    lines = "".join(f"  {line.strip()}\n" for line in body.split(";"))
    return f"HloModule m{header}\n\n{before}\nENTRY e {{\n  x = f32[] parameter(0)\n{lines}}}\n"


def call(attributes):
    return module(f'ROOT r = f32[] custom-call(x), custom_call_target="f", {attributes}')


def verdict(hlorules, a, b):
    """The verdict of diff, after checking that hash and normalize agree with it."""
    paths = hlorules.write("a.hlo", a), hlorules.write("b.hlo", b)
    found = hlorules.json("diff", *paths)["verdict"]
    hashes = {each["hash"] for each in hlorules.json("hash", *paths)["files"]}
    forms = {hlorules("normalize", path, status=0).stdout for path in paths}
    assert len(hashes) == len(forms) == (1 if found == "same" else 2)
    return found


SAME = {
    "operand shapes and percent signs": (
        module("ROOT r = f32[] add(x, x)"),
        module("ROOT %r = f32[] add(f32[] %x, /*index=1*/f32[] x)"),
    ),
    "comments and line breaks": (
        module("ROOT r = f32[2] broadcast(x), dimensions={}"),
        module("ROOT r = f32[ 2 ]{0} // why\n broadcast( x ),\n dimensions = { }"),
    ),
    "the last instruction is the root": (module("ROOT r = f32[] abs(x)"), module("r = f32[] abs(x)")),
    "a brace in a comment": (call("a={b={1 /* { */}/* , */ c=2}"), call("a={c=2, b={1}}")),
    "order of attributes": (call("a=1, b=2"), call("b=2, a=1")),
    "quoted JSON": (call('backend_config={"a":1,"b":[2]}'), call(r'backend_config="{\"b\": [2], \"a\": 1}"')),
    "tuple shorthand": (
        module("t = (f32[]) tuple(x); g = f32[] get-tuple-element(t), index=0; ROOT r = f32[] add(g, g)"),
        module("t = (f32[]) tuple(x); ROOT r = f32[] add(%t#0, %t#0)"),
    ),
    "a nested operand": (
        module("n = f32[] abs(x); ROOT r = f32[] sine(n)"),
        module("ROOT r = f32[] sine(f32[] abs(x))"),
    ),
    "an inline computation": (
        module("ROOT r = f32[] call(x, x), to_apply=sum", SUM),
        module("ROOT r = f32[] call(x, x), to_apply=" + SUM.removeprefix("sum ")),
    ),
    "async shorthand": (
        module("s = ((f32[]), f32[], s32[]) negate-start(x), async_group_id=0; ROOT d = f32[] negate-done(s)"),
        module(
            "s = ((f32[]), f32[], s32[]) async-start(x), calls=wrapped, async_group_id=0; ROOT d = f32[] async-done(s)",
            NEGATE,
        ),
    ),
    "a header that repeats the entry": (
        module("ROOT r = f32[] abs(x)"),
        module("ROOT r = f32[] abs(x)", header=", entry_computation_layout={(f32[])->f32[]}"),
    ),
    "renamed instructions under an unknown key": (
        module("a = f32[] abs(x); ROOT r = f32[] copy(x), after=%a"),
        module("b = f32[] abs(x); ROOT r = f32[] copy(x), after=%b"),
    ),
    "tuple shorthand among control predecessors": (
        module("t = (f32[]) tuple(x); ROOT r = f32[] abs(x), k=1, control-predecessors={%t#0}"),
        module(
            "t = (f32[]) tuple(x); g = f32[] get-tuple-element(t), index=0; ROOT r = f32[] abs(x), k=1, control-predecessors={g}"
        ),
    ),
    "order of dead code": (
        module("a = f32[] abs(x); b = f32[] sine(x); ROOT r = f32[] copy(x)"),
        module("b = f32[] sine(x); a = f32[] abs(x); ROOT r = f32[] copy(x)"),
    ),
    "order of control predecessors": (
        module("a = f32[] abs(x); b = f32[] sine(x); ROOT r = f32[] add(a, b), control-predecessors={a, b}"),
        module("a = f32[] abs(x); b = f32[] sine(x); ROOT r = f32[] add(a, b), control-predecessors={b, a}"),
    ),
    "metadata with braces and escapes": (
        module(r'a = f32[] abs(x), metadata={op_name="a"}; ROOT r = f32[] abs(a), metadata={op_name="}\"\\"}'),
        module("a = f32[] abs(x); ROOT r = f32[] abs(a)"),
    ),
}

CHANGED = {
    "a group, and a leaf that is one but for a space": (call("a={b={} ?}"), call("a={b={ }?}")),
    "one value or two copies": (
        module("a = f32[] abs(x); ROOT r = f32[] add(a, a)"),
        module("a = f32[] abs(x); b = f32[] abs(x); ROOT r = f32[] add(a, b)"),
    ),
    "names that differ only in their suffix": (
        module("a.1 = f32[] abs(x); a.2 = f32[] sine(x); ROOT r = f32[] subtract(a.1, a.2)"),
        module("a.1 = f32[] abs(x); a.2 = f32[] sine(x); ROOT r = f32[] subtract(a.2, a.1)"),
    ),
    "an unknown opcode": (module("ROOT r = f32[] twist(x)"), module("ROOT r = f32[] twirl(x)")),
    "an unknown attribute": (call("novel={a=1}"), call("novel={a=2}")),
    "an attribute called name": (call("name=a"), call("name=b")),
    "an attribute called shape": (call("shape=a"), call("shape=b")),
    "the text of a number": (
        call('backend_config={"a":9007199254740992}'),
        call('backend_config={"a":9007199254740993}'),
    ),
    "a number and a string": (call('backend_config={"a":1}'), call('backend_config={"a":"1"}')),
    "an attribute after metadata": (
        module('a = f32[] abs(x), metadata={op_name="a"}; ROOT r = f32[] abs(a), metadata={op_name="\\""}, k=1'),
        module('a = f32[] abs(x), metadata={op_name="a"}; ROOT r = f32[] abs(a), metadata={op_name="\\""}, k=2'),
    ),
    "an attribute that starts like an earlier one": (
        module("a = f32[] abs(x), k=1; b = f32[] abs(a), k=1; c = f32[] abs(b), k=1; ROOT r = f32[] abs(c), k=1"),
        module("a = f32[] abs(x), k=1; b = f32[] abs(a), k=1; c = f32[] abs(b), k=1; ROOT r = f32[] abs(c), k=12"),
    ),
    "a callee under an unknown key": (
        module("ROOT r = f32[] twist(x), helper=sum", SUM + NEGATE),
        module("ROOT r = f32[] twist(x), helper=wrapped", SUM + NEGATE),
    ),
    "instructions under an unknown key": (
        module("a = f32[] abs(x); b = f32[] sine(x); ROOT r = f32[] add(a, b), k=1, after={%a, %b}"),
        module("b = f32[] abs(x); a = f32[] sine(x); ROOT r = f32[] add(b, a), k=1, after={%a, %b}"),
    ),
    "a word that is also a computation's name": (
        module("ROOT r = f32[] twist(x), mode=sum", SUM + SUM.replace("sum", "max")),
        module("ROOT r = f32[] twist(x), mode=max", SUM + SUM.replace("sum", "max")),
    ),
    "a repeated set of axes": (
        call("sharding={mesh['a'=2,'b'=2], [], manual={'a'}, manual={'b'}}"),
        call("sharding={mesh['a'=2,'b'=2], [], manual={'b'}}"),
    ),
    "which key names which callee": (
        module("ROOT r = f32[] twist(x), a={%sum, %wrapped}, b={%sum}", SUM + NEGATE),
        module("ROOT r = f32[] twist(x), a={%sum}, b={%wrapped, %sum}", SUM + NEGATE),
    ),
    "order of words in a payload": (call('frontend_attributes={o="{x,y}"}'), call('frontend_attributes={o="{y,x}"}')),
    "a computation that nothing calls": (module("ROOT r = f32[] abs(x)"), module("ROOT r = f32[] abs(x)", SUM)),
    "dead code": (module("ROOT r = f32[] abs(x)"), module("d = f32[] sine(x); ROOT r = f32[] abs(x)")),
    "a header that does not repeat the entry": (
        module("ROOT r = f32[2,2]{1,0} broadcast(x)"),
        module("ROOT r = f32[2,2]{1,0} broadcast(x)", header=", entry_computation_layout={(f32[])->f32[2,2]{0,1}}"),
    ),
    "which channels are equal": (
        module("a = f32[] all-reduce(x), channel_id=1; ROOT r = f32[] all-reduce(a), channel_id=1"),
        module("a = f32[] all-reduce(x), channel_id=1; ROOT r = f32[] all-reduce(a), channel_id=2"),
    ),
}


@pytest.mark.parametrize("name", SAME)
def test_spellings_of_one_program_are_the_same(hlorules, name):
    assert verdict(hlorules, *SAME[name]) == "same"


@pytest.mark.parametrize("name", CHANGED)
def test_a_difference_shows(hlorules, name):
    assert verdict(hlorules, *CHANGED[name]) == "changed"


def test_line_order_counts_only_in_a_schedule(hlorules):
    bodies = [
        f"{first}; ROOT r = f32[] add(a, b)"
        for first in ("a = f32[] abs(x); b = f32[] sine(x)", "b = f32[] sine(x); a = f32[] abs(x)")
    ]
    assert verdict(hlorules, *map(module, bodies)) == "same"
    assert verdict(hlorules, *(module(body, header=", is_scheduled=true") for body in bodies)) == "schedule"


def test_without_rules_a_name_counts(hlorules):
    hlorules.write("configs/cases/.keep", "")
    hlorules.write("configs/profiles/bare.yaml", "extends: default\nwithout: [names]\n")
    paths = [hlorules.write(name, module(f"ROOT {name} = f32[] abs(x)")) for name in "ab"]
    hlorules("diff", "-q", *paths, status=0)
    hlorules("diff", "-q", "--profile", "bare", *paths, status=1)


def hashes(hlorules, modules):
    paths = [hlorules.write(f"{number}.hlo", each.text()) for number, each in enumerate(modules)]
    return [each["hash"] for each in hlorules.json("hash", *paths)["files"]]


@pytest.mark.parametrize("seed", range(12))
def test_renaming_and_reordering_never_change_the_hash(hlorules, seed):
    random = Random(seed)
    original = random_module(random)
    for edit in [hlo_edits.add_dead_code, hlo_edits.add_control_edge] * 4:
        original = hlo_edits.edited(original, edit, random)[0]
        original = hlo_edits.renamed(original, random)[0]
    copies = [hlo_edits.renamed(original, random)[0] for _ in range(10)]
    for copy in copies:
        for computation in copy.computations:
            hlo_edits.shuffle(computation, random)
    assert len({copy.text() for copy in copies}) == len(copies)
    assert len(set(hashes(hlorules, [original, *copies]))) == 1


FIELD_EDITS = [
    hlo_edits.edit_opcode,
    hlo_edits.edit_literal,
    hlo_edits.edit_type,
    hlo_edits.edit_layout,
    hlo_edits.edit_index,
    hlo_edits.add_attribute,
    hlo_edits.rewire,
    hlo_edits.add_control_edge,
    hlo_edits.insert_instruction,
    hlo_edits.copy_shared_value,
    hlo_edits.add_dead_code,
]


@pytest.mark.parametrize("seed", range(12))
def test_editing_one_field_or_edge_always_changes_the_hash(hlorules, seed):
    random = Random(seed)
    original = random_module(random)
    results = [hlo_edits.edited(original, edit, random) for edit in FIELD_EDITS * 4]
    before, *after = hashes(hlorules, [original, *(result[0] for result in results if result)])
    assert len(after) > 30
    assert before not in after


def test_a_broken_link_to_a_rule_is_not_passed_over(hlorules):
    hlorules.write("configs/cases/.keep", "")
    hlorules.write("rules/.keep", "").with_name("names.lua").symlink_to("../missing/names.lua")
    done = hlorules("hash", "-", stdin=module("ROOT r = f32[] abs(x)"), status=2)
    assert done.stderr.startswith("rules/names.lua: this link")


CHANNELS = (
    "a = f32[] all-reduce(x), channel_id={}, to_apply=sum; ROOT b = f32[] all-reduce(a), channel_id={}, to_apply=sum"
)
KERNEL = 'ROOT r = f32[] custom-call(x), custom_call_target="tpu_custom_call", backend_config='
# One thread reads these in turn, and remembers shapes, attributes and what rules made of them.
NEIGHBOURS = {
    "a word that becomes a computation's name": (
        call("helper=wrapped"),
        call("helper=wrapped").replace("\n\n", "\n" + NEGATE, 1),
    ),
    "callees at other places": (
        module("ROOT r = f32[] abs(x), helper=%wrapped", NEGATE + SUM),
        module("ROOT r = f32[] abs(x), helper=%wrapped", SUM + NEGATE),
    ),
    "unknown opcodes in another order": (
        module("a = f32[] first(x); b = f32[] first(a); c = f32[] second(b); ROOT d = f32[] second(c)"),
        module("a = f32[] second(x); b = f32[] second(a); c = f32[] first(b); ROOT d = f32[] first(c)"),
    ),
    "ids": (module(CHANNELS.format(1, 2), SUM), module(CHANNELS.format(2, 2), SUM)),
    "a masked kernel": (module(KERNEL + '{"custom_call_config":{"body":"<mosaic_body>"}}'),) * 2,
    "an elided constant": (module("a = f32[99] constant({...}); ROOT b = f32[99] constant({...})"),) * 2,
}


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_a_dump_does_not_depend_on_those_read_before_it(hlorules, name):
    a, b = (hlorules.write(f"{number}.hlo", text) for number, text in enumerate(NEIGHBOURS[name]))
    alone = {path: hlorules.json("hash", path)["files"][0] for path in (a, b)}
    assert hlorules.json("hash", a, b, a)["files"] == [alone[a], alone[b], alone[a]]
