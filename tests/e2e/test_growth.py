"""Wide and deep programs, on which a step that looked at all of one part for each of another would take minutes."""

import pytest
from test_limits import START, capped, many_branches

STREAM = 'frontend_attributes={_xla_stream_annotation="1"}'  # lets a call take buffers


def tuple_of(shape, count):
    return f"({', '.join([shape] * count)})"


def changed_branches(count):
    old = many_branches(count)
    return old, old.replace("constant(", "constant(-1")


def new_type_in_nested_calls(count):
    def module(element):
        body = "c.{0} {{\n  k = {2}[] rng(), {2}.{0}=1\n  ROOT y = f32[] call(), to_apply=c.{1}\n}}\n"
        calls = "".join(body.format(n + 1, n, element) for n in range(count))
        return "HloModule m\nc.0 {\n  ROOT x = f32[] constant(0)\n}\n" + calls

    return module("f32"), module("bf16")


@pytest.mark.parametrize(("make", "count"), [(changed_branches, 200_000), (new_type_in_nested_calls, 150_000)])
def test_explaining(hlorules, make, count):
    old, new = make(count)
    paths = hlorules.write("a.hlo", old), hlorules.write("b.hlo", new)
    assert capped(hlorules, "diff", *paths, seconds=30, megabytes=1500) == (1, "")


def test_what_rules_absorbed_under_a_call_of_many_computations(hlorules):
    call = f"  ROOT r = f32[] custom-call(), called_computations={{{', '.join(['f'] * 300_000)}}}\n}}\n"
    old = START.replace("ENTRY", "f {\n  ROOT first = f32[] constant(0)\n}\nENTRY") + call
    paths = hlorules.write("a.hlo", old), hlorules.write("b.hlo", old.replace("first", "second"))
    assert capped(hlorules, "diff", "--explain", *paths, seconds=10, megabytes=500) == (0, "")


def test_each_writer_of_many_buffers_is_one_error(hlorules):
    buffers = f"  t = {tuple_of('b(f32[2])', 5_000)} parameter(0)\n"
    writers = "".join(f"  w.{n} = f32[] call(t), to_apply=f, {STREAM}\n" for n in range(5_000))
    callee = f"f {{\n{buffers}  ROOT c = f32[] constant(0)\n}}\n"
    path = hlorules.write("m.hlo", START.replace("ENTRY", f"{callee}g {{\n{buffers}{writers}}}\nENTRY") + "}\n")
    status, messages = capped(hlorules, "verify", path, seconds=10, megabytes=500)
    assert status == 1 and messages.count("writers of a buffer") == 4_999


def test_one_list_of_devices_for_a_wide_tuple(hlorules):
    sharding = f"{{devices=[50000]{','.join(map(str, range(50_000)))}}}"
    path = hlorules.write("m.hlo", f"{START}  t = {tuple_of('f32[2]', 50_000)} parameter(1), sharding={sharding}\n}}\n")
    assert capped(hlorules, "verify", path, seconds=10, megabytes=500) == (0, "")


def test_a_large_async_computation_with_a_large_config(hlorules):
    wrapped = "w {\n  x = f32[] parameter(0)\n" + "".join(f"  a.{n} = f32[] abs(x)\n" for n in range(50_000)) + "}\n"
    config = ",".join(f'"k{n}":1' for n in range(20_000))
    start = f"  s = ((f32[]), f32[]) async-start(v.0), calls=w, backend_config={{{config}}}\n}}\n"
    path = hlorules.write("m.hlo", START.replace("ENTRY", wrapped + "ENTRY") + start)
    spec = hlorules.write("spec.yaml", "- {count: {opcode: abs, async: true}, min: 50000}\n")
    assert capped(hlorules, "expect", path, spec, seconds=10, megabytes=500) == (0, "")
