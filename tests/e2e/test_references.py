"""What references hold, and what `update` may and may not do to them."""

import json
import os
import subprocess

import pytest
from fake_project import hlo, messages


def test_compression_can_be_switched_without_changing_the_text(project):
    project.profile("p")
    project("update", "--profile", "p", status=0)
    plain = project.stored()
    project.produce("a", hlo(suffix=5))
    project.profile("p", compress=True)
    project("check", "--profile", "p", status=0)
    project("update", "--profile", "p", status=0)
    assert sorted(project.stored()) == [
        "p/a/jit_step.after.hlo.zst",
        "p/a/jit_step.before.hlo.zst",
        "p/a/provenance.json",
    ]
    project.profile("p")
    project("update", "--profile", "p", status=0)
    assert project.stored() == plain


def test_references_after_a_windows_checkout_pass_and_keep_their_bytes(project):
    project("update", status=0)
    for path in (project.refs / "a").iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    stored = project.stored()
    project("check", status=0)
    project("update", status=0)
    assert project.stored() == stored


@pytest.mark.parametrize("name", ["jit_step.after.hlo", "provenance.json"])
@pytest.mark.parametrize("content", ["", "<<<<<<< ours\nx\n=======\ny\n>>>>>>> theirs\n"])
def test_a_damaged_file_is_an_error_that_update_mends(project, name, content):
    project("update", status=0)
    stored = project.stored()
    (project.refs / "a" / name).write_text(content)
    assert f"refs/default/a/{name}:" in project("check", status=2).stderr
    project("update", status=0)
    assert project.stored() == stored


def test_format_1_opens_with_or_without_its_record_and_a_newer_one_is_refused(project, hlorules):
    for stage in ("before", "after"):
        hlorules.write(f"refs/default/a/jit_step.{stage}.hlo", hlo(source="model.py"))
    project("check", status=0)
    made_with = {"probe": ["jax 0.10.2"], "XLA_FLAGS": [], "LIBTPU_INIT_ARGS": []}
    hlorules.write("refs/default/a/provenance.json", json.dumps({"format": 1, "made_with": made_with}))
    project("check", status=0)
    hlorules.write("refs/default/a/provenance.json", '{"format": 2}')
    stored = project.stored()
    project.produce("a", hlo("multiply"))
    for command in ("check", "update"):
        assert "install a newer hlorules" in project(command, status=2).stderr
    assert project.stored() == stored


def test_only_a_run_over_all_cases_removes_those_of_a_case_that_is_gone(project):
    project.case("gone")
    project.case("resting")
    project.case(tags=["quick"])
    project("update", status=0)
    (project.root / "configs/cases/gone.yaml").unlink()
    project.case("resting", skip=True)
    stored = project.stored()
    for narrowing in (["a"], ["--shard", "1/1"], ["--tag", "quick"], ["--without-tag", "slow"]):
        project("update", *narrowing, status=0)
    assert project.stored() == stored
    project("check", "a", status=0)
    project("check", "--shard", "1/1", "--without-tag", "slow", status=1)
    assert "hlorules update --prune" in messages(project.report("check", status=1))
    project("update", status=0)
    assert sorted(os.listdir(project.refs)) == ["a", "resting"]


def test_pruning_compiles_nothing(project):
    project("update", status=0)
    (project.root / "configs/cases/a.yaml").rename(project.root / "configs/cases/b.yaml")
    project("update", "--prune", status=0)
    assert project.stored() == {}
    assert len(project.compiles()) == 1


@pytest.mark.parametrize(
    "extra", ["README.md", "drafts/jit_step.before.hlo", "notes.before.hlo", "jit_step.before.hlo.orig"]
)
def test_what_is_not_a_reference_is_never_removed(project, hlorules, extra):
    project("update", status=0)
    path = hlorules.write(f"refs/default/a/{extra}", "mine")
    project.produce("a", hlo("multiply", name="jit_new"))
    project("update", status=0)
    project("check", status=0)
    assert sorted(os.listdir(project.refs)) == ["a"]
    (project.root / "configs/cases/a.yaml").unlink()
    project("update", status=0)
    assert project.stored() == {f"default/a/{extra}": b"mine"}
    assert path.exists()


def test_a_compressed_file_is_removed_only_if_it_holds_a_dump(project, hlorules):
    for folder in ("a", "gone"):
        for name, text in {"notes": "mine", "jit_old": hlo("divide", name="jit_old")}.items():
            packed = subprocess.check_output(["zstd", "-c"], input=text.encode())
            hlorules.write(f"refs/default/{folder}/{name}.before.hlo.zst", packed)
    project("update", status=0)
    assert project.references("gone") == ["notes.before.hlo.zst"]
    assert project.references() == ["jit_step.after.hlo", "jit_step.before.hlo", "notes.before.hlo.zst"]


def test_a_cases_folder_keeps_its_permissions(project):
    project("update", status=0)
    (project.refs / "a").chmod(0o770)
    project.produce("a", hlo("multiply"))
    assert project.result("update", status=0)["status"] == "updated"
    assert (project.refs / "a").stat().st_mode & 0o777 == 0o770


def test_update_from_inside_a_cases_folder_leaves_that_folder_in_place(project):
    project("update", status=0)
    folder = project.refs / "a"
    inode = folder.stat().st_ino
    project.produce("a", hlo("multiply"))
    project("update", cwd=folder, status=0)
    assert folder.stat().st_ino == inode
    project("check", status=0)
    (project.root / "configs/cases/a.yaml").unlink()
    project("update", cwd=folder, status=0)
    assert not project.stored()


@pytest.mark.parametrize("extra", [".staging/x", ".pending-a/x", "a/provenance.json/x"])
def test_no_folder_of_the_users_is_removed(project, hlorules, extra):
    path = hlorules.write(f"refs/default/{extra}", "mine")
    project("update", status=2 if "provenance" in extra else 0)
    assert path.read_text() == "mine"


def test_cases_behind_a_broken_link_keep_their_references(project):
    (project.root / "configs/cases").rename(project.root / "team")
    (project.root / "configs/cases").mkdir()
    (project.root / "configs/cases/team").symlink_to(project.root / "team")
    project("update", status=0)
    (project.root / "team").rename(project.root / "unmounted")
    assert "leads nowhere" in project("update", status=2).stderr
    assert len(project.references()) == 2


def test_keep_replaces_nothing_but_kept_dumps(project, hlorules):
    project("update", status=0)
    stored = project.stored()
    assert "holds references" in project("check", "--keep", "refs/default", status=2).stderr
    assert project.stored() == stored
    own = hlorules.write("out/a/provenance.json", '{"owner": "me"}')
    project("check", "--keep", "out", status=2)
    assert own.read_text() == '{"owner": "me"}'


@pytest.mark.parametrize("link", ["refs", "refs/default", "refs/default/a"])
def test_update_writes_through_no_linked_folder(project, link):
    project("update", status=0)
    (project.root / link).rename(project.root / "outside")
    (project.root / link).symlink_to(project.root / "outside")
    outside = project.stored("outside")
    project("check", status=0)
    project.produce("a", hlo("multiply"))
    assert "symbolic link" in project("update", status=2).stderr
    (project.root / "configs/cases/a.yaml").unlink()
    project("update")
    assert project.stored("outside") == outside


@pytest.mark.parametrize(
    "link",
    [
        "a/jit_step.before.hlo",
        "a/jit_old.before.hlo",
        "a/provenance.json",
        ".hlorules-staging-a",
        ".hlorules-pending-a",
    ],
)
def test_update_leaves_the_target_of_a_link_alone(project, hlorules, link):
    target = hlorules.write("outside/jit_step.before.hlo", hlo("divide"))
    (project.refs / "a").mkdir(parents=True)
    (project.refs / link).symlink_to(target.parent if link.startswith(".") else target)
    project("update", status=0)
    project("check", status=0)
    assert project.stored("outside") == {"jit_step.before.hlo": hlo("divide").encode()}


def test_odd_names_stay_inside_the_profiles_folder(project, hlorules):
    project.case(module="*", matrix={"v": ["../../x", ".", "é ü"]})
    folder = project.produce("a", hlo())
    for path in list(folder.iterdir()):
        path.rename(folder / path.name.replace("jit_step", "..:*"))
    project("update", status=0)
    project("check", status=0)
    assert sorted(os.listdir(project.refs)) == ["a-.", "a-.._.._x", "a-é_ü"]
    assert project.references("a-.") == ["_.__.after.hlo", "_.__.before.hlo"]
    assert "unknown profile" in project("update", "--profile", "../profiles/default", status=2).stderr
