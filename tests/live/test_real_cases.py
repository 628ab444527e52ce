"""The runner against real XLA: its flags, its pass dumps, and its parser on what `update` stores."""

import json
import os
import subprocess
import sys

import pytest

pytest.importorskip("jax")

PRELUDE = """
import sys, jax, jax.numpy as jnp
def compile_step(step):
    jax.jit(step).lower(jax.ShapeDtypeStruct((8, 8), jnp.float32)).compile()
"""
PARSE = """
import sys
from jaxlib import xla_client
for path in sys.argv[1:]:
    xla_client.hlo.hlo_module_from_text(open(path).read())
"""


@pytest.fixture
def define(hlorules, monkeypatch):
    monkeypatch.setenv("JAX_PLATFORMS", "cpu")
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)

    def define(source, **keys):
        hlorules.write("src é/model.py", PRELUDE + source)
        case = {"run": [sys.executable, "src é/model.py"], "module": "jit_step", **keys}
        hlorules.write("configs/cases/a.yaml", json.dumps(case))

    return define


def test_pass_stages_are_dumped_stored_without_paths_and_read_by_xla(hlorules, define):
    # Both files are outside the project, so that they shorten to one name.
    for package in ("one", "two"):
        hlorules.write(f"../{hlorules.folder.name}-lib/{package}/__init__.py", "def twice(x):\n    return x + x\n")
    define(
        f"sys.path.append('{hlorules.folder}-lib')\nimport one, two\n"
        "def step(x): return jnp.tanh(jnp.log(jnp.exp(one.twice(two.twice(x))))) @ x\ncompile_step(step)",
        stages={"before-fusion": "fail", "layout-assignment": "fail"},
        expect=[
            {"changed": True, "stage": "algsimp"},
            {"changed": False, "stage": "cholesky_expander"},
            {"count": {"opcode": "log"}, "equals": 1, "stage": "before-algsimp"},
            {"forbid": {"opcode": "log"}, "stage": "algsimp"},
        ],
    )
    hlorules.write("configs/profiles/p.yaml", "extends: default\nverify: true")
    hlorules("update", "--profile", "p", status=0)
    references = sorted((hlorules.folder / "refs/p/a").glob("*.hlo"))
    stages = [path.name.split(".")[1] for path in references]
    assert stages == ["after-layout-assignment", "after", "before-fusion", "before"]
    for path in references:
        assert str(hlorules.folder.parent) not in path.read_text() and sys.prefix + "/" not in path.read_text()
    assert references[-1].read_text().count('".../__init__.py"') == 2
    subprocess.run([sys.executable, "-c", PARSE, *references], check=True, env={**os.environ, "XLA_FLAGS": ""})


def test_two_processes_of_one_command_are_both_checked(hlorules, define):
    both = '"$0" "$1" sin && "$0" "$1" cos'
    source = "def step(x): return getattr(jnp, sys.argv[1])(x)\ncompile_step(step)"
    define(source, run=["sh", "-c", both, sys.executable, "src é/model.py"])
    hlorules("update", "--keep", "kept", status=0)
    assert len(list(hlorules.folder.glob("refs/default/a/*.hlo"))) == 4
    hlorules("check", "--dumps", "kept", status=0)


def test_a_model_that_iterates_over_a_set_fails_repeat(hlorules, define):
    define(
        "def step(x):\n"
        "    for name in {'sin', 'cos', 'tanh', 'exp', 'negative', 'floor'}: x = getattr(jnp, name)(x)\n"
        "    return x\n"
        "compile_step(step)",
        references=False,
        expect=[{"count": {"opcode": "sine"}, "equals": 1}],
    )
    (case,) = hlorules.json("check", "--repeat", "2", status=1)["cases"]
    assert {again["stage"] for again in case["repeats"]} >= {"after"}
    assert case["repeats"][0]["comparison"]["changes"]


def test_a_dump_that_xla_cannot_write_is_noticed_though_the_caller_silenced_its_log(hlorules, define):
    define(
        "import resource\ndef step(x): return x\ncompile_step(step)\n"
        "lowered, limits = jax.jit(step).lower(1.0), resource.getrlimit(resource.RLIMIT_NOFILE)\n"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))\nlowered.compile()\n"
        "resource.setrlimit(resource.RLIMIT_NOFILE, limits)"
    )
    assert "XLA could not write" in hlorules("update", env={"TF_CPP_MIN_LOG_LEVEL": "3"}, status=2).stderr


TAGGED_ELEMENT = """
import os
from jaxlib import xla_client
PAIR = "tuple<tensor<f32>, tensor<f32>>"
text = f'''module @jit_step {{
  func.func private @twice(%x: tensor<f32>) -> {PAIR} {{
    %pair = stablehlo.tuple %x, %x : {PAIR}
    return %pair : {PAIR}
  }}
  func.func @main(%x: tensor<f32>) -> tensor<f32> {{
    %pair = call @twice(%x) : (tensor<f32>) -> {PAIR}
    %first = stablehlo.get_tuple_element %pair[0] {{mhlo.frontend_attributes = {{tag = "{os.environ["TAG"]}"}}}}
      : ({PAIR}) -> tensor<f32>
    %result = stablehlo.sine %first : tensor<f32>
    return %result : tensor<f32>
  }}
}}'''
device = jax.devices()[0]
device.client.compile_and_load(text, xla_client.DeviceList((device,)))
"""


def test_an_attribute_of_a_tuples_element_counts(hlorules, define, python):
    define(TAGGED_ELEMENT, run=[python, "src é/model.py"], stages={"after": "off"})
    hlorules("update", env={"TAG": "one"}, status=0)
    hlorules("check", env={"TAG": "one"}, status=0)
    assert "frontend_attributes.tag" in hlorules("check", env={"TAG": "two"}, status=1).stdout


def test_a_program_with_a_host_callback_is_verified(hlorules, define, python):
    define(
        "def step(x):\n    jax.debug.print('{}', x)\n    return x\ncompile_step(step)", run=[python, "src é/model.py"]
    )
    hlorules.write("configs/profiles/verified.yaml", "extends: default\nverify: true\n")
    hlorules("update", "--profile", "verified", status=0)
