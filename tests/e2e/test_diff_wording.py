"""A line of a report names its cause: whose layout changed, which value an operand has, and what is called."""

import pytest
from test_diff_changes import V, module

HOST = "f32[8]{0:S(5)}"


@pytest.fixture
def changes(hlorules):
    def run(a, b, *options):
        paths = hlorules.write("a.hlo", a), hlorules.write("b.hlo", b)
        return hlorules.json("diff", *paths, *options, status=1)["changes"]

    return run


@pytest.fixture
def only_field(changes):
    def run(a, b, *options):
        (change,) = changes(a, b, *options)
        (field,) = change["fields"]
        return field

    return run


def tuple_of(count, changed=None):
    return "(" + ", ".join((changed or {}).get(i, V) for i in range(count)) + ")"


def layout(parameters, result):
    return f", entry_computation_layout={{{parameters}->{result}}}"


def wide(header, first=V):
    """40 parameters, of which the last 20 are the outputs."""
    lines = [f'p{i} = {V if i else first} parameter({i}), metadata={{op_name="w{i}"}}' for i in range(40)]
    return module(*lines, f"t = {tuple_of(20)} tuple({', '.join(f'p{i}' for i in range(20, 40))})", header=header)


@pytest.mark.parametrize(
    ("old", "shared"),
    [("", {}), (layout(tuple_of(40), tuple_of(20)), {}), (layout(tuple_of(40, {1: HOST}), tuple_of(20)), {1: HOST})],
    ids=["no layout", "the implied one", "one of its own"],
)
@pytest.mark.parametrize(
    ("parameters", "outputs", "place", "owner"),
    [({37: HOST}, {}, 37, "parameter w37 (#37)"), ({}, {17: HOST}, 57, "output #17")],
)
def test_a_layout_names_its_owner(only_field, old, shared, parameters, outputs, place, owner):
    a, b = wide(old), wide(layout(tuple_of(40, shared | parameters), tuple_of(20, outputs)))
    name = f"entry_computation_layout[{place}]"
    assert only_field(a, b) == {"field": name, "a": V, "b": HOST, "details": [f"{V} → {HOST} for {owner}"]}
    assert only_field(b, a) == {"field": name, "a": HOST, "b": V, "details": [f"{HOST} → {V} for {owner}"]}


@pytest.mark.parametrize(
    ("parameters", "result", "owner"),
    [
        (f"(((), {V}, ({V}, {HOST})), {V})", V, "element {2,1} of parameter p (#0)"),
        (f"(((), {V}, ({V}, {V})), {HOST})", V, "parameter q (#1)"),
        (f"(((), {V}, ({V}, {V})), {V})", HOST, "the output"),
    ],
)
def test_a_layout_is_found_among_nested_tuples(only_field, parameters, result, owner):
    lines = [f"p = ((), {V}, ({V}, {V})) parameter(0)", f"q = {V} parameter(1)"]
    field = only_field(module(*lines), module(*lines, header=layout(parameters, result)))
    assert field["details"] == [f"{V} → {HOST} for {owner}"]


def test_a_layout_follows_from_a_parameter_only_as_far_as_that_changed(changes):
    half = "bf16[8]{0}"
    a = wide(layout(tuple_of(40, {1: HOST}), tuple_of(20)))
    (only,) = changes(a, wide(layout(tuple_of(40, {0: half, 1: HOST}), tuple_of(20)), half))
    assert only["b"] == ["p0"]
    header, parameter = changes(a, wide(layout(tuple_of(40, {0: half}), tuple_of(20)), half))
    assert (header["fields"][1]["details"], parameter["b"]) == ([f"{HOST} → {V} for parameter w1 (#1)"], ["p0"])


def test_a_layout_that_is_malformed_names_nothing(only_field):
    a, b = (module(f"p = {V} parameter(0)", header=f", entry_computation_layout={{{x}}}") for x in (V, HOST))
    assert only_field(a, b) == {"field": "entry_computation_layout[0]", "a": V, "b": HOST}


def test_a_file_cut_before_its_entry_gives_the_number_alone(only_field):
    a, b = (f"HloModule m{layout(f'({x})', V)}\nf {{\n inner = {V} parameter(0)\n}}\n" for x in (V, HOST))
    assert only_field(a, b, "--partial")["details"] == [f"{V} → {HOST} for parameter #0"]


def rewired(define):
    """Two values that both sides use. `r` takes the other one, and they exchange names, as JAX's counters do."""

    def side(first, second):
        lines = [f"p = {V} parameter(0)", *define(first, 0), *define(second, 1)]
        lines += [f"s = {V} sine({first})", f"c = {V} cosine({second})", f"d = {V} subtract(s, c)"]
        return module(*lines, f"r = {V} multiply(d, x)")

    return side("x", "y"), side("y", "x")


def chain(name, i, *opcodes):
    names = [f"{name}{k}" for k in range(len(opcodes))] + [name]
    lines = [f"{names[k + 1]} = {V} {opcode}({names[k]})" for k, opcode in enumerate(opcodes)]
    return [f"{names[0]} = f32[] constant({i + 2})", *lines]


def slice_of(name, i, shape=V, metadata=""):
    return [f"{name} = {shape} slice(p), slice={{[{i}:8]}}{metadata}"]


def at_line(line):
    return f', metadata={{source_file="/src/m.py" source_line={line}}}'


@pytest.mark.parametrize(
    ("define", "old", "new"),
    [
        (chain, "constant %x (2)", "constant %x (3)"),
        (lambda x, i: chain(x, i, "broadcast"), "broadcast %x (from constant 2)", "broadcast %x (from constant 3)"),
        (
            lambda x, i: chain(x, i, "convert", "broadcast", "reshape"),
            "reshape %x (from constant 2)",
            "reshape %x (from constant 3)",
        ),
        (lambda x, i: chain(x, i, *["reshape"] * 9), "reshape %x, now %y", "reshape %x, formerly %y"),
        (lambda x, i: slice_of(x, i, f"f32[{8 - i}]"), "slice %x, f32[8]{0}", "slice %x, f32[7]{0}"),
        (lambda x, i: slice_of(x, i, metadata=at_line(i + 4)), "slice %x at m.py:4", "slice %x at m.py:5"),
        (lambda x, i: slice_of(x, i, metadata=at_line(4)), "slice %x, now %y", "slice %x, formerly %y"),
        (
            lambda x, i: [f"{x} = s32[31] constant({{{'1,' * 30}{i}}})"],
            f"constant %x ({{{'1,' * 19}1...), now %y",
            f"constant %x ({{{'1,' * 19}1...), formerly %y",
        ),
    ],
    ids=["constant", "broadcast", "chain", "too long a chain", "shape", "line", "one line", "long literal"],
)
def test_operands_of_one_name_are_told_apart(only_field, define, old, new):
    assert only_field(*rewired(define)) == {"field": "operand.1", "a": old, "b": new}


def test_roots_of_one_name_are_told_apart(only_field):
    a = module(f"p = {V} parameter(0)", f"ROOT x = {V} sine(p)", f"y = {V} cosine(p)")
    b = module(f"p = {V} parameter(0)", f"y = {V} sine(p)", f"ROOT x = {V} cosine(p)")
    assert only_field(a, b) == {"field": "root", "a": "x, now %y", "b": "x, formerly %y"}


def test_an_id_that_reads_alike_is_put_in_words(only_field):
    def program(*ids):
        lines = [f"v{i + 1} = {V} collective-permute(v{i}), channel_id={channel}" for i, channel in enumerate(ids)]
        return module(f"v0 = {V} parameter(0)", *lines)

    field = only_field(program(1, 1, 2), program(2, 2, 2))
    assert field["details"] == ["stands for something else now, though both sides read 2"]


@pytest.mark.parametrize(
    ("computation", "attributes", "name"),
    [
        ("my.op.1", "", "my.op"),
        ("my.op", "", "my.op"),
        ("layer.0.feed-forward.12.clone.3", "", "layer.0.feed-forward"),
        ("f.1.sunk.clone_spmd", "", "f"),
        ("clone.1", "", "clone"),
        ("my.v.2.1", ', composite.name="my.v.2"', "my.v.2"),
    ],
)
def test_a_call_is_named_without_the_suffixes_of_xla(hlorules, computation, attributes, name):
    def program(k):
        call = f'c = {V} call(p), to_apply={computation}, frontend_attributes={{k="{k}"{attributes}}}'
        return module(f"p = {V} parameter(0)", call, before=f"{computation} {{\n x = {V} parameter(0)\n}}\n")

    result = hlorules("diff", hlorules.write("a", program(1)), hlorules.write("b", program(2)), status=1)
    assert f"1. modified call {name}\n" in result.stdout
