"""`check` and `update`: verdicts, blame, pairing and recorded dumps."""

import gzip
import shlex

import pytest
from fake_project import STAGE_FILES, hlo, messages


def run_mend(project, case):
    project(*shlex.split(case["mend"])[1:], status=0)


def test_a_case_goes_from_no_reference_to_passing(project):
    case = project.result("check", status=1)
    assert "no reference" in messages(case)
    assert "blame" not in case
    assert not (project.root / "refs").exists()
    run_mend(project, case)
    assert project.references() == ["jit_step.after.hlo", "jit_step.before.hlo"]
    assert project.result("check", status=0)["status"] == "passed"


def test_noise_changes_no_verdict_and_no_byte(project):
    project("update", status=0)
    stored = project.stored()
    project.produce("a", hlo(name="jit_renamed", source="/elsewhere/other.py", suffix=9))
    project("check", status=0)
    assert project.result("update", status=0)["status"] == "passed"
    assert project.stored() == stored


@pytest.mark.parametrize(
    ("before", "blame", "words"),
    [("multiply", "model", "the model changed"), ("add", "compiler", "same model, the compiler or its flags changed")],
)
def test_blame_goes_to_the_first_stage_that_differs(project, before, blame, words):
    project("update", status=0)
    stored = project.stored()
    project.produce("a", {"before": hlo(before), "after": hlo("multiply")})
    assert project.result("check", status=1)["blame"] == blame
    assert words in project("check", status=1).stdout
    assert project.stored() == stored
    project("update", status=0)
    project("check", status=0)


def test_the_compiler_is_blamed_for_merging_two_programs(project):
    project.produce("a", hlo(), hlo("multiply"))
    project("update", status=0)
    project.produce("a", hlo(), {"before": hlo("multiply"), "after": hlo()})
    assert project.result("check", status=1)["blame"] == "compiler"


def test_a_change_after_a_rename_is_explained(project):
    project("update", status=0)
    project.produce("a", hlo("multiply", name="jit_renamed"))
    case = project.result("check", status=1)
    assert [module["comparison"]["changes"][0]["opcode"] for module in case["modules"]] == ["multiply"] * 2
    run_mend(project, case)
    assert project.references() == ["jit_renamed.after.hlo", "jit_renamed.before.hlo"]


def test_an_unchanged_stage_shows_which_of_several_renamed_modules_is_which(project):
    project.produce("a", hlo("add", name="jit_a"), hlo("divide", name="jit_b"))
    project("update", status=0)
    renamed = [("jit_x", "divide", "maximum"), ("jit_y", "add", "minimum")]
    project.produce("a", *[{"before": hlo(old, name), "after": hlo(new, name)} for name, old, new in renamed])
    case = project.result("check", status=1)
    assert case["blame"] == "compiler"
    assert [(each["module"], each["reference"]) for each in case["modules"] if each["status"] == "failed"] == [
        ("jit_x", "refs/default/a/jit_b.after.hlo"),
        ("jit_y", "refs/default/a/jit_a.after.hlo"),
    ]


def test_without_the_first_stage_nobody_is_blamed(project):
    project.profile("late", stages={"before": "off"})
    project("update", "--profile", "late", status=0)
    project.produce("a", hlo("multiply"))
    assert "blame" not in project.result("check", "--profile", "late", status=1)


def test_a_stage_that_reports_passes_a_change_but_not_a_missing_reference(project):
    project.case(stages={"after": "report"})
    project("update", status=0)
    project.produce("a", {"before": hlo(), "after": hlo("multiply")})
    assert project.result("check", status=0)["status"] == "reported"
    (project.refs / "a/jit_step.after.hlo").unlink()
    project("check", status=1)


def test_a_stage_that_is_off_needs_no_dump_and_keeps_its_references(project):
    project("update", status=0)
    project.case(stages={"after": "off"})
    project.produce("a", {"before": hlo("multiply")})
    project("update", status=0)
    assert b" add(" in project.stored()["default/a/jit_step.after.hlo"]
    project("check", status=0)


def test_programs_of_one_name_pair_by_hash_and_then_by_name(project):
    project.produce("a", hlo("add"), hlo("multiply"), hlo("add", suffix=2), hlo("divide"))
    project("update", status=0)
    stored = project.stored()
    assert [name for name in project.references() if "before" in name] == [
        "jit_step.2.before.hlo",
        "jit_step.3.before.hlo",
        "jit_step.before.hlo",
    ]
    project.produce("a", hlo("divide"), hlo("add"), hlo("multiply"))
    project("check", status=0)
    project.produce("a", hlo("subtract"), hlo("divide"), hlo("add"))
    failed = {
        module["module"] for module in project.result("check", status=1)["modules"] if module["status"] != "passed"
    }
    assert failed == {"jit_step.2"}
    project("update", status=0)
    changed = {name for name, content in project.stored().items() if stored[name] != content}
    assert changed == {"default/a/jit_step.2.before.hlo", "default/a/jit_step.2.after.hlo"}


def test_a_module_whose_name_looks_numbered_keeps_its_own_reference(project):
    project.produce("a", hlo("add"), hlo("multiply"), hlo("divide", name="jit_step.2"))
    project("update", status=0)
    assert len(project.references()) == 6
    project("check", status=0)


def test_a_reference_that_nothing_produces_fails_until_it_is_removed(project):
    project.produce("a", hlo(), hlo("multiply", name="jit_eval"))
    project("update", status=0)
    project.produce("a", hlo())
    case = project.result("check", status=1)
    assert "nothing produces the reference refs/default/a/jit_eval.before.hlo" in messages(case)
    run_mend(project, case)
    assert project.references() == ["jit_step.after.hlo", "jit_step.before.hlo"]


def test_a_new_rule_that_merges_two_references_fails_neither(project, hlorules):
    tagged = [hlo().replace(", metadata", f', frontend_attributes={{build="{n}"}}, metadata') for n in (1, 2)]
    project.profile("p")
    project.produce("a", *tagged)
    project("update", "--profile", "p", status=0)
    hlorules.write("rules/build.lua", 'return {about = "noise", {field = "frontend_attributes.build", drop = true}}')
    project.profile("p", rules=["build"])
    project("check", "--profile", "p", status=0)
    project.produce("a", tagged[0].replace("jit_step", "jit_renamed"))
    project("check", "--profile", "p", status=0)


@pytest.mark.parametrize(
    ("modules", "status", "words"),
    [
        ([], 1, "no dump"),
        ([hlo(name="other")], 1, "no module matches 'jit_*'"),
        ([{"after": hlo()}], 1, "no dump of jit_step at stage before"),
        ([hlo(), {"after": hlo("divide")}], 1, "no dump of jit_step at stage before"),
        ([hlo(), {"before": hlo("divide")}], 1, "no dump of jit_step at stage after"),
        ([hlo()[:-20]], 2, "jit_step.before_optimizations.txt:"),
        (["HloModule jit_step\n\nf {\n  ROOT x = f32[] parameter(0)\n}\n"], 2, "ENTRY"),
        ([hlo().replace("parameter(0)", "parameter(0)\n  %c = f32[99]{0} constant({...})")], 1, "elided"),
    ],
    ids=["nothing", "other module", "cache hit", "second cached", "second unfinished", "cut off", "no entry", "elided"],
)
def test_a_bad_dump_neither_passes_nor_is_stored(project, modules, status, words):
    project("update", status=0)
    stored = project.stored()
    project.produce("a", *modules)
    for command in ("check", "update"):
        assert words in messages(project.result(command, status=status))
    assert project.stored() == stored


def test_a_profile_can_allow_elided_constants(project):
    project.profile("lax", allow_elided=True)
    project.produce("a", hlo().replace("parameter(0)", "parameter(0)\n  %c = f32[99]{0} constant({...})"))
    project("update", "--profile", "lax", status=0)
    assert "elided" in project("check", "--profile", "lax", status=0).stdout


def test_each_glob_of_a_list_must_match(project):
    project.case(module=["jit_step", "jit_evl"])
    project.produce("a", hlo(), hlo(name="jit_eval"))
    assert "did you mean 'jit_eval'" in messages(project.result("update", status=1))


def test_a_name_that_the_file_lacks_comes_from_the_header(project):
    folder = project.produce("a", hlo())
    for path in list(folder.iterdir()):
        path.rename(folder / path.name.replace(".jit_step", ""))
    project("update", status=0)
    assert project.references() == ["jit_step.after.hlo", "jit_step.before.hlo"]


def test_side_files_are_not_dumps(project, hlorules):
    hlorules.write("programs/a/module_0000.jit_step.cpu_after_optimizations-buffer-assignment.txt", "allocation 0")
    hlorules.write("programs/a/module_0000.jit_step/x.ll", "")
    project("update", status=0)
    assert len(project.references()) == 2


def test_a_missing_dump_is_given_a_mend_only_where_one_works(project):
    project("update", "--keep", "kept", status=0)
    assert "folder above" in messages(project.result("check", "--dumps", "kept/a", status=1))
    run_mend(project, project.result("check", "--dumps", "tmp", status=1))
    project("check", "--dumps", "tmp", status=0)
    project.produce("a")
    case = project.result("check", status=1)
    assert "mend" not in case and "to see what is dumped: hlorules check --keep dumps a" in messages(case)


def test_kept_dumps_serve_a_later_update_with_no_compile(project):
    project.produce("a", hlo(), hlo("divide", name="jit_old"))
    project("check", "--keep", "kept dumps", status=1)
    (project.root / "kept dumps/a/notes.txt").write_text("mine")
    project.produce("a", hlo("multiply"))
    case = project.result("check", "--keep", "kept dumps", status=1)
    run_mend(project, case)
    project("check", "--dumps", "kept dumps", status=0)
    assert len(project.compiles()) == 2
    assert project.references() == ["jit_step.after.hlo", "jit_step.before.hlo"]
    assert (project.root / "kept dumps/a/notes.txt").exists()


def test_a_module_may_get_another_number_while_it_is_compiled(project):
    project.produce("a", {"before": hlo()}, {"after": hlo()})
    project("update", status=0)


@pytest.mark.parametrize(("ops", "prefix"), [(["add"], "module_"), (["add", "divide"], "17")])
def test_kept_dumps_have_timestamps_only_to_tell_processes_apart(project, hlorules, ops, prefix):
    project.produce("a")
    for process, op in enumerate(ops):
        for stage in STAGE_FILES.values():
            hlorules.write(f"programs/a/17{process}.module_0000.jit_step.{stage}.txt", hlo(op))
    project("update", "--keep", "kept", status=0)
    assert len(project.references()) == len(list(project.root.glob(f"kept/a/{prefix}*"))) == 2 * len(ops)
    project("check", "--dumps", "kept", status=0)


def test_dumps_kept_from_a_failed_compile_are_refused(project):
    project.case(run=["sh", "-c", 'cp programs/a/* "$0"; exit 1', "{dump_dir}"])
    project("check", "--keep", "kept", status=2)
    assert len(list((project.root / "kept/a").glob("module_*"))) == 2
    assert "did not finish" in project("update", "--dumps", "kept", status=2).stderr
    assert project.stored() == {}


def test_recorded_dumps_may_be_compressed(project):
    project.profile("small", compress=True)
    project("update", "--profile", "small", status=0)
    folder = project.record("a")
    (folder / "module_0003.jit_step.before_optimizations.txt.gz").write_bytes(gzip.compress(hlo().encode()))
    packed = project.stored()["small/a/jit_step.after.hlo.zst"]
    (folder / "module_0003.jit_step.sm_9.0a_gpu_after_optimizations.txt.zst").write_bytes(packed)
    project("check", "--profile", "small", "--dumps", "dumps", status=0)


def test_recorded_dumps_that_are_missing_fail(project):
    project("update", status=0)
    assert "no such folder" in project("check", "--dumps", "dumps", status=2).stderr
    project.record("other", hlo())
    assert "no dump" in messages(project.result("check", "--dumps", "dumps", status=1))


def test_one_broken_case_does_not_stop_the_others(project):
    project.case("b", run=["no-such-program"])
    report = project.report("update", "-j", "2", status=2)
    assert [(case["name"], case["status"]) for case in report["cases"]] == [("a", "updated"), ("b", "error")]
    assert "cannot run no-such-program" in report["cases"][1]["problems"][0]["output"]


def test_reports_are_written_beside_the_output(project):
    project("check", "--report", "junit=out.xml", status=1)
    assert "<failure" in (project.root / "out.xml").read_text()
    project("check", "--report", "junt=out.xml", status=2)
    assert len(project.compiles()) == 1


def test_bad_configuration_leaves_no_earlier_report(project):
    project("update", "--report", "json=out.json", status=0)
    project.case(timeout="soon")
    project("check", "--report", "json=out.json", status=2)
    assert (project.root / "out.json").read_text() == ""


def test_a_forgotten_profile_is_named(project):
    project.profile("stable")
    project("update", "--profile", "stable", status=0)
    assert "did you mean --profile stable?" in messages(project.result("check", status=1))


def test_trouble_in_looking_for_orphans_does_not_lose_the_report(project, hlorules):
    hlorules.write("refs/default", "no folder")
    report = project.report("check", status=2)
    assert [case["name"] for case in report["cases"]] == ["a"]
    assert "refs/default: cannot list" in report["problems"][0]["message"]


def test_a_probe_that_prints_no_utf8_still_equals_its_record(project):
    project.profile("p", probe=["printf", "caf\\351"])
    project("update", "--profile", "p", status=0)
    project.produce("a", hlo("multiply"))
    assert "provenance" not in project.result("check", "--profile", "p", status=1)
