"""What `diff` says of one change: its fields, its count, its consequences, its rank and its source."""

import pytest

V = "f32[8]{0}"
M = "f32[8,8]{1,0}"
DOT = "lhs_contracting_dims={1}, rhs_contracting_dims={0}"
SUM = "sum {\n x = f32[] parameter(0)\n y = f32[] parameter(1)\n ROOT s = f32[] add(x, y)\n}\n"


def module(*lines, header="", before=""):
    return f"HloModule m{header}\n{before}ENTRY e {{\n" + "\n".join(lines) + "\n}\n"


@pytest.fixture
def diff(hlorules):
    def run(a, b, verdict="changed"):
        report = hlorules.json("diff", hlorules.write("a.hlo", a), hlorules.write("b.hlo", b), status=1)
        assert report["verdict"] == verdict
        return report

    return run


@pytest.fixture
def only_change(diff):
    def run(a, b, **options):
        (change,) = diff(a, b, **options)["changes"]
        return change

    return run


def fields(change):
    return [(field["field"], field.get("a"), field.get("b")) for field in change["fields"]]


def outline(changes):
    return [(change["kind"], change.get("opcode"), change["count"]) for change in changes]


def test_equal_programs_have_no_changes(hlorules):
    a, b = module(f"p = {V} parameter(0)"), module(f"q = {V} parameter(0)")
    report = hlorules.json("diff", hlorules.write("a", a), hlorules.write("b", b), status=0)
    assert (report["verdict"], report["changes"]) == ("same", [])


def test_a_json_key_is_named_by_its_path(only_change):
    def call(config):
        return module(f'c = {V} custom-call(), custom_call_target="k", backend_config={config}')

    change = only_change(call('{"a":{"tiles":[1,2],"z":1},"old":1}'), call('{"a":{"z":1,"tiles":[1,4]}}'))
    assert fields(change) == [("backend_config.a.tiles[1]", "2", "4"), ("backend_config.old", "1", None)]


def test_an_element_of_a_constant_is_named_in_row_major_order(only_change):
    a = module("c = s32[1,1,2,3] constant({ { /*i0=0*/ { /*i1=0*/ {1, 2, 3}, {4, 5, 6} } } })")
    assert fields(only_change(a, a.replace("5", "-5"))) == [("literal[4]", "5", "-5")]


def test_many_differing_elements_are_counted(only_change):
    a, b = (module(f"c = s32[30] constant({{{', '.join(str(i * step) for i in range(30))}}})") for step in (1, 2))
    change = only_change(a, b)
    assert fields(change)[0] == ("literal[1]", "1", "2")
    assert change["notes"] == ["29 of the 30 items of literal differ"]


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([1, 2, 9, 4, 5], ("shape[2]", "f32[3]{0}", "f32[9]{0}")),
        ([1, 2, 8, 9, 3, 4, 5], ("shape[2]", None, "f32[8]{0}, f32[9]{0}")),
        ([1, 2, 3, 4], ("shape[4]", "f32[5]{0}", None)),
        ([7, 7, 2, 3, 4, 5], ("shape[0]", "f32[1]{0}", "f32[7]{0}, f32[7]{0}")),
    ],
)
def test_a_long_tuple_shape_is_narrowed_to_what_differs(only_change, sizes, expected):
    a, b = (module(f"p = ({', '.join(f'f32[{n}]' for n in each)}) parameter(0)") for each in ([1, 2, 3, 4, 5], sizes))
    assert fields(only_change(a, b)) == [expected]


def test_a_long_value_is_cut_to_where_it_differs(only_change):
    a, b = (module(f'c = {V} custom-call(), custom_call_target="{"x" * 9000}{word}{"y" * 9000}"') for word in "AB")
    ((_, old, new),) = fields(only_change(a, b))
    assert "xAy" in old
    assert "xBy" in new
    assert len(new) < 4100


def test_a_rewired_operand_says_which_element_it_takes(only_change):
    lines = [f"p = ({V}, {V}) parameter(0)", *(f"g{i} = {V} get-tuple-element(p), index={i}" for i in (0, 1))]
    a, b = (module(*lines, f"s = {V} subtract(g0, g1)", f"r = {V} add(s, {name})") for name in ("g0", "g1"))
    assert fields(only_change(a, b)) == [("operand.1", "%g0 (element 0 of %p)", "%g1 (element 1 of %p)")]


def test_a_header_change_names_the_donated_parameter(only_change):
    lines = [f'p = {V} parameter(0), metadata={{op_name="weights"}}', f"r = {V} negate(p)"]
    change = only_change(module(*lines, header=", input_output_alias={ {}: (0, {}, may-alias) }"), module(*lines))
    assert change["kind"] == "module"
    assert change["fields"][0]["details"] == ["1 parameter no longer donated to a result: weights (#0)"]


def layers(count, inside=lambda i: f"t{i} = {M} tanh(d{i})", shared=()):
    lines = [f"t-1 = {M} parameter(0)", f"w = {M} parameter(1)", *shared]
    for i in range(count):
        lines += [f"d{i} = {M} dot(t{i - 1}, w), {DOT}", inside(i)]
    return module(*lines)


def test_a_repeated_change_is_one_entry(only_change):
    change = only_change(layers(32), layers(32).replace("tanh", "logistic"))
    assert (change["count"], change["b"]) == (32, [f"t{i}" for i in range(32)])
    assert fields(change) == [("opcode", "tanh", "logistic")]


def test_repeats_are_counted_although_they_share_a_constant(only_change):
    scale = ["c = f32[] constant(2)", f"s = {M} broadcast(c), dimensions={{}}"]
    change = only_change(layers(6), layers(6, lambda i: f"m{i} = {M} multiply(d{i}, s)\nt{i} = {M} tanh(m{i})", scale))
    assert outline([change]) == [("added", "multiply", 6)]
    assert outline(change["downstream"]) == [("modified", "tanh", 6)]


def test_one_of_ten_thousand_layers_is_found(only_change):
    change = only_change(layers(10_000), layers(10_000, lambda i: f"t{i} = {M} {'abs' if i == 7777 else 'tanh'}(d{i})"))
    assert change["b"] == ["t7777"]


def test_an_insertion_is_found_in_a_deep_chain(only_change):
    lines = [f"v0 = {V} parameter(0)", *(f"v{i + 1} = {V} negate(v{i})" for i in range(100_000))]
    a = module(*lines)
    b = a.replace(f"v60001 = {V} negate(v60000)", f"w = {V} abs(v60000)\nv60001 = {V} negate(w)")
    change = only_change(a, b)
    assert (change["kind"], change["b"], change["downstream"][0]["b"]) == ("added", ["w"], ["v60001"])


def test_a_new_type_is_listed_under_the_parameter_that_brings_it(only_change):
    callee = f"f {{\n x = {V} parameter(0)\n ROOT y = {V} exponential(x)\n}}\n"
    a = module(f"p = {V} parameter(0)", f"n = {V} negate(p)", f"c = {V} call(n), to_apply=f", before=callee)
    change = only_change(a, a.replace("f32", "bf16"))
    assert change["b"] == ["p"]
    assert sorted(name for each in change["downstream"] for name in each["b"]) == ["c", "n", "x", "y"]


def test_a_new_sharding_is_listed_under_the_parameter(diff):
    def sharded(sharding):
        lines = [f"p = {M} parameter(0), sharding={sharding}", f"q = {M} parameter(1)"]
        lines += [f"{op}0 = {M} {op}(p), sharding={sharding}" for op in ("reshape", "copy")]
        whole = ", ".join(["{replicated}"] * 4 + [sharding])
        return module(*lines, f"t = ({', '.join([M] * 5)}) tuple(q, q, q, copy0, reshape0), sharding={{{whole}}}")

    (change,) = diff(sharded("{devices=[2,1]<=[2]}"), sharded("{devices=[1,2]<=[2]}"))["changes"]
    assert change["b"] == ["p"]
    assert [fields(each)[0][0] for each in change["downstream"] if each["b"] == ["t"]] == ["sharding[4]"]


def test_a_large_new_part_is_not_hidden_under_a_reshaped_operand(diff):
    a = module(f"p = {V} parameter(0)", f"n = {V} negate(p)", before=SUM)
    lines = ["p = f16[8]{0} parameter(0)", "q = f16[8]{0} parameter(1)", "s = f16[8]{0} add(p, q)"]
    b = module(*lines, "r = f16[8]{0} all-reduce(s), to_apply=sum", "n = f16[8]{0} negate(r)", before=SUM)
    assert any(change["kind"] == "added" and "r" in change["b"] for change in diff(a, b)["changes"])


def test_collectives_and_products_come_first(diff):
    def program(number, product, collective):
        return module(
            f"p = {M} parameter(0)",
            f"c = f32[] constant({number})",
            f"k = {M} dot(p, p), {DOT}",
            f"g = {M} collective-permute(k), source_target_pairs={{{{0,1}}}}",
            f"d = {M} dot(p, g), {DOT}" * product,
            f"h = {M} collective-permute(p), source_target_pairs={{{{1,0}}}}" * collective,
            f"t = (f32[], {M}, {M}) tuple(c, {'d' if product else 'g'}, {'h' if collective else 'p'})",
        )

    changes = diff(program(1, False, False), program(2, True, True))["changes"]
    assert [change["opcode"] for change in changes] == ["collective-permute", "dot", "constant"]


def test_the_larger_of_two_new_collectives_comes_first(diff):
    def program(*extra):
        results = [line.split()[0] for line in extra] or ["p", "q"]
        lines = [f"p = {V} parameter(0)", f"q = {M} parameter(1)", *extra]
        return module(*lines, f"t = ({V}, {M}) tuple({', '.join(results)})")

    changes = diff(program(), program(f"small = {V} all-to-all(p)", f"large = {M} all-gather(q)"))["changes"]
    assert [change["b"] for change in changes] == [["large"], ["small"]]


def test_a_new_collective_is_not_folded_under_another_change_on_its_line(diff):
    def program(opcodes, gather):
        place = 'metadata={source_file="m.py" source_line=3}'
        lines = [f"v0 = {V} parameter(0), sharding={{{'manual' if gather else 'replicated'}}}, {place}"]
        lines += [f"v{i + 1} = {V} {opcode}(v{i}), {place}" for i, opcode in enumerate(opcodes)]
        return module(*lines, f"g = {V} all-gather(v3), {place}" * gather, f"r = {V} copy({'g' if gather else 'v3'})")

    changes = diff(program(["abs", "sine", "log"], False), program(["negate", "cosine", "sqrt"], True))["changes"]
    assert ("added", "all-gather", 1) in outline(changes)


def test_a_replaced_function_comes_before_its_derivative(diff):
    def program(function, *derivative):
        lines = [f"p = {V} parameter(0)", f"y = {V} {function}(p)", *derivative]
        return module(*lines, f"g = {V} divide(y, d)", f"t = ({V}, {V}) tuple(y, g)")

    a = program("tanh", f"s = {V} multiply(y, y)", f"u = {V} subtract(y, s)", f"d = {V} add(u, s)")
    assert fields(diff(a, program("sine", f"d = {V} cosine(p)"))["changes"][0]) == [("opcode", "tanh", "sine")]


def test_opcodes_that_are_newer_than_the_binary_are_counted_apart(only_change):
    added = [f"a = {V} warp(p)", f"b = {V} weave(a)", f"c = {V} weave(b)"]
    old = module(f"p = {V} parameter(0)", f"r = {V} sine(p)")
    change = only_change(old, module(f"p = {V} parameter(0)", *added, f"r = {V} sine(c)"))
    assert change["opcodes"] == [{"opcode": "warp", "count": 1}, {"opcode": "weave", "count": 2}]


def test_the_paired_instructions_are_counted(diff):
    a = module(f"p = {V} parameter(0)", f"n = {V} negate(p)", before=SUM)
    b = module(f"p = {V} parameter(0)", f"x = {V} abs(p)", f"n = {V} negate(x)", before=SUM)
    assert diff(a, b)["instructions"] == {"a": 5, "b": 6, "paired": 5}


def test_channels_that_become_shared_are_a_change(only_change):
    def program(*ids):
        lines = [f"v{i + 1} = {V} collective-permute(v{i}), channel_id={channel}" for i, channel in enumerate(ids)]
        return module(f"v0 = {V} parameter(0)", *lines)

    change = only_change(program(1, 1, 2), program(5, 5, 5))
    assert (change["b"], fields(change)) == (["v3"], [("channel_id", "2", "5")])


def test_a_computation_that_nothing_calls_is_a_change(only_change):
    change = only_change(module(f"p = {V} parameter(0)"), module(f"p = {V} parameter(0)", before=SUM))
    assert (change["kind"], change["notes"]) == ("added", ["nothing calls computation sum"])


SCHEDULED = {
    "p": f"p = {V} parameter(0)",
    "start": f"start = {V} all-reduce-start(p), to_apply=sum",
    "done": f"done = {V} all-reduce-done(start)",
    **{opcode: f"{opcode}0 = {V} {opcode}(p)" for opcode in ("abs", "sine", "log")},
    "t": f"t = ({V}, {V}, {V}, {V}) tuple(abs0, sine0, log0, done)",
}


def scheduled(order):
    return module(*(SCHEDULED[name] for name in order.split()), header=", is_scheduled=true", before=SUM)


def test_only_what_moved_is_named(only_change):
    a, b = scheduled("p start abs sine log done t"), scheduled("p start sine log abs done t")
    change = only_change(a, b, verdict="schedule")
    assert (change["kind"], change["b"], change["notes"]) == ("moved", ["abs0"], ["now runs after log0"])


@pytest.mark.parametrize("order", ["p abs sine log start done t", "p start done abs sine log t"])
@pytest.mark.parametrize("options", [[], ["--partial"]])
def test_a_lost_overlap_is_one_change(hlorules, order, options):
    a, b = hlorules.write("a", scheduled("p start abs sine log done t")), hlorules.write("b", scheduled(order))
    report = hlorules.json("diff", a, b, *options, status=1)
    assert report["verdict"] == "schedule"
    assert [(c["b"], c["lost_overlap"]) for c in report["changes"]] == [(["start", "done"], {"a": 3, "b": 0})]


def test_a_callee_on_one_side_is_one_field(only_change):
    reduce = "r = f32[] reduce(k, z), dimensions={0}, to_apply=sum"
    a = module(f'k = {V} custom-call(), custom_call_target="k"', "z = f32[] constant(0)", reduce, before=SUM)
    b = a.replace('"k"', '"k", called_computations={sum}')
    assert fields(only_change(a, b)) == [("called_computations", None, "%sum (add)")]
    assert fields(only_change(b, a)) == [("called_computations", "%sum (add)", None)]


def test_lines_that_agree_in_number_by_chance_are_not_paired(diff):
    start = [f"p = {V} parameter(0)"]
    a = module(*start, "c = f32[] constant(0)", f"b = {V} broadcast(c), dimensions={{}}", f"r = {V} maximum(p, b)")
    b = module(*start, f"s = {V} logistic(p)", f"n = {V} negate(p)", f"r = {V} maximum(s, n)")
    assert {change["kind"] for change in diff(a, b)["changes"]} <= {"added", "removed"}


def tables(*frames):
    """Source tables from (file, line, row of the calling frame or 0)."""
    rows = list(enumerate(frames, 1))
    return "\n".join(
        [
            "FileNames",
            *(f'{i} "{file}"' for i, (file, _, _) in rows),
            'FunctionNames\n1 "f"\nFileLocations',
            *(f"{i} {{file_name_id={i} function_name_id=1 line={line}}}" for i, (_, line, _) in rows),
            "StackFrames",
            *(f"{i} {{file_location_id={i} parent_frame_id={parent + 1}}}" for i, (_, _, parent) in rows),
            "",
        ]
    )


LIBRARY = "/venv/site-packages/flax/linear.py"


@pytest.mark.parametrize(
    ("frames", "source", "callers"),
    [
        ([("train.py", 9, 0), ("model.py", 4, 1), (LIBRARY, 70, 2)], "model.py:4", ["train.py:9"]),
        ([(LIBRARY, 1, 0), (LIBRARY, 2, 1), (LIBRARY, 3, 2)], f"{LIBRARY}:3", [f"{LIBRARY}:2", f"{LIBRARY}:1"]),
        ([("a.py", 1, 0), ("a.py", 2, 0), ("loop.py", 3, 3)], "loop.py:3", None),
    ],
    ids=["past a library", "all installed", "a frame that calls itself"],
)
def test_the_source_is_the_users_innermost_line(only_change, frames, source, callers):
    lines = [f"p = {V} parameter(0)", f'n = {V} abs(p), metadata={{op_name="jit(f)/abs" stack_frame_id=3}}']
    a = module(*lines, before=tables(*frames))
    change = only_change(a, a.replace("abs(p)", "negate(p)"))
    assert (change["source"], change["op_name"], change.get("callers")) == (source, "jit(f)/abs", callers)


def test_a_constant_takes_the_line_of_what_computes_with_it(only_change):
    lines = [f"p = {V} parameter(0)", "c = f32[] constant(1e-06)", f"b = {V} broadcast(c), dimensions={{}}"]
    a = module(*lines, f'r = {V} add(p, b), metadata={{source_file="norm.py" source_line=25}}')
    assert only_change(a, a.replace("e-06", "e-05"))["source"] == "norm.py:25"


def test_a_jitted_library_function_takes_the_line_of_its_call(only_change):
    callee = f"f {{\n x = {V} parameter(0)\n ROOT y = {V} abs(x), metadata={{stack_frame_id=2}}\n}}\n"
    lines = [f"p = {V} parameter(0)", f"c = {V} call(p), to_apply=f, metadata={{stack_frame_id=1}}"]
    a = module(*lines, before=tables(("model.py", 12, 0), (LIBRARY, 70, 0)) + callee)
    assert only_change(a, a.replace("abs", "negate"))["source"] == "model.py:12"
