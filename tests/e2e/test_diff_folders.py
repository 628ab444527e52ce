"""`diff` of folders and of the ranks of a job, and `bisect`."""

import gzip

import pytest


def program(opcode, name="m"):
    return f"HloModule {name}\nENTRY e {{\n p = f32[8] parameter(0)\n r = f32[8] {opcode}(p)\n}}\n"


@pytest.fixture
def folder(hlorules):
    """Writes a folder from file names and the opcode in each."""

    def write(name, files):
        for file, opcode in files.items():
            hlorules.write(f"{name}/{file}", program(opcode))
        return name

    return write


def before(number, name):
    return f"module_{number:04}.{name}.before_optimizations.txt"


def verdicts(report):
    return [comparison["verdict"] for comparison in report["comparisons"]]


def test_modules_pair_by_name_and_stage_whatever_their_numbers(hlorules, folder):
    a = folder("a", {before(0, "f"): "abs", before(1, "g"): "log", "module_0001.g.cpu_after_optimizations.txt": "log"})
    b = folder("b", {before(7, "g"): "log", before(9, "f"): "abs"})
    hlorules.write("b/module_0007.g.sm_8.0_gpu_after_optimizations.txt.gz", gzip.compress(program("sine").encode()))
    hlorules.write("b/module_0007.g.sm_8.0_gpu_after_optimizations-buffer-assignment.txt", "BufferAssignment:")
    hlorules.write("b/notes.txt", "no dump")
    hlorules.write("b/log.txt.gz", gzip.compress(b"no dump"))
    report = hlorules.json("diff", a, b, status=1)
    assert verdicts(report) == ["same", "same", "changed"]
    assert report["comparisons"][2]["changes"][0]["opcode"] == "sine"
    assert not report.get("only_a")
    assert not report.get("only_b")


def test_a_module_on_one_side_only_is_listed_and_fails(hlorules, folder):
    a = folder("a", {before(0, "f"): "abs", before(1, "old"): "abs"})
    b = folder("b", {before(0, "f"): "abs", before(1, "new"): "abs"})
    report = hlorules.json("diff", a, b, status=1)
    assert (report["verdict"], report["only_a"], report["only_b"]) == ("changed", ["old.before"], ["new.before"])
    hlorules("diff", "-q", a, b, status=1)


def test_equal_programs_of_one_name_pair_first(hlorules, folder):
    a = folder("a", {before(0, "f"): "abs", before(1, "f"): "log"})
    hlorules("diff", a, folder("b", {before(0, "f"): "log", before(1, "f"): "abs"}), status=0)
    assert hlorules.json("diff", a, folder("c", {before(0, "f"): "log"}), status=1)["only_a"] == ["f.before"]


def test_references_pair_with_their_dumps_case_by_case(hlorules, folder):
    references = folder("refs", {"x/f.before.hlo": "abs", "x/f.2.before.hlo": "sine", "y/f.before.hlo": "log"})
    dumps = {"x/" + before(0, "f"): "abs", "x/" + before(1, "f"): "sine", "y/" + before(0, "f"): "log"}
    hlorules("diff", references, folder("dumps", dumps), status=0)
    crossed = {{"x": "y", "y": "x"}[name[0]] + name[1:]: opcode for name, opcode in dumps.items()}
    hlorules("diff", references, folder("crossed", crossed), status=1)


@pytest.mark.parametrize("backend", ["sm_8.0_gpu_", "cl_813921542.", "clone.cpu_"])
def test_a_number_in_a_modules_name_is_no_step_of_a_pass(hlorules, folder, backend):
    after = f"module_0000.Sync.1234.{backend}after_optimizations.txt"
    a, b = (folder(opcode, {before(0, "Sync.1234"): "abs", after: opcode}) for opcode in ("abs", "log"))
    assert verdicts(hlorules.json("diff", a, b, status=1)) == ["same", "changed"]


def test_a_reference_pairs_with_a_module_whose_name_ends_in_a_number(hlorules, folder):
    references = folder("refs", {"Sync.1234.before.hlo": "abs", "Sync.1234.2.before.hlo": "log"})
    dumps = folder("dumps", {before(0, "Sync.1234"): "abs", before(1, "Sync.1234"): "log"})
    hlorules("diff", references, dumps, status=0)


def test_a_module_whose_name_is_left_out_pairs_by_its_header(hlorules):
    for side in "ab":
        hlorules.write(f"{side}/module_0000.before_optimizations.txt", program("abs", name=f"long_{side}"))
    assert hlorules.json("diff", "a", "b", status=1)["only_a"] == ["long_a.before"]


@pytest.mark.parametrize(("old", "new"), [("monday/", "tuesday/"), ("f/host_11/", "f/other_257/"), ("f/host_11/", "")])
def test_wrapping_and_per_process_subfolders_do_not_count(hlorules, folder, old, new):
    a, b = folder("a", {old + before(0, "f"): "abs"}), folder("b", {new + before(0, "f"): "log"})
    assert verdicts(hlorules.json("diff", a, b, status=1)) == ["changed"]


def test_a_linked_subfolder_is_compared(hlorules, folder, tmp_path):
    for side, opcode in (("a", "abs"), ("b", "log")):
        folder(side, {"f.hlo": "abs"})
        (tmp_path / side / "case").symlink_to(tmp_path / folder(f"real_{side}", {"g.hlo": opcode}))
    assert verdicts(hlorules.json("diff", "a", "b", status=1)) == ["same", "changed"]
    (tmp_path / "a/again").symlink_to(tmp_path / "a")
    assert "does a link lead in a circle?" in hlorules("diff", "a", "b", status=2).stderr


def test_what_cannot_be_compared_is_trouble(hlorules, folder):
    a = folder("a", {before(0, "f"): "abs"})
    hlorules.write("empty/readme.txt", "nothing")
    hlorules.write("cut/" + before(0, "f"), program("abs")[:-9])
    assert "empty: no HLO dump in this folder" in hlorules("diff", "empty", "empty", status=2).stderr
    assert "cut off" in hlorules("diff", a, "cut", status=2).stderr
    assert "missing: no such folder" in hlorules("diff", a, "missing", status=2).stderr
    assert "is a folder" in hlorules("diff", a, "a/" + before(0, "f"), status=2).stderr


def test_ranks_are_grouped_and_the_odd_ones_explained(hlorules, folder):
    folder(".", {"r0": "log", "r1": "abs", "r2": "abs", "r3": "sine", "r4": "abs"})
    report = hlorules.json("diff", "r0", "r1", "r2", "-", "r4", stdin=program("sine"), status=1)
    assert report["groups"] == [["r1", "r2", "r4"], ["r0"], ["-"]]
    assert [(each["a"], each["changes"][0]["opcode"]) for each in report["comparisons"]] == [
        ("r1", "log"),
        ("r1", "sine"),
    ]
    assert hlorules.json("diff", "r1", "r2", "r4", status=0)["groups"] == [["r1", "r2", "r4"]]
    hlorules("diff", "-q", "r1", "r2", "r3", status=1)


def test_of_very_many_groups_only_the_first_are_explained(hlorules):
    ranks = [hlorules.write(f"r{rank}", program("abs").replace("8", str(rank))) for rank in range(40)]
    report = hlorules.json("diff", *ranks, status=1)
    assert (len(report["groups"]), len(report["comparisons"])) == (40, 32)
    assert report["notes"] == ["only the first 32 odd groups are explained"]


def test_folders_of_ranks_are_grouped(hlorules, folder):
    usual = {before(0, "f"): "abs", before(1, "g"): "abs"}
    ranks = [usual, {before(0, "f"): "abs"}, usual, {**usual, before(1, "g"): "log"}]
    report = hlorules.json("diff", *(folder(f"r{i}", files) for i, files in enumerate(ranks)), status=1)
    assert report["groups"] == [["r0", "r2"], ["r1"], ["r3"]]
    assert report["notes"] == ["r1 lacks g.before"]
    assert [each["b"] for each in report["comparisons"]] == ["r3/" + before(1, "g")]


def run_files(steps, module="f", number=0):
    """Per-pass dumps from words such as `main/cse/dce=abs`: the pipeline, the pass, the next one and the result."""
    files = {before(number, module): "negate"}
    for place, step in enumerate(steps.split()):
        names, opcode = step.split("=")
        pipeline, done, following = names.replace("start", "pipeline-start").split("/")
        files[f"module_{number:04}.{module}.{place:04}.{pipeline}.after_{done}.before_{following}.txt"] = opcode
    return files


START = "main/start/cse=negate "
RUNS = {
    "a pass gives another result": ("main/cse/dce=abs main/dce/end=log", "main/cse/dce=abs main/dce/end=sine", "dce"),
    "a pass is disabled": ("main/cse/fusion=abs main/fusion/dce=log main/dce/end=sine", "main/cse/dce=abs", "fusion"),
    "a later pass does its work": ("main/fusion/wrap=log", "main/wrap/end=sine", "fusion"),
    "a pipeline is disabled": (
        "simplify/start/algsimp=negate simplify/algsimp/end=abs main/scatter/end=log",
        "main/scatter/end=sine",
        "algsimp",
    ),
    "in an earlier round": (
        "loop/start/a=negate loop/b/end=abs loop/start/a=abs loop/a/b=log",
        "loop/start/a=negate loop/start/a=negate loop/a/b=sine loop/b/end=cosine",
        "b",
    ),
}


@pytest.mark.parametrize("case", RUNS)
def test_bisect_names_the_first_pass_in_either_direction(hlorules, folder, case):
    old, new, expected = RUNS[case]
    a, b = folder("a", run_files(START + old)), folder("b", run_files(START + new, number=4))
    for folders in ((a, b), (b, a)):
        report = hlorules.json("bisect", *folders, status=1)
        assert report["pass"] == expected
        assert report["changes"][0]["fields"][0]["field"] == "opcode"


def test_bisect_passes_runs_that_went_through_the_same_programs(hlorules, folder):
    a = folder("a", run_files(START + "main/cse/dce=abs main/dce/end=abs"))
    report = hlorules.json("bisect", a, folder("b", run_files(START + "main/cse/dce=abs")), status=0)
    assert (report["verdict"], report["changes"], report.get("pass")) == ("same", [], None)
    assert hlorules("bisect", "a", "b", status=0).stdout.startswith("same: no module differs")


def test_bisect_says_when_the_compiler_was_given_different_programs(hlorules, folder):
    a, b = folder("a", run_files(START)), folder("b", {**run_files(START), before(0, "f"): "abs"})
    assert hlorules.json("bisect", a, b, status=1)["pass"] == "before_optimizations"


def test_bisect_says_what_it_cannot_tell(hlorules, folder):
    a, b = folder("a", run_files(START + "one/x/end=abs")), folder("b", run_files(START + "two/y/end=log"))
    assert "don't show which of the two passes runs first" in hlorules("bisect", a, b, status=1).stdout


def test_bisect_looks_at_each_module_or_at_the_one_asked_for(hlorules, folder):
    def run(opcode):
        return run_files(f"main/cse/end={opcode}") | run_files(f"main/dce/end={opcode} main/last/end=abs", "g", 1)

    a, b = "a", "b"
    folder("a/inner", run("abs"))
    folder("b/other", run("log"))
    assert "g differs too, first after dce" in hlorules.json("bisect", a, b, status=1)["notes"]
    report = hlorules.json("bisect", "--module", "g", a, b, status=1)
    assert (report["pass"], report["notes"][-1]) == ("dce", "later passes make the two runs agree again")
    assert "no per-pass dumps of h" in hlorules("bisect", "--module", "h", a, b, status=2).stderr


def test_bisect_fails_on_a_module_that_one_run_lacks(hlorules, folder):
    a, b = folder("a", run_files(START) | run_files(START, "g", 1)), folder("b", run_files(START))
    assert hlorules.json("bisect", a, b, status=1)["only_a"] == ["g"]


def test_bisect_leaves_out_the_side_files_of_a_numbered_module(hlorules, folder):
    a = folder("a", run_files(START, "Sync.1234"))
    hlorules.write("a/module_0000.Sync.1234.sm_8.0_gpu_after_optimizations-buffer-assignment.txt", "BufferAssignment:")
    hlorules("bisect", a, a, status=0)


@pytest.mark.parametrize("place", ["", "m/host_{pid}/"])
def test_bisect_joins_the_files_that_lack_a_long_name_with_those_that_have_it(hlorules, folder, place):
    def run(pid, steps):
        files = run_files(START + steps, "m").items()
        return {place.format(pid=pid) + name.replace(".m.0001", ".0001"): opcode for name, opcode in files}

    a = folder("a", run(1, "main/cse/dce=abs main/dce/end=log"))
    b = folder("b", run(2, "main/cse/dce=sine main/dce/end=cosine"))
    for options in ((), ("--module", "m")):
        report = hlorules.json("bisect", *options, a, b, status=1)
        assert (report["pass"], report["last_same"], report["notes"]) == ("cse", "start of main", [])


def test_a_long_name_pairs_with_its_reference_and_across_processes(hlorules):
    name = "f" * 240
    hlorules.write(f"refs/{name[:150]}.before.hlo", program("abs", name))
    for side, pid in (("a", 1), ("b", 2)):
        hlorules.write(f"{side}/{name}/host_{pid}/module_0000.before_optimizations.txt", program("abs", name))
    hlorules("diff", "a", "b", "refs", status=0)


def test_bisect_keeps_apart_the_processes_that_share_a_folder(hlorules, folder):
    def process(stamp, opcode):
        files = run_files(f"main/cse/dce={opcode}") | {before(0, "f"): opcode}
        return {f"{stamp}.{name}": content for name, content in files.items()}

    a, b = folder("a", process(1, "abs") | process(2, "log")), folder("b", process(3, "log") | process(4, "abs"))
    hlorules("bisect", a, b, status=0)
