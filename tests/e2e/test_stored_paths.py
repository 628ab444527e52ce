"""References show none of the machine's paths."""

import pytest
from fake_project import hlo


@pytest.mark.parametrize(
    ("source", "short"),
    [
        ("{root}/src/model.py", "src/model.py"),
        ("{root}/src/caf\\303\\251 x.py", "src/caf\\303\\251 x.py"),
        ("/home/runner/checkout/src/model.py", "src/model.py"),
        ("{root}/.venv/lib/python3.12/site-packages/flax/linen.py", "site-packages/flax/linen.py"),
        ("/usr/lib/python3/dist-packages/jax/api.py", "dist-packages/jax/api.py"),
        ("/home/ada/.pyenv/lib/python3.12/contextlib.py", ".../lib/python3.12/contextlib.py"),
        ("/home/ada/private/train.py", ".../train.py"),
        ("{root}/../ada/train.py", ".../train.py"),
        ("C:\\\\Users\\\\ada\\\\train.py", ".../train.py"),
        ("<string>", "<string>"),
    ],
)
def test_source_paths_are_shortened(project, source, short):
    def dump(path):
        return hlo(source=path).replace(" stack_frame_id=1", f' source_file="{path}" source_line=7')

    project.hlorules.write("src/model.py", "")
    project.produce("a", dump(source.format(root=project.root)))
    project("update", status=0)
    assert project.stored()["default/a/jit_step.before.hlo"].decode() == dump(short)


def test_every_row_and_mention_is_shortened(project):
    text = hlo().replace('model.py"', 'model.py"\n2 "/home/ada/work/b.py"\n3 "/opt/c.py"')
    project.produce("a", text.replace("jit(step)/op", "f[callback=<from /home/ada/work/cb.py>]/home/ada/scope"))
    project("update", status=0)
    stored = project.stored()["default/a/jit_step.before.hlo"].decode()
    assert '1 ".../model.py"\n2 ".../b.py"\n3 ".../c.py"' in stored
    assert "f[callback=<from .../cb.py>]/home/ada/scope" in stored


@pytest.mark.parametrize(
    ("mention", "short"),
    [
        ("load[/home/bob/a.npy,/Users/bob/b.npy]", "load[.../a.npy,.../b.npy]"),
        ("file:///home/bob/x.py", "file://.../x.py"),
        ("at\\n/home/bob/x.py", "at\\n.../x.py"),
        ("f(home=/home/bob)", "f(home=~)"),
    ],
)
def test_a_home_folder_is_found_although_no_source_is_in_it(project, mention, short):
    project.produce("a", hlo(source="m.py").replace("jit(step)/op", mention))
    project("update", status=0)
    assert project.stored()["default/a/jit_step.before.hlo"].decode() == hlo(source="m.py").replace(
        "jit(step)/op", short
    )


@pytest.mark.parametrize("rewrite", ["value", "hlo.hash(value)"])
def test_a_path_that_is_part_of_the_program_stays_and_no_other_does(project, rewrite):
    binding = f'{{ field = "backend_config", rewrite = function(value) return {rewrite} end }}'
    project.hlorules.write("rules/tables.lua", f'return {{ about = "A rule may hide what counts.", {binding} }}')
    project.profile("own", rules=["tables"])
    mentions = " ".join(f"/home/ada/work/{number}.py" for number in range(40))
    text = hlo().replace(", metadata", ', backend_config="/home/ada/work/table.bin", metadata')
    project.produce("a", text.replace("jit(step)/op", mentions))
    project("update", "--profile", "own", status=0)
    stored = project.stored()["own/a/jit_step.before.hlo"]
    assert stored.count(b"/home/ada") == 1 and b'"/home/ada/work/table.bin"' in stored
    project("check", "--profile", "own", status=0)


@pytest.mark.parametrize("config", ['"{}"', '{{"tables":"{}"}}'])
def test_any_number_of_paths_may_be_part_of_the_program(project, config):
    # In the text they alternate with those that are only mentioned, so halving alone would try each.
    calls = "".join(
        f'  %c.{n} = f32[] custom-call(), custom_call_target="load", metadata={{op_name="/home/ada/noise/{n}.py"}}, '
        f"backend_config={config.format(f'/home/ada/tablé/{n}.bin')}\n"
        for n in range(1000)
    )
    project.produce("a", hlo().replace("  ROOT", calls + "  ROOT"))
    project("update", status=0)
    stored = project.stored()["default/a/jit_step.before.hlo"].decode()
    assert stored.count("/home/ada") == stored.count("/home/ada/tablé/") == 1000


def test_a_byte_order_mark_is_not_stored(project):
    for path in project.record("a", hlo(source="m.py")).iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
    project("update", "--dumps", "dumps", status=0)
    assert project.stored()["default/a/jit_step.before.hlo"].decode() == hlo(source="m.py")


def test_what_would_not_compare_as_same_is_not_stored(project):
    project.profile("strict", without=["stack-frames"])
    assert "no longer the same program" in project("update", "--profile", "strict", status=2).stderr
    assert project.stored() == {}
