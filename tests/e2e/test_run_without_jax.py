"""What `hlorules run` does before jax is needed, and when its Python fails."""

import sys

import pytest

MODULE = "HloModule m\nENTRY main {\n  ROOT x = f32[4] parameter(0)\n}\n"


@pytest.fixture
def fail_with_python(hlorules):
    def run(script, *options):
        python = hlorules.write("python", f"#!/bin/sh\n{script}\n")
        python.chmod(0o755)
        return hlorules("run", "--python", python, hlorules.write("a.hlo", MODULE), *options, status=2).stderr

    return run


def test_a_python_without_jax_is_named(fail_with_python):
    # -S and -E hide the installed packages.
    message = fail_with_python(f'exec "{sys.executable}" -S -E "$@"')
    assert "pip install jax" in message
    assert "No module named" in message


def test_a_missing_python_is_named(hlorules):
    assert "no-such-python" in hlorules("run", "--python=no-such-python", "-", stdin=MODULE, status=2).stderr


def test_a_crash_shows_its_cause_without_the_stack(fail_with_python):
    message = fail_with_python("echo 'Check failed: layout'; echo '    @ 0x7f frame'; kill -KILL $$")
    assert "Check failed: layout" in message
    assert "0x7f" not in message


def test_a_python_that_answers_nothing_is_no_pass(fail_with_python):
    assert "could not run" in fail_with_python("true")


def test_an_endless_run_is_stopped(fail_with_python):
    assert "--timeout" in fail_with_python("sleep 60", "--timeout=1")


def test_elided_constants_are_refused(hlorules):
    elided = MODULE.replace("f32[4] parameter(0)", "f32[40] constant({...})")
    assert "--xla_dump_large_constants" in hlorules("run", "-", stdin=elided, status=2).stderr


def test_malformed_text_has_a_place(hlorules):
    hlorules.write("a.hlo", MODULE.replace("parameter(0)", "negate(y)"))
    assert hlorules("run", "a.hlo", status=2).stderr.startswith("a.hlo:3:")


def test_a_tolerance_must_be_finite(hlorules):
    assert "--rtol takes a finite number" in hlorules("run", "--rtol", "1e999", "a.hlo", status=2).stderr
