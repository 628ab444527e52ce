"""Profiles, case files and the selection of cases."""

import os
import re
import resource
import subprocess
import sys

import pytest
from fake_project import FakeProject, messages

CASE = "run: [sh]\nmodule: jit_step\n"
TIDY = "# é\nmodule: jit_step\n\nrun:\n  - sh\n  - '{a}'\nmatrix:\n  a:\n    - x\n    - y\ntags: [t]\n"


@pytest.fixture
def project(hlorules):
    return FakeProject(hlorules)


def names(project, *arguments):
    return [case["name"] for case in project.report("list", *arguments, status=0)["cases"]]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (CASE + "timout: 3\n", "3:1: unknown key 'timout'; did you mean 'timeout'?"),
        (CASE + "module: b\n", "3:1: key 'module' is given twice; the first is on line 2"),
        ("run: [sh]\n", "1:1: key 'module' is missing"),
        ("", "1:1: key 'module' is missing"),
        ("module: m\nrun: python3 x.py\n", "2:6: expected a program and its arguments"),
        ("module: m\nrun: [sh, {mesh}]\n", "2:11: expected text (put quotes"),
        ("module: *\n", "1:10: not valid YAML"),
        ("module: m\nrun: [sh, --mesh={mesh}]\n", "needs quotes"),
        (CASE + "timeout: 0\n", "3:10: expected a number of seconds above 0"),
        (CASE + "stages: {after-cse: fail, cse: off}\n", "3:27: 'after-cse' is given twice"),
        (CASE + "---\n---\ntimeout: 3\n", "5:1: a second YAML document"),
        (CASE + "stages: {befor: off}\n", "3:10: unknown stage 'befor'; did you mean 'before'?"),
        (CASE + "stages: {after: fial}\n", "3:17: expected one of fail, report, off"),
        (CASE + "matrix: {a: []}\n", "3:13: the list is empty"),
        (CASE + "matrix: {a: [x, X]}\n", "3:9: case 'a-X' would share its folder with case 'a-x'"),
        (
            "module: m\nrun: [sh, '{mseh}']\nmatrix: {mesh: [a]}",
            "2:11: the matrix has no key 'mseh'; did you mean 'mesh'?",
        ),
        (CASE + "references: false\n", "3:13: a case without references needs"),
        (CASE + "---\nmodule: b\n", "4:1: a second YAML document"),
        (CASE + "tags: &a [*a]\n", "3:11: no finished anchor"),
        (CASE + "tags: !include x\n", "3:7: tags such as '!include'"),
        ('module: "a\\0"\n', "1:9: text may not hold a zero byte"),
        (
            CASE + "<<<<<<< ours\ntimeout: 1\n=======\ntimeout: 2\n>>>>>>> theirs\n",
            "the file has merge-conflict markers",
        ),
        (CASE.encode() + b"tags: [\xff]\n", "3:8: not valid YAML"),
        (CASE + "env:\n  A: b\n\tC: d\n", "indented with a tab, and others with spaces"),
        (CASE + "timeout:\u00a03\ntags: t\n", "line 3 has a no-break space"),
    ],
)
def test_a_mistake_in_a_case_is_located(project, hlorules, text, error):
    hlorules.write("configs/cases/a.yaml", text)
    stderr = project("list", status=2).stderr
    assert stderr.startswith("configs/cases/a.yaml:") and error in stderr


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("extends: default\nrule: []\n", "2:1: unknown key 'rule'; did you mean 'rules'?"),
        ("rules: [metdata]\n", "1:9: unknown rule 'metdata'; did you mean 'metadata'?"),
        ("extends: defualt\n", "1:10: unknown profile 'defualt'; did you mean 'default'?"),
        ("extends: p\n", "1:10: profiles extend each other in a circle: p, p"),
        ("extends: default\nwithout: [name]\n", "2:11: the profile has no rule 'name'; did you mean 'names'?"),
        ("options: {names: {a: 1}}\n", "1:11: the profile has no rule 'names'"),
        ("references: other\n", "1:13: unknown profile 'other'"),
        ("budget: {flop: 1%}\n", "1:10: unknown key 'flop'; did you mean 'flops'?"),
        ("budget: {flops: -1%}\n", "1:17: expected a growth"),
        ("hooks: [gone.lua]\n", "1:9: "),
        ("compress: maybe\n", "1:11: expected true or false"),
    ],
)
def test_a_mistake_in_a_profile_is_located(project, hlorules, text, error):
    hlorules.write("configs/profiles/p.yaml", text)
    assert project("list", "--profile", "p", status=2).stderr.startswith("configs/profiles/p.yaml:" + error)


@pytest.mark.parametrize(
    "content",
    [
        TIDY.replace("\n", "\r\n"),
        "\ufeff" + TIDY,
        TIDY.replace("  ", "\t"),
        TIDY.replace(": ", ":\t").replace("- ", "-\t"),
        TIDY.replace("\n", " \t\n\t\n"),
        TIDY.rstrip(),
        "---\n" + TIDY + "...\n",
        TIDY.encode("utf-16"),
        "<<: {module: jit_step, tags: [other]}\n" + TIDY.replace("module: jit_step", ""),
    ],
    ids=["crlf", "bom", "tab indents", "tab gaps", "blank lines", "no newline", "markers", "utf-16", "merge"],
)
def test_files_as_people_have_them_read_alike(project, hlorules, content):
    hlorules.write("configs/cases/a.yml", TIDY)
    tidy = project.report("list", status=0)
    assert [case["run"] for case in tidy["cases"]] == [["sh", "x"], ["sh", "y"]]
    hlorules.write("configs/cases/a.yml", content)
    assert project.report("list", status=0) == tidy


def list_under_caps(hlorules):
    """Allows 10 s and 256 MiB. ASan reserves terabytes of addresses, so it keeps its own, wider count of memory."""
    sanitized = b"__asan_init" in hlorules.binary.read_bytes()

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
        if not sanitized and sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))

    env = {**os.environ, "ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":quarantine_size_mb=16:hard_rss_limit_mb=512"}
    command = [hlorules.binary, "list"]
    return subprocess.run(command, cwd=hlorules.folder, env=env, capture_output=True, text=True, preexec_fn=cap)


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
WIDE_MATRIX = "module: m\nmatrix:\n" + "".join(f"  k{n}: [a, b]\n" for n in range(12))
ALIAS_CHAIN = "a0: &a0 x\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 300))


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (LAUGHS, "more than 200000 values"),
        (ALIAS_CHAIN, "nested more than 64 deep"),
        ("[" * 500000, "nested more than 64 deep"),
        ("# " + "x" * (1 << 20), "at most 1048576 bytes"),
        (CASE + "matrix:\n" + "".join(f"  k{n}: [a, b, c]\n" for n in range(30)), "at most 4096 combinations"),
        (WIDE_MATRIX + "run: [" + "x, " * 100000 + "]", "more than 16 MiB"),
        (WIDE_MATRIX + "run: ['" + "{k0}" * 100000 + "']", "more than 16 MiB"),
        (WIDE_MATRIX.replace("[a, b]", f"[a, {'b' * 900000}]", 1), "at most 200 bytes"),
    ],
    ids=["aliases", "nested aliases", "nesting", "size", "matrix", "long command", "long argument", "long value"],
)
def test_past_a_limit_a_file_is_refused(project, hlorules, text, error):
    hlorules.write("configs/cases/a.yaml", text)
    done = list_under_caps(hlorules)
    assert done.returncode == 2 and error in done.stderr


def test_the_largest_matrix_fits_under_the_caps(project, hlorules):
    hlorules.write("configs/cases/a.yaml", WIDE_MATRIX + "run: [sh, '{k0}']")
    assert len(list_under_caps(hlorules).stdout.splitlines()) == 4096


def test_a_profile_with_endless_rules_is_refused(project, hlorules):
    hlorules.write("configs/profiles/default.yaml", f"rules: {[f'r{n}' for n in range(50000)]}")
    assert "at most 1000 rules" in list_under_caps(hlorules).stderr


def test_an_extension_may_be_in_capitals(project, hlorules):
    hlorules.write("configs/cases/a.YAML", CASE)
    assert names(project) == ["a"]


def test_two_files_may_not_define_one_name(project, hlorules):
    hlorules.write("configs/cases/a.yaml", CASE)
    hlorules.write("configs/cases/old/a.yml", CASE)
    assert "would share its folder" in project("list", status=2).stderr
    for extension in ("yaml", "yml"):
        hlorules.write(f"configs/profiles/p.{extension}", "")
    assert "defines the same profile" in project("list", "--profile", "p", status=2).stderr


def test_cases_are_chosen_by_name_file_glob_and_tag(project):
    project.case("llama", matrix={"mesh": ["fsdp", "tp"], "bits": [8, 16]}, tags="big")
    project.case("qwen", tags=["small", "gpu"])
    assert names(project) == ["llama-fsdp-16", "llama-fsdp-8", "llama-tp-16", "llama-tp-8", "qwen"]
    assert names(project, "llama") == names(project, "--tag", "big") == names(project)[:4]
    assert names(project, "*-8", "qwen", "llama-tp-8") == ["llama-fsdp-8", "llama-tp-8", "qwen"]
    assert names(project, "--without-tag", "big") == ["qwen"]
    assert "did you mean 'qwen'?" in project("check", "qewn", status=2).stderr
    assert "did you mean 'big'?" in project("check", "--tag", "bug", status=2).stderr


def test_shards_cover_each_case_once(project):
    project.case("a", matrix={"n": list(range(7))})
    project.case("b", skip=True)
    shards = [names(project, "--shard", f"{index}/3") for index in (1, 2, 3)]
    assert sorted(name for shard in shards for name in shard) == names(project)
    assert [len(shard) for shard in shards] == [4, 2, 2]
    project("update", "--shard", "2/3", status=0)
    assert sorted(path.name for path in project.refs.iterdir()) == shards[1]
    for bad in ("0/3", "4/3", "3", "1/99999999999999999999"):
        project("list", "--shard", bad, status=2)


def test_an_empty_selection_never_passes_check(project):
    assert "has no case" in messages(project.report("check", status=2))
    project("update", status=0)
    project.case(tags="slow")
    project("update", status=0)
    assert "no case is selected" in messages(project.report("check", "--without-tag", "slow", status=2))
    project("check", "--shard", "2/2", status=2)
    project("check", "--shard", "2/2", "--allow-empty-shard", status=0)
    project.case(skip=True)
    project("check", "--shard", "2/2", "--allow-empty-shard", status=2)
    assert project.result("check", status=2)["status"] == "skipped"


@pytest.mark.parametrize(
    "keys", [{"only": "tpy"}, {"only": ["tpu", "tpy*"]}, {"skip": ["tpy"]}, {"skip": {"tpy": "slow"}}]
)
def test_a_profile_that_only_or_skip_names_must_exist(project, keys):
    project.profile("tpu")
    project.case(**keys)
    assert re.match(
        r"configs/cases/a.yaml:1:\d+: no profile matches 'tpy.*mean 'tpu'", project("list", status=2).stderr
    )


def test_only_and_skip_are_shown_as_skipped(project):
    project.profile("tpu-v6")
    project.case("a", only="tpu*")
    project.case("b", skip={"tpu*": "too slow"})
    project.case("c", stages={"before": "off", "after": "off"})

    def reasons(*arguments):
        return [case.get("reason") for case in project.report("update", *arguments, status=0)["cases"]]

    assert reasons() == ["only for tpu*", None, "every stage is off"]
    assert reasons("--profile", "tpu-v6") == [None, "too slow", "every stage is off"]
    assert [compile["arguments"] for compile in project.compiles()] == [["b"], ["a"]]
