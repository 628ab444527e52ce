"""Which compiles get the flag that keeps get-tuple-elements in a dump, and what becomes of an XLA that lacks it."""

import json
import sys

import pytest
from fake_project import FAKE_COMPILE, hlo

FLAG = "--xla_dump_compact_gte=false"
OLD = {"FAKE_XLA": "old"}


def had_flag(project):
    """For each compile that got as far as its dumps."""
    return [FLAG in compile["env"]["XLA_FLAGS"] for compile in project.compiles()]


def is_recorded(project):
    return json.loads((project.refs / "a/provenance.json").read_text())["made_with"].get("whole_tuples", False)


@pytest.mark.parametrize(("xla", "expected"), [({}, True), (OLD, False)])
def test_check_dumps_as_update_did(project, xla, expected):
    project("update", env=xla, status=0)
    project("check", status=0)
    assert had_flag(project) == [expected, expected]
    assert is_recorded(project) == expected


def test_references_that_are_the_same_with_the_flag_are_checked_with_it_from_then_on(project):
    project("update", env=OLD, status=0)
    project("update", status=0)
    project("check", status=0)
    assert had_flag(project) == [False, True, True]


def test_kept_dumps_of_a_new_case_pass_the_flag_on(project):
    project("check", "--keep", "kept", status=1)
    project("update", "--dumps", "kept", status=0)
    assert had_flag(project) == [True] and is_recorded(project)


@pytest.mark.parametrize("jobs", ["1", "3"])
def test_each_repeat_is_tried_again_with_its_own_seed(project, jobs):
    project("update", status=0)
    project("check", "--repeat", "3", "-j", jobs, env=OLD, status=0)
    assert sorted(compile["env"]["PYTHONHASHSEED"] for compile in project.compiles()[1:]) == ["1", "2", "3"]
    assert list(project.temporary.iterdir()) == []


def test_a_command_may_swallow_the_complaint_and_the_status(project):
    project.case(run=["sh", "-c", '"$0" -IS "$1" a 2>/dev/null; true', sys.executable, str(FAKE_COMPILE)])
    project("update", env=OLD, status=0)
    assert had_flag(project) == [False]


def test_a_failure_after_the_first_dump_is_not_tried_again(project):
    project.case(run=["sh", "-c", '"$0" -IS "$1" a; false', sys.executable, str(FAKE_COMPILE)])
    project("update", status=2)
    assert had_flag(project) == [True]


def test_a_command_that_always_fails_is_run_twice_and_no_more(project):
    project.case(run=["sh", "-c", "echo run >> runs; echo broken; false"])
    assert project.result("update", status=2)["problems"][0]["output"] == "broken"
    assert (project.root / "runs").read_text() == "run\nrun\n"


def test_the_users_own_flag_stands(project):
    project.case(env={"XLA_FLAGS": "--xla_dump_compact_gte=true"})
    project("update", status=0)
    assert had_flag(project) == [False]


def test_a_change_still_fails_under_an_xla_that_lacks_the_flag(project):
    project("update", status=0)
    project.produce("a", hlo("multiply"))
    project("check", env=OLD, status=1)


WHOLE = """HloModule jit_step
ENTRY e {
  %t = (f32[], f32[]) parameter(0)
  %used = f32[] get-tuple-element(%t), index=0
  %unused = f32[] get-tuple-element(%t), index=1
  ROOT %y = f32[] negate(%used)
}"""
COMPACT = "HloModule jit_step\nENTRY e {\n  %t = (f32[], f32[]) parameter(0)\n  ROOT %y = f32[] negate(%t#0)\n}"


@pytest.fixture
def tuples(project):
    """A program whose two forms differ."""
    project.produce("a", WHOLE)
    project.produce("a-compact", COMPACT)
    return project


def test_references_from_an_old_xla_pass_under_a_new_one(tuples):
    tuples("update", env=OLD, status=0)
    tuples("check", status=0)
    assert had_flag(tuples) == [False, False, True]


def test_a_profile_that_borrows_them_compiles_once(tuples):
    tuples("update", env=OLD, status=0)
    tuples.profile("newer", references="default")
    tuples("check", "--profile", "newer", status=0)
    assert had_flag(tuples) == [False, True]


def test_compact_references_pass_until_update_makes_them_whole(tuples):
    tuples.case(env={"XLA_FLAGS": "--xla_dump_compact_gte=true"})
    tuples("update", status=0)
    tuples.case()
    tuples("check", status=0)
    assert "only the old dump has operands like %t#0" in tuples("update", status=0).stdout
    tuples("check", status=0)
    assert had_flag(tuples) == [False, False, True, True]


def test_the_verdict_does_not_depend_on_the_record(tuples):
    tuples("update", status=0)
    (tuples.refs / "a/provenance.json").unlink()
    tuples("check", status=0)


@pytest.mark.parametrize("command", ["check", "update"])
def test_a_command_that_fails_once_is_not_taken_for_an_old_xla(tuples, command):
    tuples("update", status=0)
    stored = tuples.stored()
    tuples.case(run=["sh", "-c", 'mkdir failed-once || "$0" -IS "$1" a', sys.executable, str(FAKE_COMPILE)])
    tuples(command, status=0)
    assert tuples.stored() == stored


def test_assertions_see_whole_tuples_without_references(tuples):
    tuples.case(references=False, expect=[{"count": "get-tuple-element", "equals": 2}])
    tuples("check", status=0)


def test_update_leaves_no_compact_reference_though_it_is_the_same_program(tuples):
    same_as_compact = "".join(line for line in WHOLE.splitlines(keepends=True) if "unused" not in line)
    (after,) = (tuples.root / "programs/a").glob("*after*")
    after.write_text(same_as_compact)
    tuples.case(env={"XLA_FLAGS": "--xla_dump_compact_gte=true"})
    tuples("update", status=0)
    tuples.case()
    tuples("update", status=0)
    tuples("check", status=0)
    assert tuples.result("update", status=0)["status"] == "passed"
