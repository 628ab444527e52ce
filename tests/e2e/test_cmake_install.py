import shutil
import subprocess

import pytest
from support.tiny_project import program


def test_installs_a_binary_that_needs_nothing_else(hlorules):
    prefix = hlorules.folder / "a prefix"
    subprocess.run(["cmake", "--install", hlorules.binary.parent, "--prefix", prefix], check=True)
    for kind, path in {
        "man": "man/man1/hlorules.1",
        "bash": "bash-completion/completions/hlorules",
        "zsh": "zsh/site-functions/_hlorules",
    }.items():
        assert (prefix / "share" / path).read_text() == hlorules("generate", kind, status=0).stdout
    assert (prefix / "bin/hlorules-git-diff").stat().st_mode & 0o111
    assert (prefix / "share/doc/hlorules/NOTICES").exists()

    dumps = hlorules.write("a.hlo", program()), hlorules.write("b.hlo", program().replace("ROOT y", "ROOT z"))
    subprocess.run([prefix / "bin/hlorules", "diff", *dumps], cwd="/", env={}, check=True)


@pytest.mark.parametrize("compiler", ["gcc-12", "clang-14"])
def test_an_old_compiler_is_refused_by_name(compiler, repository, tmp_path):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    command = ["cmake", "-S", repository, "-B", tmp_path, f"-DCMAKE_C_COMPILER={compiler}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert "needs GCC 16 or Clang 22" in done.stderr and compiler in done.stderr
