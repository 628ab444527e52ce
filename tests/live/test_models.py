"""The project's own cases, compiled for real in a copy of the project."""

import os
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

CASE = "llama3_8b"
STABLE = ("--profile", "stable-image")

SUMS_A_SET = """
import jax

def step(losses):
    return sum(losses[name] for name in set(losses))

jax.jit(step).lower(dict.fromkeys(["text", "image", "audio", "router", "depth"], 1.0)).compile()
"""


def python_on_path(python):
    """Cases run `python3`."""
    return {"PATH": f"{Path(python).parent}{os.pathsep}{os.environ['PATH']}", "JAX_PLATFORMS": "cpu"}


PINNED = python_on_path(sys.executable)


@pytest.fixture
def project(repository, tmp_path):
    root = tmp_path / "project"
    for folder in ("configs", "refs", "contrib/models"):
        shutil.copytree(repository / folder, root / folder, ignore=shutil.ignore_patterns("recorded", "__pycache__"))
    return root


@pytest.fixture
def nightly(newest_python):
    return python_on_path(newest_python)


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def references(root):
    return {path.relative_to(root): path.read_bytes() for path in (root / "refs").rglob("*") if path.is_file()}


def test_references_hold_on_what_looks_like_another_host(hlorules, project):
    assert f"jaxlib=={version('jaxlib')}" in (project / "contrib/models/requirements.txt").read_text().split()
    # The next test compiles the third case.
    other_host = {**PINNED, "PJRT_NPROC": "64", "PYTHONHASHSEED": "7"}
    hlorules("check", *STABLE, "deepseek3", "qwen3_1.7b", cwd=project, env=other_host, status=0)


def test_a_move_passes_and_a_dtype_change_fails_until_updated(hlorules, project, repository):
    shutil.rmtree(project / "refs")
    hlorules("update", *STABLE, CASE, cwd=project, env=PINNED, status=0)
    for committed in (repository / "refs/stable-image" / CASE).glob("*.hlo.zst"):
        hlorules("diff", committed, project / committed.relative_to(repository), status=0)

    project = project.rename(project.with_name("moved elsewhere"))
    layers = project / "contrib/models/layers.py"
    edit(layers, "\ndef ", "\n# A comment moves every line below it.\ndef ")
    edit(layers, "attend(", "causal_attention(")
    hlorules("check", *STABLE, CASE, cwd=project, env=PINNED, status=0)

    edit(layers, "COMPUTE_DTYPE = jnp.bfloat16", "COMPUTE_DTYPE = jnp.float16")
    before = references(project)
    failed = hlorules("check", *STABLE, CASE, "--keep", "kept", cwd=project, env=PINNED, status=1)
    assert "the model changed" in failed.stdout
    assert "layers.py" in failed.stdout
    assert references(project) == before

    hlorules("update", *STABLE, CASE, "--dumps", "kept", cwd=project, env=PINNED, status=0)
    updated = references(project)
    assert updated != before
    hlorules("update", *STABLE, CASE, "--keep", "again", cwd=project, env=PINNED, status=0)
    assert references(project) == updated
    hlorules("check", *STABLE, CASE, "--dumps", "again", cwd=project, env=PINNED, status=0)


def test_a_model_that_iterates_over_a_set_fails_repeat(hlorules):
    model = hlorules.write("model.py", SUMS_A_SET)
    hlorules.write(
        "configs/cases/losses.yaml",
        "run: [python3, model.py]\nmodule: jit_step\nreferences: false\nexpect: [{count: {opcode: add}, min: 4}]\n",
    )
    seeded = {**PINNED, "PYTHONHASHSEED": "1"}
    failed = hlorules("check", "--repeat=2", env=seeded, status=1)
    assert "not deterministic" in failed.stdout
    assert "operand" in failed.stdout

    edit(model, "set(losses)", "sorted(losses)")
    hlorules("check", "--repeat=2", env=seeded, status=0)


def test_the_newest_jax_passes_nightly(hlorules, project, nightly):
    hlorules("check", "--profile", "nightly", "--keep", "kept", cwd=project, env=nightly, status=0)
    # Its programs do differ, so the pass is the budget's doing.
    hlorules("check", *STABLE, "--dumps", "kept", cwd=project, env=nightly, status=1)


def test_an_added_all_gather_fails_nightly(hlorules, project, nightly):
    # Without its assertions, only the budget can fail the case.
    case = project / f"configs/cases/{CASE}.yaml"
    case.write_text(case.read_text().partition("expect:")[0])
    edit(
        project / "contrib/models/training.py",
        "    log_likelihood = ",
        "    logits = layers.split(layers.split(logits, DATA))\n    log_likelihood = ",
    )
    failed = hlorules("check", "--profile", "nightly", CASE, cwd=project, env=nightly, status=1)
    assert "budget" in failed.stdout
    assert "all-gather" in failed.stdout
