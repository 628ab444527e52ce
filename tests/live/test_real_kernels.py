"""The kernel rules on what jax really writes. It lowers for TPU and CUDA without a device."""

import base64
import contextlib
import functools
import importlib
import inspect
import io
import os
import re

import pytest

os.environ["JAX_PLATFORMS"] = "cpu"
jax = pytest.importorskip("jax")

SOURCE = """
import jax, jax.numpy as jnp
from jax.experimental import pallas as pl

def NAME(x_ref, y_ref, out_ref):
    with jax.named_scope("SCOPE"):
        value = x_ref[...] * 2.5 + y_ref[...]
    BODY
    out_ref[...] = value

def step(x, y):
    return pl.pallas_call(NAME, out_shape=x, compiler_params=PARAMETERS)(x, y)
"""
LOOP = "value = jax.lax.fori_loop(0, 3, lambda i, v: v + jnp.exp(v), value)"
# Enough kinds of operation to meet most of the private layouts in Triton's bytecode.
TRITON_BODIES = [
    "value = jnp.dot(value, y_ref[...].T) + jnp.sum(value, axis=0)[None, :] + jnp.arange(128)[None, :]",
    "value = jnp.cumsum(value, axis=1) / jnp.maximum(value, 1).astype(jnp.bfloat16) - jnp.abs(value)",
    "value = jnp.where(value > 0, (value.astype(jnp.int32) // 3 >> 1) * pl.program_id(0), (value < 1).astype(jnp.int32)) * 1.0",
    "value = jax.lax.cond(value.max() > 0, lambda: -value, lambda: value.reshape(64, 256).reshape(128, 128))",
    "value = jax.lax.while_loop(lambda v: v.sum() < 9, lambda v: v * v, value); pl.debug_print('v', value)",
    "gpu.atomic_add(out_ref, (slice(None), slice(None)), gpu.load(x_ref, mask=value > 0, other=0.0)); gpu.debug_barrier()",
]


def lower(backend, path="/home/ada/kernels.py", name="scale", scope="inner", body=LOOP, edit=("", ""), blank_lines=0):
    scope_of_source = {"PARAMETERS": None}
    if backend != "tpu":
        gpu = pytest.importorskip(f"jax.experimental.pallas.{backend}")
        scope_of_source = {"PARAMETERS": gpu.CompilerParams(), "gpu": gpu}
    source = SOURCE.replace("NAME", name).replace("SCOPE", scope).replace("BODY", body).replace(*edit)
    if backend == "mosaic_gpu":
        source = source.replace("pl.pallas_call", "gpu.kernel").replace("out_shape=x", "out_type=x")
    if "program_id" in body:
        source = source.replace("out_shape=x", "out_shape=x, grid=(1,)")
    exec(compile("\n" * blank_lines + source, path, "exec"), scope_of_source)
    x = jax.ShapeDtypeStruct((128, 128), "float32")
    lowered = (
        jax.jit(scope_of_source["step"]).trace(x, x).lower(lowering_platforms=("tpu" if backend == "tpu" else "cuda",))
    )
    return lowered.compiler_ir("hlo").as_hlo_module().to_string()


def compare(hlorules, a, b, status):
    report = hlorules.json("diff", hlorules.write("a.hlo", a), hlorules.write("b.hlo", b), status=status)
    assert not any("byte for byte" in note for note in report.get("notes", []))
    return report


BACKENDS = pytest.mark.parametrize("backend", ["tpu", "triton", "mosaic_gpu"])


@BACKENDS
def test_moving_and_renaming_a_kernel_changes_nothing(hlorules, backend):
    first = lower(backend)
    moved = lower(backend, path="/srv/ci/other.py", name="renamed", scope="outer", blank_lines=300)
    unscoped = lower(backend, edit=('with jax.named_scope("inner")', "if True"))
    assert len({re.search("backend_config=.*", text)[0] for text in (first, moved, unscoped)}) == 3
    compare(hlorules, first, moved, 0)
    compare(hlorules, first, unscoped, 0)


@BACKENDS
@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (("2.5", "2.75"), r"arith\.constant value: 2\.5 -> 2\.75$"),
        (("2.5 +", "2.5 -"), r"added: arith\.subf.* at kernels\.py:7.*removed: arith\.addf"),
        (("x_ref[...] * 2.5 + y_ref", "y_ref[...] * 2.5 + x_ref"), "other operands"),
    ],
)
def test_an_edit_inside_a_kernel_is_named(hlorules, backend, edit, words):
    first = lower(backend)
    (change,) = compare(hlorules, first, lower(backend, edit=edit), 1)["changes"]
    if "debug_locations" in first:
        words = words.replace(r" at kernels\.py:7", "")
    details = " ".join(line for field in change["fields"] for line in field["details"])
    assert details.startswith("kernel scale")
    assert re.search(words, details)


@pytest.mark.parametrize("body", TRITON_BODIES)
def test_triton_operations_are_read(hlorules, body):
    compare(hlorules, lower("triton", body=body), lower("triton", body=body, path="/b/c.py", blank_lines=9), 0)


def test_an_edit_of_only_a_property_counts(hlorules):
    body = "value = jnp.where(value > y_ref[...], value, 0.0)"
    compare(hlorules, lower("triton", body=body), lower("triton", body=body.replace(">", ">=")), 1)


def payloads_of(text):
    """The kernel, and its locations where jax keeps them apart."""
    if found := re.findall(r'"(?:body|debug_locations)": "([^"]*)"', text):
        return list(map(base64.b64decode, found))
    escaped = re.search(r'"(ML\\EF[^"]*)"', text)[1].encode()
    return [re.sub(rb"\\(\\|..)", lambda m: m[1] if m[1] == b"\\" else bytes.fromhex(m[1].decode()), escaped)]


@functools.cache
def mlir_context():
    from jax._src.interpreters import mlir

    context = mlir.make_ir_context()
    context.allow_unregistered_dialects = True
    # The newest jaxlib has no Triton.
    with contextlib.suppress(ImportError):
        importlib.import_module("jaxlib.triton.dialect").register_dialect(context)
    importlib.import_module("jaxlib.mosaic.python.tpu").register_dialect(context)
    return context


def parsed_by_mlir(source):
    return importlib.import_module("jaxlib.mlir.ir").Module.parse(source, mlir_context()).operation


def printed_by_mlir(payload):
    return parsed_by_mlir(payload).get_asm(print_generic_op_form=True)


@BACKENDS
def test_a_stored_kernel_has_no_home_folder_and_mlir_still_reads_it(hlorules, backend):
    text = lower(backend)
    hlorules.write("configs/cases/k.yaml", "run: ['true']\nmodule: jit_step\n")
    hlorules.write("configs/profiles/p.yaml", "extends: default\nstages: {after: 'off'}\n")
    hlorules.write("dumps/k/module_0001.jit_step.before_optimizations.txt", text)
    hlorules("update", "--profile", "p", "--dumps", "dumps", status=0)
    stored = (hlorules.folder / "refs/p/k/jit_step.before.hlo").read_text()
    assert b"/home/ada" in payloads_of(text)[-1]
    assert b"/home/ada" not in b"".join(payloads_of(stored))
    assert printed_by_mlir(payloads_of(stored)[0]) == printed_by_mlir(payloads_of(text)[0])
    assert printed_by_mlir(payloads_of(stored)[-1])
    hlorules("check", "--profile", "p", "--dumps", "dumps", status=0)


ATTRIBUTES_TEXT = """
    1 | 2 | 1 : i32 | 1 : ui32 | 1 : i128 | 1 : index | 1.0 | 0.0 | -0.0 | 1.0 : bf16 | true | unit | "a" | "b" | "a" : i8
    | @a | @b | @a::@b | [] | [1] | [[1]] | [1, 2] | [2, 1] | {} | {a = 1} | {b = 1} | array<i32: 1> | array<i32: 1, 0>
    | dense<1> : vector<2xi8> | dense<[1, 2]> : vector<2xi8> | dense<"a"> : tensor<2x!k.s> | dense<["a", "b"]> : tensor<2x!k.s>
    | sparse<[[0]], [1]> : tensor<2xi8> | sparse<[[1]], [1]> : tensor<2xi8> | #k.a<1> | #k.a<2>
    | [distinct[0]<1>, distinct[0]<1>] | [distinct[0]<1>, distinct[1]<1>]
    | affine_map<(a, b) -> (a, b)> | affine_map<(a, b) -> (b, a)> | affine_map<(a)[s] -> (a * 7 + s)>
    | affine_set<(a) : (a >= 0)> | affine_set<(a) : (a == 0)> | strided<[2, 1]> | strided<[2, 1], offset: ?>
    | f8E4M3FN | f8E5M2 | f4E2M1FN | tf32 | none | complex<f32> | tuple<i1, i8> | (i1) -> i8 | (i1, i8) -> ()
    | vector<2xi8> | vector<[2]xi8> | tensor<?xi8> | tensor<*xi8> | tensor<2xi8> | tensor<2xi8, 1> | memref<2xi8>
    | memref<2xi8, 1> | memref<2xi8, strided<[2]>> | memref<*xi8> | memref<*xi8, 1>
"""
BUILTIN_ATTRIBUTES = ATTRIBUTES_TEXT.split("|")


def dump_of(hlorules, name, source, version):
    written = io.BytesIO()
    parsed_by_mlir(source).write_bytecode(written, desired_version=version)
    config = f'{{"custom_call_config": {{"body": "{base64.b64encode(written.getvalue()).decode()}"}}}}'
    call = f'k = () custom-call(), custom_call_target="tpu_custom_call", backend_config={config}'
    return hlorules.write(name, f"HloModule m ENTRY e {{ {call} }}")


@pytest.mark.parametrize("version", range(7))
@pytest.mark.parametrize("reference", ["@a", "#k.to<@a>", '#k.to<@"a">'])
def test_a_name_counts_only_if_something_refers_to_it(hlorules, version, reference):
    def dump(first, second):
        source = f"""module @{first} {{ "k.x"() : () -> () }} module @{second} {{ "k.y"() : () -> () }}
            "k.call"() {{to = {reference}}} : () -> ()"""
        return dump_of(hlorules, f"{first}{second}.hlo", source, version)

    hlorules("diff", dump("a", "b"), dump("b", "a"), status=1)
    # A quoted name could be any.
    hlorules("diff", dump("a", "b"), dump("a", "c"), status=int('"' in reference))


@pytest.mark.parametrize("version", range(7))
def test_every_builtin_attribute_counts_and_its_location_does_not(hlorules, version):
    def dump(index, path):
        source = f'"k.a"() {{value = {BUILTIN_ATTRIBUTES[index]}}} : () -> () loc("{path}":1:{len(path)})'
        return dump_of(hlorules, f"{index}-{len(path)}.hlo", source, version)

    first, moved = (
        hlorules("hash", *(dump(index, path) for index in range(len(BUILTIN_ATTRIBUTES)))).stdout.split()[::2]
        for path in ("a.py", "/srv/b.py")
    )
    assert first == moved
    assert len(set(first)) == len(BUILTIN_ATTRIBUTES)


def details_of(hlorules, old, new, version=0):
    a, b = dump_of(hlorules, "a.hlo", old, version), dump_of(hlorules, "b.hlo", new, version)
    (change,) = hlorules.json("diff", a, b, status=1)["changes"]
    return [line.removesuffix(" at -:1") for line in change["fields"][0]["details"]]


# As MLIR reads it, and as a report shows it.
VALUES = [
    *[(f"-3 : {kind}", "-3") for kind in ("i4", "i8", "si16", "i32", "i64", "index")],
    *[(f"{value} : {kind}", value) for value in ("0.1", "-2.5", "100.0") for kind in ("bf16", "f16", "f32", "f64")],
    *[(text, text) for text in ("true", "false", "unit", '"a b"', "@a", "#k.a<1>", "-9223372036854775808")],
    ("200 : ui8", "200"),
    ("1.0e-30 : f32", "1e-30"),
    ("1.0e-45 : f32", "1e-45"),
    ("1.0000001 : f32", "1.0000001"),
    ("0.30000000000000004", "0.30000000000000004"),
    ("-0.0", "-0.0"),
    ("0xFF800000 : f32", "-inf"),
    ("0x7FC0 : bf16", "nan"),
    ("array<i32: 1, -2>", "[1, -2]"),
    ("array<i1: true, false>", "[true, false]"),
    ("dense<2.5> : vector<8x128xbf16>", "2.5"),
    ("dense<[1, -2]> : tensor<2xi8>", "[1, -2]"),
    ("[1, 2]", "2 items"),
    *[(text, None) for text in ("1 : i128", "1.0 : f8E5M2", "f32", f'"{"a" * 61}"', r'"\1B"')],
    ("array<i8: 1, 2, 3, 4, 5, 6, 7, 8, 9>", None),
]


@pytest.mark.parametrize("version", [0, 6])
def test_a_short_and_simple_value_is_shown(hlorules, version):
    source = '"k.a"() {{v = {}}} : () -> ()'.format
    shown = [details_of(hlorules, source(7), source(value), version)[2:] for value, _ in VALUES]
    assert shown == [[f"k.a v: 7 -> {text}" if text else "k.a v differs"] for _, text in VALUES]


def constants(*values):
    return "".join(f'"k.c"() {{v = {value}}} : () -> () ' for value in values)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ((0, 1, 0), (5, 6, 0), ["modified: k.c x2", "k.c v: 0 -> 5", "k.c v: 1 -> 6"]),
        ((1, 2), (2, 1), ["modified: k.c x2", "k.c v: 1 -> 2", "k.c v: 2 -> 1"]),
        ((0, 0), (8, 8), ["modified: k.c x2", "k.c v: 0 -> 8"]),
        ((1, 2), (3, 3, 2), ["added: k.c", "modified: k.c", "k.c v: 1 -> 3"]),
        ((1, 2), (3, 4, 2), ["added: k.c", "modified: k.c"]),
        (("{a = 1}",), ("{b = 1}",), ["modified: k.c", "k.c v.a: 1 -> (none)", "k.c v.b: (none) -> 1"]),
        (
            range(5),
            range(5, 10),
            ["modified: k.c x5", *(f"k.c v: {n} -> {n + 5}" for n in range(4)), "more attributes differ"],
        ),
    ],
)
def test_values_are_paired_only_where_that_is_clear(hlorules, old, new, expected):
    assert details_of(hlorules, constants(*old), constants(*new))[1:] == expected


def two_kernels(first=1, second=1, index=1, name="second"):
    def function(name, value, attributes=""):
        return f"func.func @{name}() attributes {{{attributes}}} {{ {constants(value)} return }}"

    functions = function("first", first, "k.map = @index"), function(name, second), function("index", index)
    return f"module @first {{ {' '.join(functions)} }}"


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"second": 2}, ["kernel second", "modified: k.c"]),
        ({"second": 2, "name": "other"}, ["kernel second -> other", "modified: k.c"]),
        ({"first": 2, "second": 2}, ["kernel first, second", "modified in first: k.c", "modified in second: k.c"]),
        ({"index": 2}, ["kernel first, second", "modified in index: k.c"]),
    ],
)
def test_the_function_that_holds_a_change_is_named(hlorules, edit, expected):
    lines = details_of(hlorules, two_kernels(), two_kernels(**edit))
    assert [line for line in lines if line != "k.c v: 1 -> 2"] == expected


def test_a_changed_grid_parameter_is_named(hlorules):
    def with_semantics(kind):
        parameters = f'pltpu.CompilerParams(dimension_semantics=("{kind}",)), grid=(1,)'
        source = "return pl.pallas_call(scale, out_shape=x, compiler_params="
        return lower(
            "tpu", edit=(source + "PARAMETERS", f"import jax.experimental.pallas.tpu as pltpu; {source}{parameters}")
        )

    (change,) = compare(hlorules, with_semantics("parallel"), with_semantics("arbitrary"), 1)["changes"]
    values = "#tpu.dimension_semantics<parallel> -> #tpu.dimension_semantics<arbitrary>"
    assert change["fields"][0]["details"][2:] == [f"func.func dimension_semantics[0]: {values}"]


def test_property_layouts_are_those_of_jaxlibs_own_bindings(repository):
    pytest.importorskip("jaxlib.triton._triton_ops_gen")
    modules = [f"jaxlib.mlir.dialects._{name}_ops_gen" for name in ("arith", "builtin", "cf", "gpu", "math", "scf")]
    theirs = {}
    for dialect in map(importlib.import_module, [*modules, "jaxlib.triton._triton_ops_gen"]):
        for operation in vars(dialect).values():
            if hasattr(operation, "_ODS_REGIONS") and hasattr(operation, "OPERATION_NAME"):
                found = re.findall(
                    r'^\s+(if .*?: )?attributes\["(\w+)"\] =', inspect.getsource(operation.__init__), re.M
                )
                names = [name + "?" * bool(optional) for optional, name in sorted(found, key=lambda item: item[1])]
                theirs[operation.OPERATION_NAME] = " ".join(names + ["*"] * bool(operation._ODS_OPERAND_SEGMENTS))
    table = re.findall(r'\["(.*?)"\] = (?:"|\[\[)([^"\]]*)', (repository / "lua/lib/mlir/properties.lua").read_text())
    ours = {name: layouts.split(" | ") for layouts, names in table for name in names.split()}
    assert len(ours) > 80
    assert [name for name, layouts in ours.items() if theirs[name] not in layouts] == []


def test_a_large_array_that_many_operations_share_is_not_opened(hlorules):
    def kernel(last):
        operations = "".join(f'"k.a"() {{v = #large, w = {number}}} : () -> ()\n' for number in range(180))
        return f"#large = [{'1, ' * 100_000}{last}]\n{operations}"

    assert "k.a v differs" in details_of(hlorules, kernel(1), kernel(2))


def test_a_quote_in_an_attribute_does_not_end_it(hlorules):
    old, new = (f'"k.a"() {{v = "{text}"}} : () -> ()' for text in ("a\\22b", "c"))
    assert 'k.a v: "a\\22b" -> "c"' in details_of(hlorules, old, new)
