"""`update` and `init` on a file system that is really full: a small tmpfs, in a mount namespace of the test's own."""

import contextlib
import itertools
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from fake_project import FAKE_COMPILE, FakeProject, hlo

PAGE = resource.getpagesize()
NO_SPACE = "No space left on device"


class SmallDisk:
    """Only the namespace's processes see it at its mount point. The test reaches it through one of them, as `path`."""

    def __init__(self, project, holder, mount_point):
        self.project = project
        self.enter = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        self.path = Path(f"/proc/{holder.pid}/root{mount_point}")
        self.filler = self.path / ".filler"

    def run(self, *arguments):
        command = [*self.enter, "env", "-C", self.project.root, self.project.hlorules.binary, *arguments]
        return subprocess.run(command, env={**os.environ, **self.project.env}, capture_output=True, text=True)

    def fill(self, unit, room):
        """Leaves room for that many pages or inodes."""
        self.filler.mkdir()
        status = os.statvfs(self.path)
        if unit == "pages":
            (self.filler / "pages").write_bytes(bytes((status.f_bavail - room) * PAGE))
        else:
            for number in range(status.f_favail - room):
                (self.filler / str(number)).touch()

    def make_room(self):
        shutil.rmtree(self.filler)


@pytest.fixture
def project(hlorules):
    return FakeProject(hlorules)


@contextlib.contextmanager
def small_disk(project, mount_point):
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        pytest.skip("needs unshare and nsenter")
    mount_point.mkdir(parents=True, exist_ok=True)
    script = 'mount -t tmpfs -o nr_blocks=128,nr_inodes=64 small "$0" && echo mounted && cat'
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["unshare", "-Urm", "sh", "-c", script, mount_point], text=True, **pipes) as holder:
        if not holder.stdout.readline():
            pytest.skip(f"this system lets no test mount a file system: {holder.stderr.read()}")
        yield SmallDisk(project, holder, mount_point)


def by_case(folder):
    cases = [case for case in folder.iterdir() if not case.name.startswith(".")]
    return {case.name: {file.name: file.read_bytes() for file in case.glob("*.*")} for case in cases}


def prepare_old_and_new(project):
    """From old to new, `a` replaces, removes, adds and keeps references, `b` changes and `c` is new."""
    for case in "abc":
        project.case(case)
    kept = hlo("power", name="jit_kept")
    project.produce("a", hlo("add"), hlo("divide", name="jit_old"), kept, under="old")
    project.produce("b", hlo("add"), under="old")
    project.record("a", hlo("multiply"), hlo("subtract", name="jit_new") + "\n" * PAGE, kept)
    project.record("b", hlo("multiply"))
    project.record("c", hlo())
    project("update", "--dumps", "old", "a", "b", status=0)
    shutil.copytree(project.refs, project.root / "saved")
    project("update", "--dumps", "dumps", status=0)
    return by_case(project.root / "saved"), by_case(project.refs)


@pytest.mark.parametrize("can_swap", [True, False])
@pytest.mark.parametrize("unit", ["pages", "inodes"])
def test_at_any_level_each_case_is_all_old_or_all_new(project, unit, can_swap):
    old, new = prepare_old_and_new(project)
    if not can_swap:
        (project.root / "saved/a/folder").mkdir()
    counts_of_new = set()
    with small_disk(project, project.root / "refs") as disk:
        refs = disk.path / "default"
        for room in itertools.count():
            shutil.rmtree(refs, ignore_errors=True)
            shutil.copytree(project.root / "saved", refs)
            disk.fill(unit, room)
            done = disk.run("update", "--dumps", "dumps")
            found = by_case(refs)
            left_old = [case for case in new if found.get(case) != new[case]]
            for case in left_old:
                assert found.get(case) == old.get(case)
                assert f"{NO_SPACE} (case {case})" in done.stderr
            assert done.returncode == (2 if left_old else 0), done.stderr
            assert sorted(os.listdir(refs)) == sorted(found), "nothing is left to take up room"
            disk.make_room()
            counts_of_new.add(len(new) - len(left_old))
            if not left_old:
                break
            assert disk.run("update", "--dumps", "dumps").returncode == 0
            assert by_case(refs) == new
    assert {0, 1, 3} <= counts_of_new


@pytest.mark.parametrize("unit", ["pages", "inodes"])
def test_dumps_that_found_no_room_cost_no_reference(project, unit):
    project.case(run=["env", "TF_CPP_MIN_LOG_LEVEL=3", sys.executable, "-IS", str(FAKE_COMPILE), "a"])
    project.produce("a", hlo("add"), hlo("divide"))
    project("update", status=0)
    old = project.stored()
    with small_disk(project, project.temporary) as disk:
        for room in itertools.count():
            disk.fill(unit, room)
            done = disk.run("update")
            disk.make_room()
            assert project.stored() == old
            assert not os.listdir(disk.path)
            if done.returncode == 0:
                break
            assert done.returncode == 2
            assert NO_SPACE in done.stderr
            assert str(project.temporary) in done.stderr
    assert room >= 4


def test_a_dump_lost_in_silence_costs_no_reference_though_there_is_room_again(project):
    project.case()
    project.produce("a", hlo(), hlo("divide"))
    project("update", status=0)
    old = project.stored()
    compile_then_tidy = 'TF_CPP_MIN_LOG_LEVEL=3 "$0" -IS "$1" a && sleep 1.5 && rm -r "$TMPDIR/.filler"'
    project.case(run=["sh", "-c", compile_then_tidy, sys.executable, str(FAKE_COMPILE)])
    with small_disk(project, project.temporary) as disk:
        disk.fill("inodes", 4)  # two folders, and the first program's two dumps
        done = disk.run("update")
    assert done.returncode == 2
    assert NO_SPACE in done.stderr
    assert project.stored() == old


@pytest.mark.parametrize(("level", "later_lines"), [("0", 0), ("3", 0), ("0", 1000000)])
def test_a_dump_that_only_the_log_misses_fails_check(project, level, later_lines):
    project.case()
    project("update", status=0)
    (project.root / "programs/a/module_0001.jit_step.before_optimizations.txt").mkdir()  # it can't be copied
    compile_then_talk = f'"$0" -IS "$1" a && seq {later_lines}'
    project.case(run=["sh", "-c", compile_then_talk, sys.executable, str(FAKE_COMPILE)])
    done = project("check", env={"TF_CPP_MIN_LOG_LEVEL": level}, status=2)
    assert "XLA could not write module_0001.jit_step" in done.stderr


def test_a_name_that_is_too_long_is_no_full_disk(project):
    file = "$0/module_0000.jit_f.before_optimizations.txt"
    log = f"Could not write XLA debug data to {file}: INVALID_ARGUMENT: {file}; File name too long"
    project.case(run=["sh", "-c", f'echo "{log}"', "{dump_dir}"])
    done = project("update", status=2)
    assert "shorter name" in done.stderr
    assert "make room" not in done.stderr


def test_a_dump_folder_that_the_command_removed_is_no_full_disk(project):
    project.case(run=["rm", "-r", "{dump_dir}"])
    done = project("update", status=1)
    assert "no dump" in done.stdout
    assert "make room" not in done.stdout


@pytest.mark.parametrize("room", range(3))
def test_init_can_be_run_again_once_there_is_room(project, room):
    with small_disk(project, project.root / "new") as disk:
        disk.fill("pages", room)
        done = disk.run("init", "new")
        assert done.returncode == 2 and NO_SPACE in done.stderr
        disk.make_room()
        assert disk.run("init", "new").returncode == 0
        assert disk.run("list", "-C", "new", "--profile", "stable-image").returncode == 0
