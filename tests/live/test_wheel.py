"""From a git URL to a guarded model, outside the checkout. The wheel is built once."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory, repository):
    """pip builds a commit, so the files as they are now go into a repository of their own."""
    source, wheels = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("wheels")
    for name in ("core", "lua", "rules", "configs", "contrib"):
        shutil.copytree(repository / name, source / name)
    for name in ("CMakeLists.txt", "pyproject.toml", "LICENSE", ".gitignore"):
        shutil.copy(repository / name, source)
    env = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
    run("git", "init", cwd=source, env=env)
    run("git", "add", ".", cwd=source, env=env)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-mtest", cwd=source, env=env)
    run(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-build-isolation",
        "--no-index",
        "-w",
        wheels,
        f"git+{source.as_uri()}",
    )
    (built,) = wheels.iterdir()
    return built


@pytest.fixture(scope="module")
def venv(wheel, tmp_path_factory):
    """A new environment with the wheel. It borrows jax and pytest from this one, to save a download."""
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    (site_packages,) = folder.glob("lib/python*/site-packages")
    (site_packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    run(folder / "bin/python", "-m", "pip", "install", "--no-index", wheel)
    return folder


def test_the_wheel_is_whole(wheel, venv):
    name, version, python, abi, _ = wheel.stem.split("-")
    assert (python, abi) == ("py3", "none")
    assert run(venv / "bin/hlorules", "--version") == f"{name} {version}\n"
    assert {"LICENSE", "NOTICES", "py.typed"} <= {os.path.basename(path) for path in zipfile.ZipFile(wheel).namelist()}
    assert (venv / "share/man/man1/hlorules.1").exists() and os.access(venv / "bin/hlorules-git-diff", os.X_OK)


def test_the_binary_needs_no_library_and_loads_at_any_address(venv):
    headers = run("objdump", "--file-headers", "--private-headers", venv / "bin/hlorules")
    assert "NEEDED" not in headers and "INTERP" not in headers
    assert "EXEC_P" not in headers and "DYNAMIC" in headers


def test_from_an_empty_folder_to_an_explained_change(venv, tmp_path):
    def shell(line, status=0, path=f"{venv}/bin:/usr/bin:/bin"):
        return run("/bin/sh", "-c", line, cwd=tmp_path, env={"PATH": path}, status=status)

    update, check = shell("hlorules init").splitlines()[-2:]
    shell(update)
    shell(check)
    # Not activated: the plugin must find the binary, and the cases their Python, by itself.
    assert "1 passed" in shell(f"{venv}/bin/python -m pytest --hlo-profile stable-image -k data", path="/usr/bin:/bin")

    model = tmp_path / "models/mlp.py"
    line = model.read_text().split("jnp.tanh")[0].count("\n") + 1
    model.write_text(model.read_text().replace("jnp.tanh", "jnp.sin"))
    report = shell(check, status=1)
    assert "the model changed" in report and f"mlp.py:{line}" in report and "sine" in report
