"""What each format says, and how much of it."""

from xml.etree import ElementTree

import pytest
from report_samples import change, check_report, comparison, diff_report, failed_case

pytest_plugins = ["report_samples"]


def many_cases(count, **overrides):
    cases = [{**failed_case(f"case{index:04}"), **overrides} for index in range(count)]
    return {"command": "check", "status": "failed", "cases": cases}


def test_text_names_the_cause_and_the_cost(show):
    text = show(diff_report(), status=1)
    assert text.startswith("changed: 2 changes\n")
    assert "1. modified dot ×2 at model.py:41\n" in text  # noqa: RUF001
    assert "shape: bf16[8,64] → f32[8,64]\n" in text
    assert "5 changes downstream: 5 add\n" in text
    assert "kernel flash" in text and "called from train.py:12" in text
    assert ["FLOPs", "2", "G", "2.5", "G", "+25.0%"] in [line.split() for line in text.splitlines()]
    assert "peak memory" not in text and "loss.py:9" not in text
    full = show(diff_report(), "text", "--full")
    assert "peak memory" in full and "loss.py:9" in full


def test_same_says_what_was_unseen_and_absorbed(show):
    same = {"command": "diff", "verdict": "same", "changes": [], "unseen": []}
    assert show(same, status=0) == "same: the same program\n"
    text = show({**same, "unseen": ["3 constants are elided"], "absorbed": [{"rule": "names", "differences": 12}]})
    assert "unseen: 3 constants are elided\n" in text and "rule names absorbed 12 differences\n" in text


@pytest.mark.parametrize("name", ["text", "junit", "markdown", "html"])
def test_formats_say_the_same_of_a_check(show, name):
    text = show(check_report(), name, status=2)
    for expected in [
        "the model changed",
        "model.py:41",
        "ValueError: mesh",
        "0.11.0",
        "over budget: flops went from 2 G to 2.5 G (+25.0%), and the budget is +1%",
        "line 3:5: add.1: operands differ",
        "does not hold: no f32 dot",
        "hlorules update llama",
        "only for tpu",
        "3 constants are elided",
    ]:
        assert expected in text


def test_partial_says_how_much_it_covered(show):
    coverage = {"computations": 2, "instructions": 90, "total_computations": 7, "total_instructions": 400}
    text = show(diff_report(verdict="partial", changes=[], coverage=coverage), status=0)
    assert text.startswith("partial: no difference so far; compared 90 of 400 instructions, in 2 of 7 computations")


def test_schedule_names_the_lost_overlap(show):
    moved = change(kind="moved", opcode="all-gather-done", fields=[], lost_overlap={"a": 12, "b": 0})
    text = show(diff_report(verdict="schedule", changes=[moved]), status=1)
    assert "the same graph in another order" in text
    assert "lost overlap: 12 instructions ran between start and done, now 0" in text


def test_folders_groups_and_bisect(show):
    whole = {"command": "diff", "verdict": "changed", "changes": [], "unseen": [], "comparisons": [comparison()]}
    text = show({**whole, "only_a": ["jit_eval"], "only_b": ["jit_init"]}, status=1)
    assert "jit_eval: only on the old side" in text and "jit_init: only on the new side" in text
    assert text.endswith("changed: 3 modules: 1 changed, 1 removed, 1 added\n")
    text = show({**whole, "groups": [["old.hlo", "1.hlo"], ["new.hlo"]]}, status=1)
    assert "new.hlo: 1 input\n  against group 1, 2 changes" in text and "3 inputs form 2 groups" in text
    assert "first differs after: fusion" in show(diff_report(command="bisect", **{"pass": "fusion"}))


def test_text_fits_a_screen_but_counts_everything(show):
    report = diff_report(changes=[change(source=f"model.py:{line}") for line in range(300)], omitted=7)
    text = show(report)
    shown = text.count("modified dot")
    assert len(text.splitlines()) <= 40 and shown >= 3
    assert text.startswith("changed: 307 changes") and f"… {307 - shown} more changes" in text
    full = show(report, "text", "--full")
    assert full.count("modified dot") == 300 and "… 7 more changes" in full and "--full" not in full
    report = many_cases(60)
    report["cases"].append({"name": "last", "status": "error", "problems": [{"message": "timed out"}]})
    text = show(report)
    assert len(text.splitlines()) <= 40 and "timed out" in text and "61 cases: 1 in error, 60 failed" in text


def test_long_values_are_cut_around_their_difference(show):
    field = {"field": "literal", "a": "1, " * 9000 + "7, " + "2, " * 9000, "b": "1, " * 9000 + "8, " + "2, " * 9000}
    text = show(diff_report(changes=[change(fields=[field])]))
    assert "1, 7, 2" in text and "1, 8, 2" in text
    assert max(map(len, text.splitlines())) <= 120


def test_junit_counts_its_cases(show):
    suite = ElementTree.fromstring(show(check_report(), "junit")).find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["4", "1", "1", "1"]
    outcomes = {case.get("name"): case[0].tag for case in suite}
    assert outcomes == {"broken": "error", "deepseek": "system-out", "llama": "failure", "tpu_only": "skipped"}


@pytest.mark.parametrize("name", ["junit", "github"])
def test_a_failed_run_never_looks_clean(show, name):
    report = {"command": "check", "status": "failed", "cases": [], "problems": [{"message": "a stray reference"}]}
    assert ("<failure" if name == "junit" else "::error") in show(report, name, status=1)
    bare = {"command": "diff", "verdict": "changed", "changes": [], "unseen": [], "comparisons": []}
    assert ("<failure" if name == "junit" else "::error") in show(bare, name, status=1)


def test_markdown_fits_a_comment(show):
    report = many_cases(40)
    for case in report["cases"]:
        case["modules"][0]["comparison"] = comparison(changes=[change(lambda text: text + "é" * 200)] * 20)
    text = show(report, "markdown", "--full")
    assert 10000 < len(text.encode()) < 65536
    assert "failed\n\n**40 cases**" in text and text.count("<details") == text.count("</details>") > 0


def test_github_annotates_source_lines(hlorules, show):
    source = hlorules.write("my models/a,b.py", "")
    changes = [change(source=f"{source}:41", op_name="100%"), change(source="/elsewhere/library.py:3")]
    environment = {"GITHUB_WORKSPACE": str(hlorules.folder)}
    first, second, verdict = show(diff_report(changes=changes), "github", env=environment).splitlines()
    assert first.startswith("::error file=my models/a%2Cb.py,line=41,title=jit_step%3A 2 changes%3A modified dot::1. ")
    assert "from 100%25%0A" in first
    assert second.startswith("::error title=")
    assert verdict == "changed: 2 changes"


def test_github_gives_each_case_an_annotation_within_its_limit(show):
    lines = show(many_cases(8), "github").splitlines()[:-1]
    assert len(lines) == 10 and all(f"title=case{index:04}" in lines[index] for index in range(8))


@pytest.mark.parametrize("name", ["text", "markdown", "html"])
def test_the_odd_cause_shows_among_hundreds(show, name):
    report = many_cases(200)
    report["cases"][150]["modules"][0]["comparison"]["changes"] = [change(opcode="tanh", source="/src/odd.py:7")]
    text = show(report, name)
    assert "modified tanh at odd.py:7" in text and "modified dot at model.py:41" in text
    assert name != "text" or len(text.splitlines()) <= 40


def test_a_shared_cause_is_explained_once(show):
    report = many_cases(5)
    report["cases"][4]["modules"] = [{"module": "m", "stage": "before", "status": "failed", "comparison": comparison()}]
    report["cases"][4]["modules"][0]["comparison"]["changes"] = [change(opcode="tanh", fields=[])]
    for case in report["cases"][:4]:
        del case["modules"][1]
    text = show(report)
    assert text.count("1. modified dot") == 1 and "1. modified tanh" in text
    assert "case0001: the model changed: modified dot at model.py:41\n" in text


@pytest.mark.parametrize("name", ["text", "junit", "markdown", "html", "github"])
def test_huge_texts_are_cut(show, name):
    report = diff_report(lambda text: text + "x" * 100000, a="old.hlo", b="new.hlo", module="m")
    assert len(show(report, name)) < 60000


def test_what_passed_takes_no_room_from_a_failure(show):
    report = many_cases(1)
    alone = show(report).splitlines()
    report["cases"] += [{"name": f"fine{index}", "status": "passed"} for index in range(50)]
    crowded = show(report).splitlines()
    assert crowded[:-1] == alone[:-1] and crowded[-1] == "failed: 51 cases: 1 failed, 50 passed"


def test_text_uses_its_screen(show):
    report = many_cases(1)
    report["cases"][0]["modules"][0]["comparison"]["changes"] = [change(fields=[], notes=[])] * 30
    assert 38 <= len(show(report).splitlines()) <= 40


def test_long_names_fit_a_hundred_columns(show):
    report = many_cases(1)
    del report["cases"][0]["modules"][1]
    long = {"op_name": "scope/" * 40, "computation": "c" * 90, "b": ["n" * 90], "b_text": "%x = " + "f32[], " * 40}
    report["cases"][0]["modules"][0]["comparison"]["changes"] = [change(**long), change(kind="added", **long)]
    assert max(map(len, show(report).splitlines())) <= 100


@pytest.mark.parametrize("folder", ["/home/me/env/lib/python3.12/site-packages", "site-packages", "/usr/dist-packages"])
def test_a_library_is_named_from_its_package(show, folder):
    assert " at flax/linen.py:3\n" in show(diff_report(changes=[change(source=f"{folder}/flax/linen.py:3")]))


def test_quoted_values_are_unescaped(show):
    field = {"field": "spec", "a": r'"[{\"data\"}]"', "b": r'"[{\"model\"}]"'}
    assert 'spec: [{"data"}] → [{"model"}]\n' in show(diff_report(changes=[change(fields=[field])]))


def test_other_libraries_share_the_blame(show):
    provenance = [{"field": "probe", "a": "jax 0.10.2", "b": "jax 0.11.0"}]
    assert "the model changed, or the libraries that trace it did\n" in show(many_cases(1, provenance=provenance))
    assert "the model changed\n" in show(many_cases(1))


def test_a_custom_call_is_named_by_its_target(show):
    call = change(opcode="custom-call", b_text='%c = f32[] custom-call(), custom_call_target="Sharding"')
    assert "1. modified custom-call Sharding " in show(diff_report(changes=[call]))


@pytest.mark.parametrize("name", ["text", "junit", "markdown", "html"])
def test_cost_says_what_it_leaves_out(show, name):
    assert "1 loop counts as one trip" in show(diff_report(), name)


def test_unrelated_programs_are_called_so(show):
    assert "mostly different programs" in show(diff_report(instructions={"a": 900, "b": 400, "paired": 30}))
    assert "mostly different" not in show(diff_report(instructions={"a": 900, "b": 880, "paired": 860}))


def test_more_collectives_of_the_same_size_are_a_change(show):
    report = diff_report()
    report["cost"]["b"]["collectives"] = [{"kind": "all-gather", "count": 3, "bytes": 2 * 2**20}]
    assert "3 ops, 2 MiB    +1 op\n" in show(report)


def test_consequences_that_are_only_counted(show):
    assert "3 changes downstream: …" in show(diff_report(changes=[change(omitted=3)]))
