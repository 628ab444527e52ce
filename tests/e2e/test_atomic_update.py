"""Whatever befalls `update`, a case's references are all old or all new."""

import itertools
import os
import re
import resource
import shutil
import signal
import subprocess

import pytest
from fake_project import hlo

CALLS_THAT_WRITE = [
    *["mkdir", "mkdirat", "write", "fsync", "linkat"],
    *["rename", "renameat", "renameat2", "unlink", "unlinkat", "rmdir"],
]


def start_update(project, dumps="dumps", prefix=(), **options):
    command = [*prefix, project.hlorules.binary, "update", "--dumps", dumps]
    return subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def prepare_old_and_new(project):
    """The new state replaces, removes and adds references."""
    project.produce("a", hlo("add"), hlo("divide", name="jit_old"), under="old")
    project.produce("a", hlo("multiply"), hlo("subtract", name="jit_new") + "\n" * 9000, under="dumps")
    project("update", "--dumps", "dumps", status=0)
    new = project.stored()
    shutil.rmtree(project.refs)
    project("update", "--dumps", "old", status=0)
    return project.stored(), new


@pytest.fixture
def traced_update(project):
    if not shutil.which("strace") or subprocess.run(["strace", "-o/dev/null", "true"], capture_output=True).returncode:
        pytest.skip("needs strace, and leave to trace")

    def traced_update(*options):
        environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
        update = start_update(project, prefix=["strace", "-otrace", *options], env=environment)
        update.communicate()
        return update.returncode, (project.root / "trace").read_text()

    return traced_update


@pytest.mark.parametrize("can_swap", [True, False])
@pytest.mark.parametrize("mishap", ["signal=KILL", "error=ENOSPC"])
def test_a_kill_or_a_full_disk_at_any_step_leaves_all_old_or_all_new(project, traced_update, mishap, can_swap):
    old, new = prepare_old_and_new(project)
    if not can_swap:
        (project.refs / "a/folder").mkdir()
    shutil.copytree(project.refs, project.root / "saved")
    outcomes = set()
    for call in CALLS_THAT_WRITE:
        for step in range(1, 100):
            shutil.rmtree(project.refs)
            shutil.copytree(project.root / "saved", project.refs)
            status, trace = traced_update(f"-einject=?{call}:{mishap}:when={step}")
            if status == 0 and "INJECTED" not in trace:
                break
            assert status in (0, 2, -signal.SIGKILL)
            is_new = project("check", "--dumps", "dumps").returncode == 0
            assert is_new or project("check", "--dumps", "old").returncode == 0
            visible = {name: content for name, content in project.stored().items() if "/." not in name}
            assert not can_swap or visible == (new if is_new else old)
            assert is_new or status != 0
            outcomes.add(is_new)
            project("update", "--dumps", "dumps", status=0)
            assert project.stored() == new
            assert os.listdir(project.refs) == ["a"]
    assert outcomes == {False, True}


def test_all_that_is_new_is_synced_together_before_anything_old_goes(project, traced_update):
    project.case("b")
    project("update", status=0)
    for case in "ab":
        project.record(case, hlo("multiply"))
    status, trace = traced_update("-y", "-etrace=fsync,renameat2,?unlink,unlinkat")
    steps = [re.match(r"fsync|rename|unlink", line)[0] for line in trace.splitlines() if line.endswith("= 0")]
    assert status == 0
    assert [step for step, _ in itertools.groupby(steps)] == ["fsync", "rename", "fsync", "unlink"]
    synced = set(re.findall(r"fsync\(.*/(.*)>", trace))
    assert {".hlorules-staging-a", ".hlorules-staging-b", "default", "jit_step.after.hlo"} <= synced


def test_a_case_that_cannot_be_stored_stops_no_other(project):
    for case in "abc":
        project.case(case)
        project.record(case, hlo())
    (project.refs / "b/provenance.json").mkdir(parents=True)
    report = project.report("update", "--dumps", "dumps", status=2)
    assert [case["status"] for case in report["cases"]] == ["updated", "error", "updated"]
    assert {name.split("/")[1] for name in project.stored()} == {"a", "c"}


def test_a_write_that_fails_leaves_all_old(project):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    old, _ = prepare_old_and_new(project)
    update = start_update(project, preexec_fn=limit_file_size)
    assert b"cannot write" in update.communicate()[1]
    assert update.returncode == 2
    assert project.stored() == old
    assert os.listdir(project.refs) == ["a"]


def test_updates_at_once_leave_one_of_their_states(project):
    old, new = prepare_old_and_new(project)
    for _ in range(4):
        for update in [start_update(project, dumps) for dumps in ("dumps", "old") * 3]:
            update.communicate()
            assert update.returncode == 0
        assert project.stored() in (old, new)
