"""What a profile or a case asks beyond equal references: budgets, provenance, the verifier, assertions, passes."""

import json
import shutil

import pytest
from fake_project import hlo, messages

FILECHECK = shutil.which("FileCheck") or shutil.which("FileCheck-14")
MORE_FLOPS = hlo().replace("  ROOT", "  %n = f32[8]{0} multiply(%x.1, %x.1)\n  ROOT").replace("add(%x.1", "add(%n")
INVALID = hlo().replace("ROOT %y.1 = f32[8]{0}", "%bad = f32[9]{0} negate(%x.1)\n  ROOT %y.1 = f32[8]{0}")


def test_a_borrower_reads_the_lenders_references_and_never_writes(project):
    project.profile("nightly", references="default")
    assert project.result("check", "--profile", "nightly", status=1)["mend"] == "hlorules update a"
    project("update", status=0)
    stored = project.stored()
    project("check", "--profile", "nightly", status=0)
    project.produce("a", hlo("multiply"))
    assert "mend" not in project.result("check", "--profile", "nightly", status=1)
    assert "never writes them" in project("update", "--profile", "nightly", status=2).stderr
    assert project.stored() == stored


def test_references_are_borrowed_through_a_borrower(project):
    project("update", status=0)
    project.profile("nightly", references="default")
    project.profile("head", references="nightly")
    project("check", "--profile", "head", status=0)
    project.profile("nightly", references="head")
    assert "borrow each other's" in project("check", "--profile", "head", status=2).stderr


@pytest.mark.parametrize(
    ("keys", "stages", "words"),
    [({"only": "nightly"}, {}, "skips this case"), ({}, {"after": "off"}, "keeps none at stage after")],
)
def test_what_the_lender_never_stores_is_named(project, keys, stages, words):
    project.profile("stable", stages=stages)
    project.profile("nightly", references="stable")
    project.case(**keys)
    project("update", "--profile", "stable", status=0)
    case = project.result("check", "--profile", "nightly", status=1)
    assert words in messages(case) and "mend" not in case


def test_a_budget_holds_where_only_a_pass_is_compared(project):
    project.profile("p", stages={"before": "off", "after": False, "algsimp": "report"}, budget={"flops": 0})
    project.produce("a", {"0000.simplify.after_algsimp.before_dce": hlo()})
    project("update", "--profile", "p", status=0)
    project.produce("a", {"0000.simplify.after_algsimp.before_dce": MORE_FLOPS})
    project("check", "--profile", "p", status=1)


@pytest.mark.parametrize(("allowed", "status"), [("+1%", 1), ("+100%", 0), (7, 1), (8, 0)])
def test_a_budget_gates_what_is_otherwise_only_reported(project, allowed, status):
    project("update", status=0)
    stages = {"before": "report", "after": "report"}
    project.profile("nightly", references="default", stages=stages, budget={"flops": allowed, "collective_bytes": 0})
    project.produce("a", MORE_FLOPS)
    before, after = project.result("check", "--profile", "nightly", status=status)["modules"]
    assert before["status"] == "reported"
    assert after.get("overruns") == ([{"cost": "flops", "a": 8, "b": 16, "budget": str(allowed)}] if status else None)


def test_a_failure_says_how_the_set_up_differs(project, hlorules):
    project.profile("p", probe=["sh", "-c", "cat version; echo warning >&2"], env={"XLA_FLAGS": "--same=1"})
    hlorules.write("version", "jax 1\nbackend cpu\n")
    project("update", "--profile", "p", env={"XLA_FLAGS": "--fast=true --xla_dump_to=x"}, status=0)
    stored = project.stored()
    assert json.loads(stored["p/a/provenance.json"]) == {
        "format": 1,
        "made_with": {
            "probe": ["jax 1", "backend cpu"],
            "XLA_FLAGS": ["--fast=true", "--same=1"],
            "LIBTPU_INIT_ARGS": [],
            "whole_tuples": True,
        },
    }
    hlorules.write("version", "jax 2\nbackend cpu\n")
    project("update", "--profile", "p", status=0)
    assert project.stored() == stored
    project.produce("a", hlo("multiply"))
    differences = [{"field": "probe", "a": "jax 1", "b": "jax 2"}, {"field": "XLA_FLAGS", "a": "--fast=true"}]
    assert project.result("check", "--profile", "p", "--keep", "kept", status=1)["provenance"] == differences
    (project.root / "version").unlink()
    assert project.result("check", "--profile", "p", "--dumps", "kept", status=1)["provenance"] == differences
    project("update", "--profile", "p", "--dumps", "kept", status=0)
    assert b"jax 2" in project.stored()["p/a/provenance.json"]


def test_the_record_has_no_secret_and_no_path_of_the_machine(project):
    probe = ["sh", "-c", 'echo "$MY_API_KEY $(pwd -P)/x /home/ada/venv/bin/python https://example.org/a"']
    project.profile("p", probe=probe, env={"MY_API_KEY": "abc-123-def", "PLAIN": "not-recorded"})
    env = {"HF_TOKEN": "hf_123456", "XLA_FLAGS": "--cache=/home/ada/tune.txt --auth=hf_123456"}
    project("update", "--profile", "p", env=env, status=0)
    assert json.loads(project.stored()["p/a/provenance.json"])["made_with"] == {
        "probe": ["$MY_API_KEY ./x .../python https://example.org/a"],
        "XLA_FLAGS": ["--auth=$HF_TOKEN", "--cache=.../tune.txt"],
        "LIBTPU_INIT_ARGS": [],
        "whole_tuples": True,
    }


def test_the_record_of_pip_freeze_has_no_login_and_no_home(project):
    lines = ["a @ file:///home/bob/a", "b @ git+https://bob:hunter2@example.org/b@v1", "home [/Users/bob]"]
    project.profile("p", probe=["printf", "%s\\n", *lines])
    project("update", "--profile", "p", status=0)
    probe = json.loads(project.stored()["p/a/provenance.json"])["made_with"]["probe"]
    assert probe == ["a @ file:.../a", "b @ git+https://***@example.org/b@v1", "home [~]"]


def test_a_probe_that_fails_stops_an_update(project):
    project.profile("p", probe=["sh", "-c", "echo no jax >&2; exit 1"])
    assert "no jax" in project("update", "--profile", "p", status=2).stdout
    assert project.stored() == {}


def test_a_probe_that_fails_runs_once_and_stops_each_case(project):
    project.case("b")
    project.profile("p", probe=["sh", "-c", "echo run >> probed; exit 1"])
    cases = project.report("update", "--profile", "p", status=2)["cases"]
    assert [case["status"] for case in cases] == ["error", "error"]
    assert (project.root / "probed").read_text() == "run\n"


def test_the_verifier_fails_or_reports(project):
    project.produce("a", INVALID)
    project.profile("p", verify=True)
    assert project.result("update", "--profile", "p", status=1)["modules"][0]["verifier"][0]["instruction"] == "bad"
    assert project.stored() == {}
    assert "mend" not in project.result("check", "--profile", "p", status=1)
    project.profile("p", verify="report")
    project("update", "--profile", "p", status=0)
    assert project.result("check", "--profile", "p", status=0)["status"] == "reported"
    project.profile("p", verify=True)
    project("check", "--profile", "p", status=1)


def test_layouts_are_verified_only_after_optimisation(project):
    body = "x = f32[2,3]{1,0} parameter(0)\n  ROOT y = f32[2,3]{0,1} negate(x)"
    project.produce("a", f"HloModule jit_step\n\nENTRY main {{\n  {body}\n}}\n")
    project.profile("p", verify="True")
    modules = project.result("update", "--profile", "p", status=1)["modules"]
    assert [(module["stage"], "verifier" in module) for module in modules] == [("before", False), ("after", True)]


HOOK = """
return function(module, expect)
  expect.none("no multiply", module:find("multiply"))
end
"""


@pytest.mark.parametrize("stage", ["before", "after"])
def test_a_hook_sees_each_module_at_both_ends(project, hlorules, stage):
    hlorules.write("hook.lua", HOOK)
    project.profile("p", hooks=["hook.lua"])
    project("update", "--profile", "p", status=0)
    other = {"before": hlo("divide", "jit_eval"), "after": hlo("divide", "jit_eval")}
    project.produce("a", hlo(), {**other, stage: hlo("multiply", "jit_eval")})
    modules = project.result("update", "--profile", "p", status=1)["modules"]
    assert [(each["module"], each["stage"]) for each in modules if each["status"] == "failed"] == [("jit_eval", stage)]
    project.profile("p", hooks=["hook.lua"], stages={stage: "off"})
    project("update", "--profile", "p", status=0)


def test_a_script_that_looks_at_the_reference_needs_none_to_start(project, hlorules):
    script = "return function(m, expect) expect.equal('same', #m:signature_differences(m:other('reference')), 0) end"
    hlorules.write("steady.lua", script)
    project.case(expect=[{"lua": "steady.lua"}], stages={"before": "report", "after": "report"})
    assert project.result("check", status=1)["mend"] == "hlorules update a"
    project("update", status=0)
    project.produce("a", hlo().replace("8", "9"))
    project("check", status=1)
    project("update", status=0)
    project.case(expect=[{"lua": "steady.lua"}], references=False)
    project("update", status=2)


def test_assertions_run_at_their_stage_and_need_no_references(project):
    expect = [{"forbid": {"opcode": "multiply"}, "stage": "before"}, {"count": {"opcode": "multiply"}, "equals": 1}]
    project.case(references=False, expect=expect)
    project.produce("a", {"before": hlo(), "after": hlo("multiply")})
    for command in ("check", "update"):
        project(command, status=0)
    assert not (project.root / "refs").exists()
    project.produce("a", hlo("multiply"))
    case = project.result("check", status=1)
    assert [module["assertions"][0]["passed"] for module in case["modules"]] == [False, True]
    assert "mend" not in case


def test_update_stores_nothing_of_a_case_whose_assertion_fails(project):
    project.case(expect=[{"forbid": {"opcode": "multiply"}}])
    project("update", status=0)
    stored = project.stored()
    project.produce("a", hlo("multiply"))
    assert "mend" not in project.result("check", status=1)
    project("update", status=1)
    assert project.stored() == stored


def test_an_assertion_may_choose_a_module_but_must_find_one(project):
    project.produce("a", hlo(), hlo("multiply", name="jit_eval"))
    project.case(references=False, expect=[{"forbid": {"opcode": "multiply"}, "module": "jit_step"}])
    project("check", status=0)
    project.case(references=False, expect=[{"forbid": {"opcode": "multiply"}, "module": "jit_stop"}])
    assert "no module of the case matches 'jit_stop'" in project("check", status=2).stderr


@pytest.mark.skipif(not FILECHECK, reason="needs FileCheck")
def test_filecheck_runs_on_the_dump(project, hlorules):
    hlorules.write("add.check", "// CHECK: ROOT {{.*}} add(\n")
    project.case(references=False, filecheck="add.check")
    project("check", env={"HLORULES_FILECHECK": FILECHECK}, status=0)
    project.produce("a", hlo("multiply"))
    project("check", env={"HLORULES_FILECHECK": FILECHECK}, status=1)


def with_passes(*ops):
    """Dumps around two runs of the pass `algsimp`."""
    steps = ["after_cse.before_algsimp", "after_algsimp.before_dce"] * 2
    passes = {
        f"{number:04}.after_layouts.{step}": hlo(op) for number, (step, op) in enumerate(zip(steps, ops, strict=True))
    }
    return {"before": hlo(), **passes, "after": hlo()}


def test_a_pass_is_a_stage_with_references(project):
    project.case(stages={"before-algsimp": "fail", "algsimp": "fail"})
    project.produce("a", with_passes("subtract", "add", "add", "divide"))
    project("update", status=0)
    assert "--xla_dump_hlo_pass_re=^(algsimp)$" in project.compiles()[0]["env"]["XLA_FLAGS"].split()
    assert b" subtract(" in project.stored()["default/a/jit_step.before-algsimp.hlo"]
    assert b" divide(" in project.stored()["default/a/jit_step.after-algsimp.hlo"]
    project.produce("a", with_passes("subtract", "add", "add", "add"))
    assert project.result("check", status=1)["blame"] == "compiler"
    project.produce("a", hlo())
    assert "no pass named 'algsimp' ran" in messages(project.result("check", status=1))


@pytest.mark.parametrize(
    ("ops", "changed"),
    [
        (("add", "add", "divide", "divide"), False),
        (("add", "divide", "add", "add"), True),
        (("add", "add", "divide", "add"), True),
    ],
)
def test_a_pass_changed_the_module_if_any_of_its_runs_did(project, ops, changed):
    project.produce("a", with_passes(*ops))
    for expected in (True, False):
        project.case(references=False, expect=[{"changed": expected, "stage": "algsimp"}])
        project("check", status=0 if expected == changed else 1)
