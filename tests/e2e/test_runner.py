"""How compile commands are run, and that nothing of them is left."""

import os
import pty
import shlex
import shutil
import signal
import subprocess
import sys
import time

import pytest
from fake_project import hlo, messages

EMBEDDING = "JAX_EMBEDDED_CONSTANTS_MAX_BYTES"
# Leaves a child that ignores SIGTERM and, where the system can find it, one that left the process group.
ESCAPE = "setsid" if sys.platform == "linux" else ""
SPAWN = f"trap '' TERM; sleep 300 & a=$!; {ESCAPE} sleep 300 & echo $$ $a $! > p; mv p pids; trap - TERM; "


def flags_of(project):
    return shlex.split(project.compiles()[-1]["env"]["XLA_FLAGS"])


def assert_nothing_is_left(project):
    assert os.listdir(project.temporary) == []
    for pid in (project.root / "pids").read_text().split():
        with pytest.raises(ProcessLookupError):
            os.kill(int(pid), 0)


def test_flags_are_the_callers_then_the_profiles_then_the_cases_then_ours(project):
    project.profile("base", env={"XLA_FLAGS": "--b=1", "KEPT": "base", "GONE": "x"})
    project.profile("p", extends="base", env={"XLA_FLAGS": "--c=", "GONE": None})
    project.case(env={"XLA_FLAGS": "--d {dump_flags}"})
    caller = {"XLA_FLAGS": '--a="x y" --xla_dump_to=/elsewhere --xla_dump_hlo_module_re=none', "GONE": "y"}
    project("update", "--profile", "p", env={**caller, "JAX_ENABLE_COMPILATION_CACHE": "true"}, status=0)
    (compile,) = project.compiles()
    assert flags_of(project) == [
        *["--a=x y", "--b=1", "--c=", "--d", "--xla_dump_to=" + compile["folder"]],
        *["--xla_dump_hlo_as_text=true", "--xla_dump_hlo_as_long_text=true"],
        *["--xla_dump_include_timestamp=true", "--xla_dump_large_constants=true", "--xla_dump_compact_gte=false"],
    ]
    assert compile["env"]["JAX_ENABLE_COMPILATION_CACHE"] == "false"
    assert compile["env"]["KEPT"] == "base"
    assert "GONE" not in compile["env"]


@pytest.mark.parametrize(("parents", "kept"), [(None, []), ("flags.txt", ["--caller", "--file"])])
def test_a_profile_adds_to_flags_that_its_parent_unset_or_has_in_a_file(project, hlorules, parents, kept):
    hlorules.write("flags.txt", "--file\n")
    project.profile("base", env={"XLA_FLAGS": parents})
    project.profile("p", extends="base", env={"XLA_FLAGS": "--own"})
    project("update", "--profile", "p", env={"XLA_FLAGS": "--caller"}, status=0)
    assert [flag for flag in flags_of(project) if not flag.startswith("--xla_dump_")] == [*kept, "--own"]


@pytest.mark.parametrize(("env", "value"), [({}, str(1 << 62)), ({EMBEDDING: 64}, "64"), ({EMBEDDING: None}, None)])
def test_jax_embeds_every_constant_unless_told_otherwise(project, env, value):
    project.case(env=env)
    project("update", status=0)
    assert project.compiles()[0]["env"].get(EMBEDDING) == value


def test_a_file_of_flags_is_read(project, hlorules):
    project("update", env={"XLA_FLAGS": str(hlorules.write("my flags", "--a=1\r\n--b='2 3'\n"))}, status=0)
    assert flags_of(project)[:2] == ["--a=1", "--b=2 3"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [("--a=x y", "'y' is not a flag"), ('--a="x', "is not closed"), ("a=1", "no such file of flags")],
)
def test_flags_that_would_swallow_ours_are_refused(project, flags, words):
    assert words in project("update", env={"XLA_FLAGS": flags}, status=2).stderr
    assert project.compiles() == []


def test_an_old_xla_can_be_spared_the_flag_for_large_constants(project):
    for allowed in (True, False):
        project.profile("old", allow_elided=allowed, env={"XLA_FLAGS": "--xla_dump_large_constants=false"})
        project("update", "--profile", "old", status=0)
        found = [flag for flag in flags_of(project) if "large" in flag]
        assert found == ([] if allowed else ["--xla_dump_large_constants=true"])


def test_a_temporary_folder_may_have_spaces_and_quotes(project):
    odd = project.temporary / 'a "b" \\c'
    odd.mkdir()
    project("update", env={"TMPDIR": str(odd)}, status=0)
    assert project.compiles()[0]["folder"].startswith(str(odd))


def test_arguments_reach_the_command_with_no_shell_in_the_projects_root(project):
    run = [sys.executable, str(project.hlorules.write("show.py", "import sys; print(*sys.argv[1:], sep='\\n'); 1/0"))]
    project.case(run=[*run, "$HOME; {x}", "{mesh}", "{dump_dir}", "f={dump_flags}"], matrix={"mesh": ["1.10"]})
    output = project.result("check", "-C", project.root, cwd="/", status=2)["problems"][0]["output"]
    assert "$HOME; {x}\n1.10\n" + str(project.temporary) in output
    assert "f=--xla_dump_to=" in output and "--xla_dump_hlo_as_text=True" in output
    project.case()
    project("update", cwd=project.root / "programs", status=0)


def test_a_failed_compile_shows_the_end_of_its_output_without_secrets(project):
    project("update", status=0)
    stored = project.stored()
    project.case(run=["sh", "-c", 'cp programs/a/* "$0"; seq 600000; echo "bad $HF_TOKEN" >&2; exit 3', "{dump_dir}"])
    project.produce("a", hlo("multiply"))
    done = project("update", env={"HF_TOKEN": "hf_123456789"}, status=2)
    assert "exit status 3" in done.stderr
    assert "600000" in done.stdout and "bad $HF_TOKEN" in done.stdout
    assert len(done.stdout.splitlines()) < 50
    assert project.stored() == stored


@pytest.mark.parametrize(
    ("ending", "status", "words"),
    [
        ('cp programs/a/* "$0"', 0, ""),
        ("exit 1", 2, "exit status 1"),
        ("kill -9 $$", 2, "signal"),
        ("wait", 2, "timed out"),
    ],
)
def test_nothing_outlives_a_compile(project, ending, status, words):
    project.case(run=["sh", "-c", SPAWN + ending, "{dump_dir}"], timeout=1 if ending == "wait" else 300)
    assert words in messages(project.result("update", status=status))
    assert_nothing_is_left(project)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_nothing_outlives_a_signal(project, number):
    project.case(run=["sh", "-c", SPAWN + "wait"])
    with subprocess.Popen(
        [project.hlorules.binary, "update"],
        cwd=project.root,
        env={**os.environ, **project.env},
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: [signal.signal(each, signal.SIG_DFL) for each in (signal.SIGINT, signal.SIGHUP)],
    ) as update:
        while not (project.root / "pids").exists() and update.poll() is None:
            time.sleep(0.01)
        (folder,) = project.temporary.iterdir()
        assert folder.stat().st_mode & 0o777 == 0o700
        os.killpg(update.pid, number)
        assert update.wait() == -number
        if number == signal.SIGKILL:
            update.stdout.read()  # ends when the keeper does
        assert_nothing_is_left(project)


def test_a_signal_ends_the_first_process_of_a_container(project):
    contained = ["unshare", "--user", "--map-root-user", "--pid", "--fork"]
    if not (shutil.which("unshare") and subprocess.run([*contained, "true"]).returncode == 0):
        pytest.skip("this system lets no test make a process namespace")
    project.case(run=["sh", "-c", "kill -TERM 1; exec sleep 300"])
    command = [*contained, project.hlorules.binary, "update"]
    done = subprocess.run(command, cwd=project.root, env={**os.environ, **project.env}, timeout=60)
    assert (done.returncode, os.listdir(project.temporary)) == (128 + signal.SIGTERM, [])


def test_a_command_sees_its_daemon_end(project):
    stop_daemon = "(sleep 300 & echo $! > pid); kill $(cat pid); while kill -0 $(cat pid); do sleep 0.01; done"
    project.case(run=["sh", "-c", stop_daemon + '; cp programs/a/* "$0"', "{dump_dir}"], timeout=10)
    project("update", status=0)


def test_a_command_has_all_its_streams_though_hlorules_lacks_some(project):
    for name in "ab":
        project.case(name, run=["sh", "-c", 'cat && echo warning >&2 && cp programs/a/* "$0"', "{dump_dir}"])
    project("update", status=0)
    command = ["sh", "-c", '"$0" check -j 2 <&- 2>&-', project.hlorules.binary]
    subprocess.run(command, cwd=project.root, env={**os.environ, **project.env}, check=True)


def test_read_only_folders_are_cleared_away(project):
    # Root has to give up its power over permissions.
    dropped = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    if dropped and not (shutil.which("setpriv") and subprocess.run([*dropped, "true"]).returncode == 0):
        pytest.skip("root ignores permissions")
    project("update", status=0)
    (project.refs / "a").chmod(0o555)
    project.produce("a", hlo("multiply")).chmod(0o555)
    command = [*dropped, project.hlorules.binary, "update"]
    subprocess.run(command, cwd=project.root, env={**os.environ, **project.env}, check=True)
    assert os.listdir(project.temporary) == [] and os.listdir(project.refs) == ["a"]


@pytest.mark.parametrize(
    ("word", "problem"),
    [("-zprofile", "unknown option -z"), ("--help=1", "--help=1: this option takes no value"), ("-j", "needs a value")],
)
def test_a_usage_error_names_the_word_at_fault(project, word, problem):
    assert problem in project("check", "--profile=default", word, status=2).stderr


def test_jobs_run_side_by_side(project):
    meet = 'touch "$1"; until [ -e one -a -e two ]; do sleep 0.01; done; cp programs/a/* "$0"'
    project.case(run=["sh", "-c", meet, "{dump_dir}", "{side}"], matrix={"side": ["one", "two"]}, timeout=60)
    project("update", "-j", "2", status=0)


def test_progress_shows_on_a_terminal_only(project):
    assert project("update", status=0).stderr == ""
    ours, theirs = pty.openpty()
    command = [project.hlorules.binary, "check"]
    subprocess.run(command, cwd=project.root, env={**os.environ, "TERM": "xterm"}, stderr=theirs, check=True)
    os.write(theirs, b"$")  # a terminal passes text on in its own time, so this marks the end
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(ours, 4096)
    os.close(ours), os.close(theirs)
    assert b"[0/1]" in shown and b"compiling a" in shown and shown.endswith(b"\r\x1b[K$")


def test_repeats_have_their_own_seeds_and_a_difference_is_explained(project):
    project("update", status=0)
    project("check", "--repeat", "3", "-j", "2", env={"PYTHONHASHSEED": ""}, status=0)
    assert sorted(compile["env"]["PYTHONHASHSEED"] for compile in project.compiles()[1:]) == ["1", "2", "3"]
    project.produce("a-seed9", hlo("multiply"))
    case = project.result("check", "--repeat", "3", env={"PYTHONHASHSEED": "7"}, status=1)
    assert {(again["run"], again["comparison"]["verdict"]) for again in case["repeats"]} == {(3, "changed")}
    assert "mend" not in case


def test_update_stores_nothing_of_a_compile_that_varies(project):
    project.produce("a-seed2", hlo(), hlo("divide", name="jit_extra"))
    case = project.result("update", "--repeat", "2", env={"PYTHONHASHSEED": "1"}, status=1)
    assert "run 2 has a program of jit_extra" in messages(case)
    assert project.stored() == {}
