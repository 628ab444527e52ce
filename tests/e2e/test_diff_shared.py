"""Explanations of the real dumps in ../shared."""

import json
import subprocess
import sys

import pytest

# What the first entry must name: the edited line, or the changed parameter or field.
CAUSES = {
    "llama.{}.act": "llama.py:46",
    "llama.{}.donate": "no longer donated",
    "llama.{}.dtype": {"before": "llama.py:58", "after": "convert_element_type"},
    "llama.{}.eps": "llama.py:25",
    "llama.{}.layers": "params['layers']",
    "llama.{}.mesh": {"before": "xla.sdy.meshes", "after": "params['embed']"},
    "llama.{}.remat": "rematted_computation",
    "llama.{}.spec": "params['layers']['down']",
    "llama.{}.swap": "common.py:37",
    "llama.{}.table": "literal[46]",
    "moe.{}.layers": "params['layers'][1]",
    "moe.{}.log": "moe.py:71",
    "moe.{}.lr": "common.py:36",
    "moe.{}.prec": "moe.py:35",
    "moe.{}.qk": "moe.py:27",
    "moe.{}.table": "moe.py:57",
}


@pytest.mark.parametrize("stage", ["before", "after"])
@pytest.mark.parametrize("edit", CAUSES)
def test_the_first_entry_names_the_cause_of_a_source_edit(hlorules, shared, edit, stage):
    name, cause = edit.format(stage), CAUSES[edit]
    dumps = [shared / f"pairs/dumps/{each}.txt.zst" for each in (name.rpartition(".")[0] + ".base", name)]
    first = hlorules.json("diff", *dumps, status=1)["changes"][0]
    shown = [first.get(key) for key in ("source", "op_name", "fields", "notes", "b_text")]
    assert (cause if isinstance(cause, str) else cause[stage]) in json.dumps(shown)


def test_single_edits_are_pinpointed(hlorules, shared):
    subprocess.run([sys.executable, shared / "score", hlorules.binary, "explain", shared / "pairs"], check=True)


def test_the_one_edit_in_the_large_pair_comes_first(hlorules, shared):
    dumps = [shared / f"pairs/large/{name}.txt.zst" for name in ("base", "changed")]
    changes = hlorules.json("diff", *dumps, status=1)["changes"]
    assert changes[0]["fields"] == [{"field": "opcode", "a": "add", "b": "subtract"}]
    assert len(changes) == 2


def test_bisect_finds_the_disabled_pass(hlorules, shared, tmp_path):
    for name in ("base", "no_fusion"):
        archive = subprocess.check_output(["zstd", "-dc", shared / f"pairs/dumpdirs/{name}.tar.zst"])
        subprocess.run(["tar", "-x", "-C", tmp_path], input=archive, check=True)
    assert hlorules.json("bisect", "base", "no_fusion", status=1)["pass"] == "fusion"
    assert hlorules.json("bisect", "no_fusion", "base", status=1)["pass"] == "fusion"
    comparisons = hlorules.json("diff", "base", "no_fusion", status=1)["comparisons"]
    assert [each["module"] for each in comparisons if each["changes"]] == ["jit_train_step", "jit_eval_step"]


def test_partial_agrees_with_the_labels_of_maxtexts_history(hlorules, shared):
    folder = shared / "tpu/maxtext"
    for update in json.loads((folder / "history.json").read_text()):
        report = hlorules.json("diff", "--partial", folder / update["a"], folder / update["b"])
        assert report["verdict"] == {"same": "partial", "changed": "changed"}[update["label"]], update


@pytest.mark.parametrize(
    ("what", "expected"),
    [
        (
            "add -> subtract",
            ["kernel axpy_kernel", "added: arith.subf at axpy.py:14", "removed: arith.addf at axpy.py:14"],
        ),
        ("operands of the dot", ["kernel matmul_kernel", "other operands: tpu.matmul at matmul.py:16"]),
        (
            "loop bound",
            ["kernel newton_kernel", "modified: arith.constant at newton.py:15", "arith.constant value: 6 -> 7"],
        ),
    ],
)
def test_a_changed_kernel_is_named_with_its_operations(hlorules, shared, what, expected):
    folder = shared / "tpu/kernels"
    pair = next(pair for pair in json.loads((folder / "pairs.json").read_text()) if what in pair["what"])
    (change,) = hlorules.json("diff", folder / pair["a"], folder / pair["b"], status=1)["changes"]
    assert change["fields"][0]["details"] == expected
