"""Large dumps within the limits are read, and those past them refused, under a cap on CPU time and memory."""

import os
import resource
import subprocess

import pytest

START = "HloModule m\nENTRY e {\n  v.0 = f32[] parameter(0)\n"


def capped(hlorules, *arguments, seconds, megabytes):
    """The exit status and messages. The caps leave room for a sanitizer, and none for anything quadratic."""
    process = subprocess.Popen(
        [hlorules.binary, *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, "ASAN_OPTIONS": "exitcode=99:quarantine_size_mb=8:detect_stack_use_after_return=0"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds)),
    )
    with process.stderr:
        messages = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert usage.ru_maxrss < megabytes * 1024
    return process.returncode, messages


def chain(count):
    return START + "".join(f"  v.{n + 1} = f32[] negate(v.{n})\n" for n in range(count)) + "}\n"


def dead_chain(count):
    return chain(count).removesuffix("}\n") + "  ROOT r = f32[] abs(v.0)\n}\n"


def nested_calls(count):
    body = "c.{0} {{\n  x = f32[] parameter(0)\n  ROOT y = f32[] call(x), to_apply=c.{1}\n}}\n"
    calls = "".join(body.format(n + 1, n) for n in range(count))
    return "HloModule m\nc.0 {\n  ROOT x = f32[] parameter(0)\n}\n" + calls


def many_branches(count):
    branches = "".join(
        f"b.{n} {{\n  x = f32[] parameter(0)\n  ROOT y = f32[] constant({n})\n}}\n" for n in range(count)
    )
    operands, names = ", v.0" * count, ", ".join(f"b.{n}" for n in range(count))
    entry = (
        f"  i = s32[] parameter(1)\n  ROOT r = f32[] conditional(i{operands}), branch_computations={{{names}}}\n}}\n"
    )
    return START.replace("ENTRY", branches + "ENTRY") + entry


def constant(count):
    return START + f"  ROOT c = f32[{count}] constant({{{'0.123456, ' * (count - 1)}1}})\n}}\n"


def distinct_constants(count):
    lines = (f"  c.{n} = f32[40] constant({{{f'{n}, ' * 39}0}})\n" for n in range(count))
    return START.replace("ENTRY e", "first") + "".join(lines) + "}\nENTRY e {\n  ROOT x = f32[] parameter(0)\n}\n"


WITHIN = [
    (chain, 1_000_000),
    (dead_chain, 100_000),
    (nested_calls, 50_000),
    (many_branches, 50_000),
    (constant, 10_000_000),
    (distinct_constants, 100_000),
]


@pytest.mark.parametrize(("make", "count"), WITHIN, ids=[make.__name__ for make, _ in WITHIN])
def test_a_large_dump_is_within_the_limits(hlorules, make, count):
    path = hlorules.write("large.hlo", make(count))
    for command in ("hash", "normalize", "stats", "verify"):
        assert capped(hlorules, command, path, seconds=30, megabytes=1500) == (0, ""), command
    path.unlink()


@pytest.mark.parametrize("key", ["metadata", "frontend_attributes"])
def test_comments_that_never_close_take_linear_time(hlorules, key):
    items = " ".join(f"k{n}=/*x" for n in range(200_000))
    path = hlorules.write("open.hlo", f"{START}  r = f32[] abs(v.0), {key}={{{items}}}\n}}\n")
    assert capped(hlorules, "normalize", path, seconds=5, megabytes=500) == (0, "")


PAST = {
    "tuple shapes": lambda: f"  r = {'(' * 99_999}f32[]{')' * 99_999} tuple()",
    "operands": lambda: f"  r = f32[] {'abs(' * 99_999}v.0{')' * 99_999}",
    "computations": lambda: "  r = f32[] call(), to_apply={\n" * 99_999,
    "dimensions": lambda: f"  r = f32[{'1,' * 99_999}1] broadcast(v.0)",
    "attributes": lambda: "  r = f32[] abs(v.0)" + "".join(f", k{n}=1" for n in range(99_999)),
    "opcodes": lambda: "".join(f"  r{n} = f32[] new{n}(v.0)\n" for n in range(99_999)),
}


@pytest.mark.parametrize("what", PAST)
def test_too_much_is_refused(hlorules, what):
    path = hlorules.write("deep.hlo", f"{START}{PAST[what]()}\n}}\n")
    status, message = capped(hlorules, "hash", path, seconds=5, megabytes=500)
    assert status == 2 and message.startswith(f"{path}:") and ("limit" in message or "at most" in message)


def test_ids_below_too_many_calls_are_refused(hlorules):
    parts = nested_calls(50_000).split(", to_apply")
    path = hlorules.write(
        "ids.hlo", "".join(f"{part}, channel_id={n + 1}, to_apply" for n, part in enumerate(parts[:-1])) + parts[-1]
    )
    status, message = capped(hlorules, "hash", path, seconds=10, megabytes=500)
    assert status == 2 and message.startswith(f"{path}:") and "renumbered values" in message


def test_json_past_the_limit_is_compared_as_text(hlorules):
    paths = [
        hlorules.write(
            digit, f'{START}  r = f32[] abs(v.0), backend_config={{"a":{"[" * 99_999}{digit}{"]" * 99_999}}}\n}}\n'
        )
        for digit in "12"
    ]
    assert capped(hlorules, "diff", *paths, seconds=5, megabytes=500) == (1, "")


def test_suggest_refuses_a_huge_config_whose_keys_all_differ(hlorules):
    configs = (",".join(f'"k{n}":{digit}' for n in range(20_000)) for digit in "12")
    paths = [
        hlorules.write(name, f"{START}  r = f32[] abs(v.0), backend_config={{{config}}}\n}}\n")
        for name, config in zip("ab", configs, strict=True)
    ]
    status, message = capped(hlorules, "rules", "suggest", *paths, seconds=5, megabytes=500)
    assert status == 1 and "20000 different fields" in message


def test_a_small_file_that_unpacks_to_one_endless_line_is_refused(hlorules):
    frame = subprocess.check_output(["zstd", "-c"], input=b"1," * (8 << 20))
    opening = subprocess.check_output(["zstd", "-c"], input=f"{START}  c = f32[9] constant({{".encode())
    status, message = capped(
        hlorules, "hash", hlorules.write("bomb", opening + frame * 999), seconds=20, megabytes=2500
    )
    assert status == 2 and "limit of 512 MB" in message
