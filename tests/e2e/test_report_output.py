"""Where reports go, and who formats them."""

import json
import os
import pty
import subprocess

import pytest
from report_samples import FORMATS, change, diff_report

pytest_plugins = ["report_samples"]

DUMP = "HloModule m\nENTRY e {\n  p = f32[] parameter(0)\n  ROOT r = f32[] %s(p)\n}\n"


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_only_on_a_terminal(hlorules, no_color, coloured):
    path = hlorules.write("report.json", json.dumps(diff_report(changes=[change()])))
    reader, writer = pty.openpty()
    saved = hlorules.folder / "report.txt"
    environment = {**os.environ, "NO_COLOR": no_color, "FORCE_COLOR": "", "TERM": "xterm"}
    subprocess.run([hlorules.binary, "report", path, f"--report=text={saved}"], stdout=writer, env=environment)
    os.write(writer, b"end")  # so that the read can't wait for ever
    printed = os.read(reader, 4096)
    os.close(reader)
    os.close(writer)
    assert b"changed" in printed and (b"\x1b[" in printed) == coloured
    assert "\x1b" not in saved.read_text() + hlorules("report", path).stdout


def test_colour_can_be_forced(show):
    assert "\x1b[" in show(diff_report(), env={"FORCE_COLOR": "1", "NO_COLOR": ""})
    assert "\x1b[" not in show(diff_report(), env={"FORCE_COLOR": "1", "NO_COLOR": "1"})


def test_one_run_writes_several_reports(hlorules, show):
    requests = [f"--report={name}=out.{name}" for name in FORMATS]
    assert show(diff_report(), "text", *requests) == (hlorules.folder / "out.text").read_text()
    for name in FORMATS:
        assert (hlorules.folder / f"out.{name}").read_text() == show(diff_report(), name)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--format", "htlm"], "unknown format 'htlm'; did you mean 'html'?"),
        (["--format", "../main"], "unknown format"),
        (["--report", "out.html"], "--report takes FORMAT=FILE"),
        (["--report", "html=."], "this is a folder"),
        (["--report", "json=-"], "--format json prints to standard output"),
        (["--report", "html=out", "--report", "json=out"], "names this file twice"),
    ],
)
def test_bad_destinations(hlorules, arguments, message):
    done = hlorules("report", hlorules.write("report.json", json.dumps(diff_report())), *arguments, status=2)
    assert message in done.stderr and done.stdout == ""


def test_a_report_makes_its_folder(hlorules, show):
    show(diff_report(), "text", "--report=junit=out/tests/junit.xml", status=1)
    assert "<failure" in (hlorules.folder / "out/tests/junit.xml").read_text()


def test_trouble_leaves_no_earlier_verdict(hlorules):
    a = hlorules.write("a.hlo", DUMP % "sine")
    hlorules("diff", a, a, "--report=json=out.json", status=0)
    assert "same" in (hlorules.folder / "out.json").read_text()
    hlorules("diff", a, hlorules.write("b.hlo", "no dump"), "--report=json=out.json", "--report=html=new", status=2)
    assert not (hlorules.folder / "new").exists()
    assert (hlorules.folder / "out.json").read_text() == ""


@pytest.mark.parametrize("start", ["", "\ufeff" + "\r\n" * 20, "// A licence.\n" * 400, "/* A note. */ "], ids=len)
def test_a_report_never_replaces_a_dump(hlorules, start):
    text = (start + DUMP % "sine").encode()
    a, b = hlorules.write("a.hlo", text), hlorules.write("b.hlo", DUMP % "cosine")
    assert "would overwrite this dump" in hlorules("diff", f"--report=html={a}", b, b, status=2).stderr
    assert a.read_bytes() == text


@pytest.mark.parametrize(
    ("command", "target"),
    [("diff bare a", "./bare"), ("expect a spec.yaml", "spec.yaml"), ("expect --with old=bare a spec.yaml", "bare")],
)
def test_a_report_never_replaces_an_input(hlorules, command, target):
    files = {"a": DUMP % "sine", "bare": "ENTRY e { p = f32[] parameter(0) }", "spec.yaml": "- forbid: dot\n"}
    for name, text in files.items():
        hlorules.write(name, text)
    assert "would overwrite this input" in hlorules(*command.split(), f"--report=html={target}", status=2).stderr
    assert {name: (hlorules.folder / name).read_text() for name in files} == files


def test_a_report_that_quotes_a_dump_is_replaced(hlorules):
    a, earlier = hlorules.write("a.hlo", DUMP % "sine"), hlorules.write("out.txt", "error: one\n| HloModule m\n")
    hlorules("diff", a, a, "--report=text=out.txt", status=0)
    assert earlier.read_text().startswith("same")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_trouble(hlorules):
    a = hlorules.write("a.hlo", DUMP % "sine")
    with open("/dev/full", "w") as full:
        done = subprocess.run([hlorules.binary, "diff", a, a], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2 and b"cannot write the output" in done.stderr
    assert "No space left" in hlorules("diff", a, a, "--report=html=/dev/full", status=2).stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["normalize a", "generate man", "hash --format json" + " a" * 99], ids=len)
def test_long_output_that_is_lost_is_trouble(hlorules, command):
    hlorules.write("a", f'HloModule m ENTRY e {{ c = f32[] custom-call(), custom_call_target="{"x" * 99_999}" }}')
    with open("/dev/full", "w") as full:
        arguments = [hlorules.binary, *command.split()]
        done = subprocess.run(arguments, cwd=hlorules.folder, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2 and b"cannot write the output: No space left" in done.stderr


def test_the_source_tree_uses_the_built_in_formats(show, repository):
    assert show(diff_report(), cwd=repository, status=1) == show(diff_report())


def test_a_project_format_wins_and_is_sandboxed(hlorules, show):
    hlorules.write("configs/cases/.keep", "")
    script = """return function(report, context)
      report.verdict = "same"
      return context.escape.terminal(report.changes[1].source) .. " " .. context.outline.summary
    end"""
    hlorules.write("lua/formats/text.lua", script)
    assert show(diff_report(), "text", "--report=json=out.json", status=1) == "model.py:41 2 changes"
    assert json.loads((hlorules.folder / "out.json").read_text())["verdict"] == "changed"
    for script in ["return function() return io.open('leak', 'w') end", "return function() return {} end", "return 1"]:
        hlorules.write("lua/formats/mine.lua", script)
        assert "lua/formats/mine.lua:1" in hlorules("report", "report.json", "--format=mine", status=2).stderr
    assert not (hlorules.folder / "leak").exists()


def test_expect_counts_assertions(hlorules):
    dump = hlorules.write("m.after.hlo", DUMP % "sine")
    spec = "- {forbid: {opcode: sine}}\n- {forbid: {opcode: dot}}\n- {forbid: {opcode: dot}, stage: before}\n"
    printed = hlorules("expect", dump, hlorules.write("spec.yaml", spec), status=1).stdout
    assert "failed: 3 assertions: 1 failed, 1 held, 1 skipped" in printed
