import os
import subprocess
import sys

from support.plugin import PACKAGES, run_pytest

TESTS = """
import jax, jax.numpy as jnp, numpy as np, pytest
from jax.sharding import Mesh, NamedSharding, PartitionSpec

jax.config.update("jax_num_cpu_devices", 2)
EDITED = False

@pytest.mark.parametrize("stage", ["lowered", "compiled"])
@pytest.mark.parametrize("edit", ["nothing", "constant", "sharding", "constraint", "donation"])
def test_step(hlo_snapshot, stage, edit):
    edit = EDITED and edit
    table = np.sqrt(np.arange(400, dtype=np.float32)).reshape(20, 20)
    table[13, 7] += edit == "constant"
    mesh = Mesh(jax.devices("cpu"), "x")
    rows, columns = NamedSharding(mesh, PartitionSpec("x", None)), NamedSharding(mesh, PartitionSpec(None, "x"))

    def step(x):
        return jax.lax.with_sharding_constraint(x * table, columns if edit == "constraint" else rows)

    x = jax.ShapeDtypeStruct((20, 20), jnp.float32, sharding=columns if edit == "sharding" else rows)
    lowered = jax.jit(step, donate_argnums=() if edit == "donation" else 0).lower(x)
    hlo_snapshot(lowered if stage == "lowered" else lowered.compile())
"""


def test_real_edits_fail_and_a_move_does_not(hlorules):
    hlorules.write("first/test_model.py", TESTS)
    run_pytest(hlorules, "--hlo-update", status=0)
    stored = {path.name: path.read_text() for path in hlorules.folder.rglob("*.hlo")}
    assert len(stored) == 10
    for text in stored.values():
        assert not any(private in text for private in ("{...}", str(hlorules.folder), sys.prefix + os.sep))

    (hlorules.folder / "first").rename(hlorules.folder / "second")
    moved = "# A comment moves every line.\n" + TESTS.replace("def step", "def f").replace("jit(step", "jit(f")
    hlorules.write("second/test_model.py", moved)
    run_pytest(hlorules, "--hlo-update", status=0)
    assert {path.name: path.read_text() for path in hlorules.folder.rglob("*.hlo")} == stored

    hlorules.write("second/test_model.py", moved.replace("EDITED = False", "EDITED = True"))
    output = run_pytest(hlorules, "-rp", status=1)
    assert "8 failed, 2 passed" in output and output.count("::test_step[nothing-") == 2


DIFFS = """
import jax, numpy as np
from hlorules import diff

jax.config.update("jax_num_cpu_devices", 2)
double, triple = jax.jit(lambda x: x * 2).lower(1.0), jax.jit(lambda x: x * 3).lower(1.0)
assert diff(double, jax.jit(lambda y: y * 2).lower(5.0)).same
for result in diff(double, triple), diff(double.compile(), triple.compile()):
    assert [(field.a, field.b) for field in result.changes[0].fields] == [("2", "3")], result

# The newest jax passes constants of this size as parameters. A mesh gives the header attributes of its own.
mesh = jax.sharding.Mesh(jax.devices("cpu"), "x")
table = np.arange(5000, dtype=np.float32)
split = jax.ShapeDtypeStruct(table.shape, table.dtype, sharding=jax.NamedSharding(mesh, jax.P("x")))

def scale(edit, x=table):
    values = table + edit * (table == 2500).astype(np.float32)
    return jax.jit(lambda x: x * values).lower(x)

def draw(seed):
    keys = jax.random.split(jax.random.key(seed), 500)
    return jax.jit(lambda index: jax.random.key_data(keys[index])).lower(1)

for lower in scale, lambda edit: scale(edit, split), draw:
    for stage in lambda lowered: lowered, lambda lowered: lowered.compile():
        plain, again, edited = (stage(lower(edit)) for edit in (0, 0, 1))
        assert diff(plain, again).same
        result = diff(plain, edited)
        assert (result.verdict, result.unseen) == ("changed", ()), result
print(result)
"""


def test_diff_takes_jax_programs(hlorules, python):
    env = {**os.environ, "PYTHONPATH": str(PACKAGES), "HLORULES_BINARY": str(hlorules.binary)}
    subprocess.run([python, hlorules.write("diffs.py", DIFFS)], env=env, check=True)
