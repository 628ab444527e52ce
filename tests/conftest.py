"""Fixtures that drive the built binary. HLORULES_BINARY names it; the default is build/hlorules."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("HLORULES_BINARY", REPOSITORY / "build/hlorules"))
# A sanitizer's report must not look like one of the product's exit statuses.
os.environ.setdefault("ASAN_OPTIONS", "exitcode=99")
os.environ.setdefault("UBSAN_OPTIONS", "exitcode=99:print_stacktrace=1")


class Hlorules:
    """Runs the binary, by default in the test's own folder."""

    binary = BINARY

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, status=None, stdin="", cwd=None, env=None, timeout=300):
        done = subprocess.run(
            [BINARY, *map(str, arguments)],
            input=stdin,
            cwd=cwd or self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=timeout,
        )
        expected = (0, 1, 2) if status is None else (status,)
        assert done.returncode in expected, f"exit {done.returncode}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
        assert "internal error" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--format", "json", **options).stdout)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path


@pytest.fixture
def hlorules(tmp_path):
    return Hlorules(tmp_path)


@pytest.fixture(scope="session")
def repository():
    return REPOSITORY


@pytest.fixture(scope="session")
def shared():
    folder = REPOSITORY.parent / "shared"
    if not (folder / "score").exists():
        pytest.skip("no ../shared")
    return folder


@pytest.fixture
def newest_python():
    if "HLORULES_NIGHTLY_PYTHON" not in os.environ:
        pytest.skip("HLORULES_NIGHTLY_PYTHON names no Python with the newest jax")
    return os.environ["HLORULES_NIGHTLY_PYTHON"]


@pytest.fixture(params=["pinned", "newest"])
def python(request):
    """A Python with each jax in turn."""
    return sys.executable if request.param == "pinned" else request.getfixturevalue("newest_python")
