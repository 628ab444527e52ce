"""Selectors and checks find what they mean wherever it stands: in shared functions, loops, branches and tuples."""

import pytest

DOT = "lhs_contracting_dims={1}, rhs_contracting_dims={0}"
LOOP = """
more { s = (pred[], f32[4,4], f32[4,4]) parameter(0)\n ROOT p = pred[] get-tuple-element(s), index=0 }
layer { s = (pred[], f32[4,4], f32[4,4]) parameter(0)
  p = pred[] get-tuple-element(s), index=0
  kept = f32[4,4] get-tuple-element(s), index=1
  carried = f32[4,4] get-tuple-element(s), index=2
  on_kept = f32[4,4] sine(kept)
  on_carried = f32[4,4] sine(carried)
  c = f32[4,4] call(on_carried), to_apply=shared
  ROOT r = (pred[], f32[4,4], f32[4,4]) tuple(p, kept, c) }"""
MODULE = f"""HloModule m
shared {{ v = f32[4,4] parameter(0)\n ROOT in_shared = f32[4,4] sine(v) }}
identity {{ ROOT v = f32[4,4] parameter(0) }}
yes {{ v = f32[4,4] parameter(0)\n ROOT in_yes = f32[4,4] sine(v) }}
no {{ v = f32[4,4] parameter(0)\n ROOT in_no = f32[4,4] sine(v) }}
fused {{ v = f32[4,4] parameter(0)\n ROOT in_fusion = f32[4,4] all-reduce(v) }}
{LOOP}
ENTRY main {{
  p = pred[] parameter(0)
  w = bf16[4,4] parameter(1), metadata={{op_name="state.params['w']"}}
  x = f32[4,4] parameter(2)
  wide = f32[4,4] convert(w), metadata={{op_name="jit(f)/jvp(attention)/log1p" source_file="/a/model.py" source_line=41}}
  a = f32[4,4] call(wide), to_apply=shared
  same_wide = f32[4,4] call(wide), to_apply=identity
  same_x = f32[4,4] call(x), to_apply=identity
  on_wide = f32[4,4] sine(same_wide)
  on_x = f32[4,4] sine(same_x)
  branch = f32[4,4] conditional(p, x, wide), true_computation=yes, false_computation=no
  state = (pred[], f32[4,4], f32[4,4]) tuple(p, wide, wide)
  loop = (pred[], f32[4,4], f32[4,4]) while(state), condition=more, body=layer
  still = f32[4,4] get-tuple-element(loop), index=1
  after_loop = f32[4,4] sine(still)
  both = (f32[4,4], f32[4,4]) custom-call(x, wide), custom_call_target="xla.sdy.GlobalToLocalShape"
  local = f32[4,4] get-tuple-element(both), index=1
  on_local = f32[4,4] sine(local)
  f = f32[4,4] fusion(x), kind=kLoop, calls=fused
  start = ((f32[4,4]), f32[4,4]) all-to-all-start(x), dimensions={{0}}
  done = f32[4,4] all-to-all-done(start)
  product = f32[4,4] dot(x, x), {DOT}
  gemm = (f32[4,4], s8[64]) custom-call(x, x), custom_call_target="__cublas$gemm"
}}"""


@pytest.fixture
def expect(hlorules):
    def run(assertion, *options, dump=MODULE, status=None):
        files = hlorules.write("m.hlo", dump), hlorules.write("spec.yaml", f"- {assertion}")
        return hlorules("expect", *options, *files, status=status)

    return run


@pytest.fixture
def offenders(hlorules):
    def find(assertion, dump=MODULE):
        report = hlorules.json("expect", hlorules.write("m.hlo", dump), hlorules.write("spec.yaml", f"- {assertion}"))
        return " ".join(one["name"] for one in report["cases"][0]["modules"][0]["assertions"][0].get("offenders", []))

    return find


@pytest.mark.parametrize(
    ("selector", "names"),
    [
        ("{opcode: sine, operand: convert}", "in_shared in_no on_kept on_wide after_loop on_local"),
        ("{opcode: sine, operand: {opcode: parameter, in_entry: true}}", "in_yes on_x"),
        ("{opcode: sine, operand: {dtype: pred}}", ""),
        ("{opcode: sine, operand: {min_bytes: 65}}", ""),
        ("{name: in_shared, in_loop: true}", "in_shared"),
        ("{name: in_shared, in_loop: false}", "in_shared"),
        ("{name: on_kept, in_loop: false}", ""),
        ("{opcode: parameter, in_entry: true}", "p w x"),
        ("{opcode: collective, in_entry: false}", ""),
        ("{opcode: collective, in_entry: true, in_fusion: true}", "in_fusion"),
        ("matmul", "product gemm"),
        ("{opcode: [matmul, custom-call]}", "both product gemm"),
        ('{op_name: "*/log"}', ""),
        ('{source: "*.py:4"}', ""),
        ("{opcode: convert, unless: {op_name: attention}}", "wide"),
    ],
)
def test_reach(offenders, selector, names):
    assert offenders(f"forbid: {selector}") == names


def test_a_collective_that_is_newer_than_the_binary(offenders):
    dump = "ENTRY e { x = f32[2] parameter(0)\n y = f32[2] collective-dance(x)\n z = f32[2] dance(y) }"
    assert offenders("forbid: collective", dump) == "y"


@pytest.mark.parametrize(
    "selector", ["op_name: attention", 'op_name: "params*"', "op_name: [absent, log1p]", "source: model.py"]
)
def test_a_glob_that_is_only_a_part_is_an_error(expect, selector):
    assert "matches only a part" in expect(f"forbid: {{{selector}}}", status=2).stderr


def test_an_upper_bound_does_not_hold_over_a_loop_of_unknown_length(expect):
    assert "unknown length" in expect("{cost: transcendentals, max: 1 M}", status=1).stdout
    expect("{cost: transcendentals, min: 1}", status=0)
    expect("{cost: collective_runs, max: 2}", status=0)
    expect(f"{{cost: transcendentals, equals: {16 * (6 + 3 * 10)}, trips: 10}}", status=0)
    expect("{cost: bytes_accessed, max: 1 M}", dump="ENTRY e { ROOT x = f32[?] parameter(0) }", status=1)


GATHERS = """HloModule m, is_scheduled=true, num_partitions=2
ENTRY e { arguments = (f32[4,4], s32[4,4], s8[4,4]) parameter(0)
  w = f32[4,4] get-tuple-element(arguments), index=0
  tokens = s32[4,4] get-tuple-element(arguments), index=1
  quantised = s8[4,4] get-tuple-element(arguments), index=2
  half = f32[] constant(0.5)
  halves = f32[4,4] broadcast(half), dimensions={}
  scaled = f32[4,4] multiply(halves, w)
  activation = f32[4,4] tanh(w)
  mixed = f32[4,4] multiply(activation, w)
  joined = f32[4,8] concatenate(activation, scaled), dimensions={1}
"""


@pytest.mark.parametrize(
    ("operand", "offends"),
    [("w", True), ("quantised", True), ("scaled", True), ("joined", True), ("tokens", False), ("mixed", False)],
)
def test_forms_of_a_weight(offenders, operand, offends):
    dump = f"{GATHERS} ROOT g = f32[8,4] all-gather({operand}), dimensions={{0}} }}"
    assert offenders("check: no-weight-gather-outside-loop", dump) == "g" * offends


def test_a_weight_is_gathered_in_a_shared_function(offenders):
    dump = """gather { v = f32[4,4] parameter(0)\n ROOT g = f32[8,4] all-gather(v), dimensions={0} }
        ENTRY e { w = f32[4,4] parameter(0)\n x = f32[4,4] tanh(w)
          a = f32[8,4] call(x), to_apply=gather\n b = f32[8,4] call(%s), to_apply=gather }"""
    assert offenders("check: no-weight-gather-outside-loop", dump % "w") == "g"
    assert offenders("check: no-weight-gather-outside-loop", dump % "x") == ""


def test_gathers_are_not_looked_for_before_partitioning(expect):
    dump = GATHERS.replace("is_scheduled=true, ", "") + "}"
    check = "check: no-weight-gather-outside-loop"
    assert "has yet to add" in expect(check, dump=dump, status=2).stderr
    assert "skipped" in expect(f"{check}\n- forbid: infeed", "--stage=before", dump=dump, status=0).stdout


def test_a_result_that_partitioning_did_not_shrink_is_replicated(hlorules, expect):
    def module(taken, given):
        return f"""HloModule m, is_scheduled=true, num_partitions=4
            ENTRY e {{ x = f32[{taken}] parameter(0), sharding={{devices=[4]<=[4]}}
              y = f32[{given}] custom-call(x), custom_call_target="k"\n ROOT r = (f32[{given}]) tuple(y) }}"""

    check, before = "check: no-large-replicated", f"--with=before={hlorules.write('b.hlo', module(2**22, 2**22))}"
    assert "y = f32" in expect(check, before, dump=module(2**20, 2**22), status=1).stdout
    assert "--with before=FILE" in expect(check, dump=module(2**20, 2**22), status=2).stderr
    expect(check, before, dump=module(2**20, 2**20), status=0)
    expect(check, dump=module(2**20, 2**20), status=0)


def test_a_value_that_cannot_be_followed_to_its_end_is_an_error(expect):
    links = "".join(f"v{i + 1} = f32[2] bitcast(v{i})\n" for i in range(5000))
    dump = f"ENTRY e {{ v0 = f32[2] iota(), iota_dimension=0\n{links} ROOT y = f32[2] sine(v5000) }}"
    assert "m.hlo:5001:" in expect("forbid: {opcode: sine, operand: iota}", dump=dump, status=2).stderr
    expect("{count: {operand: iota}, equals: 5001}", dump=dump, status=0)


def test_a_dump_that_is_cut_before_its_entry_is_an_error(expect):
    dump = "HloModule m, entry_computation_layout={(f32[])->f32[]}\nhelper { ROOT x = f32[] parameter(0) }\n"
    assert "cut off" in expect("forbid: infeed", dump=dump, status=2).stderr


ASYNC_CALLS = """HloModule m
ENTRY e {
  x = f32[4] parameter(0)
  start = f32[8] custom-call(x), custom_call_target="all-gather-start"
  done = f32[8] custom-call(start), custom_call_target="all-gather-done"
  product = f32[8] custom-call(done), custom_call_target="__cublas$gemm"
  ROOT own = f32[8] custom-call(product), custom_call_target="my-all-gather-start"
}"""


@pytest.mark.parametrize(
    ("selector", "found"),
    [
        ("all-gather", "start"),
        ("collective", "start"),
        ("{async: true}", "start"),
        ("all-reduce", ""),
        ("{opcode: matmul, operand: {opcode: all-gather}}", "product"),
        ("matmul", "product"),
        ("{opcode: [matmul, all-gather]}", "start product"),
        ("custom-call", "start done product own"),
    ],
)
def test_the_calls_that_jax_makes_of_an_async_collective_are_that_collective(offenders, selector, found):
    assert offenders(f"forbid: {selector}", ASYNC_CALLS) == found
