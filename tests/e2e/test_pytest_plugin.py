"""The plugin's bookkeeping, on programs that stand in for jax's. tests/live/test_snapshots.py uses the real ones."""

import pytest
from support.plugin import run_pytest
from support.tiny_project import add_case, program, write_project

HEAD = f"""
import types
import pytest

class HloPrintOptions:
    pass

class Lowered:
    _lowering = types.SimpleNamespace(const_args=[])
    def __init__(self, opcode="tanh"):
        self.text = {program()!r}.replace("tanh", opcode)
    def compiler_ir(self, dialect):
        return self
    def as_hlo_module(self):
        return self
    def to_string(self, options):
        return self.text
"""

TESTS = """
def test_two(hlo_snapshot):
    hlo_snapshot(Lowered())
    hlo_snapshot(Lowered("sine"))
    hlo_snapshot(Lowered("abs"), name="named")

@pytest.mark.parametrize("text", ["../a", "..|a", "A", "a", "é" * 300])
def test_each(hlo_snapshot, text):
    hlo_snapshot(Lowered())

class TestGroup:
    def test_two(self, hlo_snapshot):
        hlo_snapshot(Lowered("negate"))
"""


def snapshots(hlorules):
    return {path.name: path.read_bytes() for path in hlorules.folder.glob("__hlo__/default/test_model/*")}


def unused(output):
    return [line.rpartition("/")[2] for line in output.splitlines() if line.startswith("__hlo__/")]


@pytest.fixture
def stored(hlorules):
    hlorules.write("test_model.py", HEAD + TESTS)
    run_pytest(hlorules, "--hlo-update", status=0)
    return snapshots(hlorules)


def test_a_missing_snapshot_fails_and_is_not_written(hlorules):
    hlorules.write("test_model.py", HEAD + TESTS)
    output = run_pytest(hlorules, status=1)
    assert "7 failed" in output and "no snapshot __hlo__/default/test_model/test_two.before.hlo" in output
    assert not (hlorules.folder / "__hlo__").exists()


def test_each_snapshot_has_a_file_and_a_change_fails_with_the_report(hlorules, stored):
    assert len({name.lower() for name in stored}) == 9
    assert {"test_two@2.before.hlo", "test_two@named.before.hlo", "TestGroup.test_two.before.hlo"} <= set(stored)
    hlorules.write("test_model.py", HEAD + TESTS.replace('"sine"', '"cosine"'))
    output = run_pytest(hlorules, status=1)
    assert "1 failed, 6 passed" in output and "sine → cosine" in output and "--hlo-update" in output
    assert unused(output) == [] and snapshots(hlorules) == stored


def test_xdist_stores_the_same_and_reports_what_is_unused(hlorules, stored):
    for path in hlorules.folder.glob("__hlo__/default/test_model/test_each*"):
        path.unlink()
    hlorules.write("__hlo__/default/test_gone/test_x.before.hlo", program())
    fewer = TESTS.replace('hlo_snapshot(Lowered("sine"))', "").replace("class TestGroup", "class Group")
    hlorules.write("test_model.py", HEAD + fewer)
    output = run_pytest(hlorules, "-n2", "--hlo-update", status=0)
    assert unused(output) == ["test_x.before.hlo", "TestGroup.test_two.before.hlo", "test_two@2.before.hlo"]
    assert snapshots(hlorules) == stored


@pytest.mark.parametrize("selection", [["-k", "Group"], ["test_model.py::test_two"], ["test_other.py"]])
def test_tests_that_were_not_selected_keep_their_snapshots(hlorules, stored, selection):
    hlorules.write("test_other.py", "def test_other(): pass")
    assert unused(run_pytest(hlorules, *selection, status=0)) == []


def test_skipped_tests_keep_their_snapshots(hlorules, stored):
    hlorules.write("test_model.py", HEAD + TESTS.replace("def test_two(h", "@pytest.mark.skip\ndef test_two(h"))
    assert unused(run_pytest(hlorules, status=0)) == []


def test_a_name_serves_once_and_trouble_fails(hlorules):
    twice = "def test_twice(hlo_snapshot):\n" + "    hlo_snapshot(Lowered(), name='x')\n" * 2
    hlorules.write("test_model.py", HEAD + twice)
    assert "uses once" in run_pytest(hlorules, "--hlo-update", status=1)
    assert "unknown profile" in run_pytest(hlorules, "--hlo-update", "--hlo-profile=absent", status=1)


def test_a_profile_needs_no_cases(hlorules):
    hlorules.write("pytest.ini", "[pytest]\nhlo_profile = strict\n")
    hlorules.write("configs/profiles/strict.yaml", "extends: default\nwithout: [names]\n")
    test = HEAD + "def test_one(hlo_snapshot): hlo_snapshot(Lowered())"
    hlorules.write("tests/test_model.py", test)
    run_pytest(hlorules, "--hlo-update", status=0)
    hlorules.write("tests/test_model.py", test.replace("ROOT y", "ROOT z"))
    assert "--hlo-update" in run_pytest(hlorules, status=1)


def test_cases_are_tests(hlorules):
    write_project(hlorules.folder, "a")
    add_case(hlorules.folder, "b", "tags: [slow]\nmatrix: {size: [small, large]}\n")
    add_case(hlorules.folder, "c", "skip: [stable-image]\n")
    (hlorules.folder / "configs/cases/sorted").mkdir()
    (hlorules.folder / "configs/cases/a.yaml").rename(hlorules.folder / "configs/cases/sorted/a.YML")
    hlorules.write("pytest.ini", "[pytest]\nhlo_profile = stable-image\n")
    assert "3 failed, 1 skipped" in run_pytest(hlorules, status=1)
    assert "3 passed, 1 skipped" in run_pytest(hlorules, "-n2", "--hlo-update", status=0)
    hlorules("check", "--profile", "stable-image", status=0)

    hlorules.write("programs/b.hlo", program("cosine"))
    output = run_pytest(hlorules, status=1)
    assert "2 failed, 1 passed" in output and "tanh → cosine" in output
    run_pytest(hlorules, "-k", "not slow", status=0)


def test_a_bad_case_file_is_a_collection_error(hlorules):
    write_project(hlorules.folder, "")
    add_case(hlorules.folder, "a", "modul: x\n")
    assert "a.yaml:3:1" in run_pytest(hlorules, status=2)
