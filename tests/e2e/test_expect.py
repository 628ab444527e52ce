"""`hlorules expect` with YAML specs."""

import shutil

import pytest

STEP = """HloModule step, is_scheduled=true, num_partitions=4, input_output_alias={ {0}: (0, {}, may-alias) }

widen {
  p = bf16[64,16] parameter(0)
  ROOT wide = f32[64,16] convert(p)
}
more {
  s = (s32[], f32[8,16]) parameter(0)
  i = s32[] get-tuple-element(s), index=0
  n = s32[] constant(3)
  ROOT less = pred[] compare(i, n), direction=LT
}
helper {
  v = f32[8,16] parameter(0)
  ROOT summed = f32[8,16] all-to-all(v), dimensions={0}, metadata={op_name="step/layer/mix"}
}
layer {
  s = (s32[], f32[8,16]) parameter(0)
  i = s32[] get-tuple-element(s), index=0
  v = f32[8,16] get-tuple-element(s), index=1
  one = s32[] constant(1)
  j = s32[] add(i, one)
  c = f32[8,16] call(v), to_apply=helper
  ROOT r = (s32[], f32[8,16]) tuple(j, c)
}
ENTRY main {
  w = bf16[16,16]{0,1} parameter(0), sharding={devices=[4,1]<=[4]}, metadata={op_name="params['w']"}
  x = f32[8,64] parameter(1), sharding={replicated}, metadata={op_name="batch"}
  whole = bf16[64,16] all-gather(w), dimensions={0}
  f = f32[64,16] fusion(whole), kind=kLoop, calls=widen
  product = f32[8,16] dot(x, f), lhs_contracting_dims={1}, rhs_contracting_dims={0},
    metadata={op_name="step/attention/dot_general" source_file="model.py" source_line=41}
  top = f32[8,16] custom-call(product), custom_call_target="my_kernel",
    backend_config={"tiles":[{"rows":8}],"a.b":"dotted"}
  zero = s32[] constant(0)
  start = (s32[], f32[8,16]) tuple(zero, top)
  loop = (s32[], f32[8,16]) while(start), condition=more, body=layer
  y = f32[8,16] get-tuple-element(loop), index=1
  ROOT out = (bf16[16,16], f32[8,16]) tuple(w, y)
}
"""


@pytest.fixture
def expect(hlorules):
    def run(spec, *options, status, dump=STEP, name="step.hlo", **settings):
        hlorules.write(name, dump)
        hlorules.write("spec.yaml", spec)
        return hlorules("expect", *options, name, "spec.yaml", status=status, **settings)

    return run


def assertions_of(report):
    return report["cases"][0]["modules"][0]["assertions"]


@pytest.fixture
def offenders(hlorules):
    def find(assertion, dump=STEP):
        report = hlorules.json("expect", hlorules.write("m.hlo", dump), hlorules.write("spec.yaml", f"- {assertion}"))
        (result,) = assertions_of(report)
        assert result["passed"] == ("offenders" not in result)
        return " ".join(offender["name"] for offender in result.get("offenders", []))

    return find


@pytest.mark.parametrize(
    ("selector", "names"),
    [
        ("dot", "product"),
        ("{opcode: [dot, convert]}", "wide product"),
        ("{opcode: collective}", "summed whole"),
        ("{opcode: collective, in_loop: true}", "summed"),
        ("{opcode: collective, in_loop: false}", "whole"),
        ("{opcode: parameter, in_fusion: true}", "p"),
        ("{opcode: parameter, in_entry: true}", "w x"),
        ("{dtype: bf16, in_entry: true}", "w whole out"),
        ("{opcode: [fusion, dot], operand_dtype: bf16}", "f"),
        ('{shape: "f32[64, *]"}', "wide f"),
        ('{shape: "*[*]{0,1}"}', "w"),
        ("{min_bytes: 4 KiB}", "wide f"),
        ("{min_elements: 512, max_elements: 1 k}", "x"),
        ("{opcode: parameter, in_entry: true, max_bytes: 512}", "w"),
        ('{target: "my_*"}', "top"),
        ("{target: my}", ""),
        ('{op_name: "step/*/???"}', "summed"),
        ("{op_name: \"params['w']\"}", "w"),
        ('{source: "*.py:41"}', "product"),
        ('{name: "wh*"}', "whole"),
        ('{name: "%wh*"}', "whole"),
        ('{fields: {lhs_contracting_dims: "{ 1 }"}}', "product"),
        ("{fields: {backend_config.tiles.0.rows: 8, backend_config.a.b: dotted}}", "top"),
        ("{fields: {backend_config.tiles.1.rows: 8}}", ""),
        ('{fields: {sharding: "{replicated}"}}', "x"),
        ("{opcode: parameter, in_entry: true, unless: [{dtype: s32}, {op_name: batch}]}", "w"),
        ("{opcode: dot, operands: [parameter, {opcode: convert, operand: all-gather}]}", "product"),
        ("{opcode: dot, operands: [{}, fusion]}", "product"),
        ("{opcode: dot, operands: [convert]}", ""),
        ("{opcode: dot, operand: {opcode: convert, operand: parameter}}", ""),
    ],
)
def test_selectors(offenders, selector, names):
    assert offenders(f"forbid: {selector}") == names


@pytest.mark.parametrize(
    ("holds", "fails"),
    [
        ("{count: collective, max: 2}", "{count: collective, max: 1}"),
        ("{count: collective, min: 2}", "{count: collective, min: 3}"),
        ("{count: collective, equals: 2}", "{count: collective, equals: 0}"),
        ("{cost: flops, min: 16 k, max: 2e4}", "{cost: flops, max: 16 k}"),
        ("{cost: collective_runs, equals: 4}", "{cost: collectives, equals: 4}"),
        ("{cost: collective_bytes, kind: all-to-all, max: 1.5 KiB}", "{cost: collective_bytes, max: 1.5 KiB}"),
        ("{donated: 0}", "{donated: [0, 1]}"),
        ('{donated: {op_name: "params*"}}', "{donated: all}"),
        ("{donated: {dtype: bf16}}", "{donated: {dtype: f16}}"),
        ("{donated: [0]}", "{donated: [2]}"),
        ('{signature: "(bf16[16,16], f32[*,64]) -> (*, f32[8,16])"}', '{signature: "(bf16[*]) -> *"}'),
        ('{signature: "(bf16[*]{0,1}, ...) -> *"}', '{signature: "(bf16[*]{1,0}, ...) -> *"}'),
        ('{signature: "(...) -> (*, *)"}', '{signature: "(...) -> f32[8,16]"}'),
    ],
)
def test_each_kind_can_hold_and_fail(expect, holds, fails):
    expect(f"- {holds}", status=0)
    expect(f"- {holds}\n- {fails}", status=1)


def test_every_figure_of_stats_can_be_bounded(hlorules, expect):
    stats = hlorules.json("stats", "-", stdin=STEP)
    figures = {name: value for name, value in stats.items() if type(value) is int}
    assert len(figures) > 15
    expect("".join(f"- {{cost: {name}, equals: {value}}}\n" for name, value in figures.items()), status=0)


def test_an_amount_with_a_fraction_and_a_unit_is_exact(expect):
    dump = "ENTRY e { ROOT x = f32[1025000] parameter(0) }"
    expect("- {cost: argument_bytes, equals: 4.1 MB}\n- {count: {max_elements: 1.025 M}, min: 1}", dump=dump, status=0)
    expect("- {cost: argument_bytes, max: 4.0999999 MB}", dump=dump, status=1)


def test_a_loop_of_unknown_length_in_the_cheaper_branch_breaks_a_bound(expect):
    dump = """more { x = f32[4] parameter(0)\n ROOT go = pred[] custom-call(x), custom_call_target="go" }
        body { x = f32[4] parameter(0)\n ROOT y = f32[4] add(x, x) }
        looped { x = f32[4] parameter(0)\n ROOT y = f32[4] while(x), condition=more, body=body }
        heavy { x = f32[4] parameter(0)\n wide = f32[4,99] broadcast(x), dimensions={0}
            ROOT y = f32[4] dot(wide, wide), lhs_batch_dims={0}, rhs_batch_dims={0},
                lhs_contracting_dims={1}, rhs_contracting_dims={1} }
        ENTRY e { x = f32[4] parameter(0)\n p = pred[] parameter(1)
            ROOT y = f32[4] conditional(p, x, x), true_computation=looped, false_computation=heavy }"""
    assert "loop of unknown length" in expect("- {cost: flops, max: 1 k}", dump=dump, status=1).stdout
    expect("- {cost: flops, max: 1 k, trips: 100}\n- {cost: transcendentals, max: 0}", dump=dump, status=0)


def test_a_failure_names_instructions_and_lines(expect):
    text = expect("\n- {forbid: {opcode: dot, dtype: f32}, name: stay narrow}", status=1).stdout
    for part in ("stay narrow", "spec.yaml:2", "product = f32[8,16] dot", "model.py:41"):
        assert part in text


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("- forbid: {opcode: all-gahter}", "1:20: unknown opcode 'all-gahter'; did you mean 'all-gather'?"),
        ("- forbid: {opcode: infeed, operand: covnert}", "1:37: unknown opcode 'covnert'; did you mean 'convert'?"),
        ("- forbid: reduce-scatter-start", "write {opcode: reduce-scatter, async: true}"),
        ("- forbid: {dtype: bfl16}", "1:19: unknown element type 'bfl16'; did you mean 'bf16'?"),
        ('- forbid: {shape: "fp32[8]"}', "unknown element type 'fp32'; did you mean 'f32'?"),
        ('- signature: "(fp32[8]) -> *"', "unknown element type 'fp32'"),
        ("- forbid: {opcod: dot}", "1:12: unknown key 'opcod'; did you mean 'opcode'?"),
        ("- forbid: {fields: {shardng: x}}", "unknown attribute 'shardng'; did you mean 'sharding'?"),
        ("- forbid: {fields: {dimensions: [0, 1]}}", "in braces and in quotes: '{0,1}'"),
        ("- forbdi: dot", "1:3: unknown assertion 'forbdi'; did you mean 'forbid'?"),
        ("- {count: dot, maxx: 1}", "unknown key 'maxx'; did you mean 'max'?"),
        ("- {cost: flop, max: 1}", "unknown cost 'flop'; did you mean 'flops'?"),
        ("- {cost: collectives, kind: allgather, max: 1}", "did you mean 'all-gather'?"),
        ("- {cost: flops, kind: all-gather, max: 1}", "`kind` is only for"),
        ("- check: no-f32-matmull", "did you mean 'no-f32-matmul'?"),
        ("- {check: no-host-transfer, with: {unless: dott}}", "unknown opcode 'dott'"),
        ("- {check: no-host-transfer, with: {unless: {}}}", "matches every instruction"),
        ("- {forbid: dot, stage: befor}", "did you mean 'before'?"),
        ("- count: dot", "cannot fail"),
        ("- {count: dot, min: 0}", "cannot fail"),
        ("- {count: dot, min: 2, max: 1}", "cannot hold"),
        ("- {count: dot, max: -1}", "not negative"),
        ("- {count: dot, max: 3 apples}", "expected an amount"),
        ("- {count: dot, forbid: add}", "two assertions"),
        ("- forbid: {opcode: []}", "the list is empty"),
        ("- forbid: {opcode: dot, unless: {operands: []}}", "the list is empty"),
        ("- forbid: {opcode: dot, unless: {fields: {}}}", "matches every instruction"),
        ("- forbid: {opcode: dot, unless: {fields: }}", "matches every instruction"),
        ("- forbid:", "expected a selector"),
        ("- forbid: {min_bytes: 2, max_bytes: 1}", "no instruction can match"),
        ("- forbid: {opcode: dot, target: x}", "no instruction can match"),
        ('- forbid: {shape: "f32"}', "one array's shape"),
        ('- signature: "(...) -> *"', "cannot fail"),
        ('- signature: "f32[8]"', "expected a signature"),
        ("- donated: []", "the list is empty"),
        ("- count: {opcode: dot, max: 3}", "goes beside the selector"),
        ("- {forbid: dot, max: 3}", "write `count`"),
        ("- {check: no-f32-matmul, unless: dot}", "go under `with`"),
        ("- forbid: {fields: {kind: kloop}}", "did you mean 'kLoop'"),
        ("- forbid: {fields: {direction: lt}}", "unknown direction"),
        ("- donated: false", "expected `all`"),
        ("- changed: true", "needs a pass"),
        ("- lua: absent.lua", "no such file"),
        ("- {forbid: dot, module: other}", "no assertion applies"),
        ("# nothing", "nothing can fail"),
        ("forbid: dot", "expected a list"),
    ],
)
def test_mistakes_are_located_errors(expect, spec, message):
    errors = expect(spec, status=2).stderr
    assert errors.startswith("spec.yaml:1:")
    assert message in errors


def test_a_selector_needs_what_it_tests(expect):
    bare = "ENTRY e { x = f32[2] parameter(0)\n ROOT y = negate(x) }"
    assert "could never match" in expect('- forbid: {op_name: "*a*"}', dump=bare, status=2).stderr
    assert "step.hlo:2:" in expect("- forbid: {opcode: negate, dtype: f32}", dump=bare, status=2).stderr


def test_new_names_work_when_the_dump_or_the_profile_has_them(hlorules, expect):
    new = "ENTRY e { x = f3e1m1[2] parameter(0)\n ROOT y = f3e1m1[2] teleport(x), far=true }"
    expect("- {count: {opcode: teleport, dtype: f3e1m1, fields: {far: true}}, equals: 1}", dump=new, status=0)
    expect("- forbid: teleport", status=2)
    hlorules.write("configs/profiles/new.yaml", "extends: default\nopcodes: [teleport]")
    expect("- forbid: teleport", "-C", ".", "--profile", "new", status=0)


def test_a_field_takes_any_spelling_of_a_boolean(offenders):
    dump = 'ENTRY e { ROOT y = f32[] custom-call(), custom_call_target="t", custom_call_has_side_effect=true }'
    assert offenders("forbid: {fields: {custom_call_has_side_effect: True}}", dump) == "y"


def test_assertions_of_another_stage_are_skipped(expect):
    spec = "- {forbid: dot, stage: before}\n- {forbid: infeed}"
    expect(spec, status=1)
    expect(spec, name="step.before.hlo", status=1)
    assert "skipped" in expect(spec, "--stage", "after", status=0).stdout
    expect(spec, name="module_0001.step.cpu_after_optimizations.txt", status=0)


def test_a_pass_changed_the_module_or_not(hlorules, expect):
    hlorules.write("renamed.hlo", STEP.replace("whole", "entire"))
    hlorules.write("edited.hlo", STEP.replace("constant(3)", "constant(4)"))
    spec = "- {changed: true, stage: after-cse}"
    expect(spec, "--stage=after-cse", "--with", "before-cse=edited.hlo", status=0)
    expect(spec, "--stage=after-cse", "--with", "before-cse=renamed.hlo", status=1)
    expect(spec, "--stage=after-cse", status=2)


def test_ready_checks_and_their_options(offenders):
    assert offenders("check: no-f32-matmul") == "product"
    assert offenders('{check: no-f32-matmul, with: {unless: {op_name: "*attention*"}}}') == ""
    assert offenders("check: no-weight-gather-outside-loop") == "whole"
    assert offenders('{check: no-weight-gather-outside-loop, with: {unless: {op_name: "params*"}}}') == ""
    assert offenders("{check: no-weight-gather-outside-loop, with: {min_bytes: 3 KiB}}") == ""
    assert offenders("check: no-large-replicated") == ""
    assert offenders("{check: no-large-replicated, with: {min_bytes: 1 KiB}}") == "x"
    assert offenders("check: no-host-transfer") == ""


@pytest.mark.parametrize(
    ("annotation", "offends"),
    [
        ("sharding={devices=[1,4]<=[4] last_tile_dim_replicate}", True),
        ("sharding={mesh['a'=4], [{}]}", True),
        ("sharding={mesh['a'=4], [{'a'}]}", False),
        ("sharding={devices=[2,2]<=[4] last_tile_dim_replicate}", False),
        ('frontend_attributes={xla.sdy.sharding="#sdy.sharding<@mesh, [{}]>"}', True),
        ('frontend_attributes={xla.sdy.sharding="#sdy.sharding<@mesh, [{\\"a\\"}]>"}', False),
        ('frontend_attributes={xla.sdy.sharding="#sdy.sharding<@mesh, [{\\"b\\"}]>"}', True),
        ('frontend_attributes={xla.sdy.sharding="#sdy.sharding<@mesh, [{?}]>"}', False),
    ],
)
def test_spellings_of_replicated(offenders, annotation, offends):
    header = 'num_partitions=4, frontend_attributes={xla.sdy.meshes={mesh = #sdy.mesh<["a"=4, "b"=1]>}}'
    dump = f"HloModule m, {header}\nENTRY e {{ ROOT x = f32[300000] parameter(0), {annotation} }}"
    assert offenders("check: no-large-replicated", dump) == "x" * offends


@pytest.mark.parametrize(
    ("header", "sharding", "offends"),
    [
        ("", "{replicated}", False),
        ("", "{devices=[2]0,1}", True),
        (', frontend_attributes={xla.sdy.meshes={mesh = #sdy.mesh<["a"=1]>}}', "{replicated}", False),
        (', frontend_attributes={xla.sdy.meshes={mesh = #sdy.mesh<["a"=1, "b"=2]>}}', "{replicated}", True),
    ],
)
def test_replication_needs_several_devices(offenders, header, sharding, offends):
    dump = f"""HloModule m{header}\nENTRY e {{ small = f32[2] parameter(1), sharding={sharding}
        ROOT x = f32[300000] parameter(0), sharding={{replicated}} }}"""
    assert offenders("check: no-large-replicated", dump) == "x" * offends


def test_parameters_without_shardings_are_compared_with_the_earlier_stage(hlorules, expect):
    dump = "HloModule m, is_scheduled=true, num_partitions=4\nENTRY e { ROOT x = f32[300000] parameter(0) }"
    hlorules.write("whole.hlo", dump)
    hlorules.write("larger.hlo", dump.replace("300000", "1200000"))
    spec = "- check: no-large-replicated"
    assert "--with before=FILE" in expect(spec, dump=dump, status=2).stderr
    expect(spec, "--with", "before=whole.hlo", dump=dump, status=1)
    expect(spec, "--with", "before=larger.hlo", dump=dump, status=0)


def test_parameters_that_the_compiler_put_in_a_tuple_are_compared_one_by_one(hlorules, expect):
    """As jax 0.12 has them where it passes one tuple, which it does on a TPU past 2,000 arguments."""
    before = """ENTRY e { x = f32[4000000] parameter(0)\n w = f32[300000] parameter(1)\n ROOT y = f32[] constant(0) }"""
    after = """HloModule m, is_scheduled=true, num_partitions=4
        ENTRY e { all = (f32[1000000], f32[300000]) parameter(0)\n ROOT y = f32[] constant(0) }"""
    spec, options = "- check: no-large-replicated", ("--with", "before=before.hlo")
    hlorules.write("before.hlo", before)
    expect(spec, *options, dump=after, status=1)
    expect(spec, *options, dump=after.replace("300000", "75000"), status=0)
    hlorules.write("before.hlo", before.replace("parameter(1)", "iota(), iota_dimension=0"))
    assert "of another module" in expect(spec, *options, dump=after, status=2).stderr


def test_a_start_that_is_marked_synchronous(offenders):
    dump = """ENTRY e { x = f32[8] parameter(0)
        waits = (f32[8], f32[16]) all-gather-start(x), backend_config={"collective_backend_config":{"is_sync":true}}
        overlaps = (f32[8], f32[16]) all-gather-start(x), backend_config={"collective_backend_config":{"is_sync":false}} }"""
    assert offenders("forbid: {opcode: all-gather, async: false}", dump) == "waits"


@pytest.mark.parametrize(
    ("instruction", "offends"),
    [
        ("token[] outfeed(x, t)", True),
        ("(f32[8], u32[], token[]) send(x, t), channel_id=1, is_host_transfer=true", True),
        ("(f32[8], u32[], token[]) send(x, t), channel_id=1", False),
        ("(f32[8]{0:S(5)}, f32[8], u32[]) copy-start(x)", True),
        ("(f32[8]{0:S(1)}, f32[8], u32[]) copy-start(x)", False),
        ("f32[8] copy(offloaded)", True),
        ('f32[8] custom-call(x), custom_call_target="xla_python_gpu_callback"', True),
    ],
)
def test_spellings_of_host_transfers(offenders, instruction, offends):
    dump = f"""ENTRY e {{ x = f32[8] parameter(0)\n offloaded = f32[8]{{0:S(5)}} parameter(1)
        t = token[] after-all()\n ROOT y = {instruction} }}"""
    assert offenders("check: no-host-transfer", dump) == "y" * offends


def test_a_host_transfer_is_as_large_as_what_crosses(offenders):
    dump = """ENTRY e { x = f32[256] parameter(0)\n offloaded = f32[256]{0:S(5)} parameter(1)\n t = token[] after-all()
        fed = token[] outfeed(x, t)\n piece = f32[8] slice(offloaded), slice={[0:8]}
        printed = () custom-call(x), custom_call_target="xla_ffi_python_cpu_callback"
        fetched = f32[256] custom-call(piece), custom_call_target="xla_ffi_python_cpu_callback" }"""
    assert offenders("{check: no-host-transfer, with: {min_bytes: 1 KiB}}", dump) == "fed printed fetched"
    assert offenders("{check: no-host-transfer, with: {min_bytes: 2 KiB}}", dump) == ""


def test_offloading_that_only_the_header_shows(offenders):
    dump = """HloModule m, entry_computation_layout={(token[], f32[8]{0:S(5)}, f32[]{:T(128)})->(f32[], f32[8]{0:S(5)})}
        ENTRY e { t = token[] parameter(0)\n state = f32[8] parameter(1)\n rate = f32[] parameter(2)
        updated = f32[8] negate(state)\n ROOT out = (f32[], f32[8]) tuple(rate, updated) }"""
    assert offenders("check: no-host-transfer", dump) == "state updated"
    assert offenders("check: no-host-transfer", dump.replace("S(5)", "S(1)")) == ""
    body = dump.partition("\n")[2]
    assert offenders("check: no-host-transfer", "HloModule m, entry_computation_layout={a=1}\n" + body) == ""
    written = dump.replace("negate(state)", 'custom-call(state), custom_call_target="MoveToHost"')
    assert offenders("check: no-host-transfer", written) == "updated"


FILECHECK = {"HLORULES_FILECHECK": shutil.which("FileCheck") or "FileCheck-14"}


@pytest.mark.skipif(not shutil.which(FILECHECK["HLORULES_FILECHECK"]), reason="no FileCheck")
def test_filecheck(hlorules, expect):
    hlorules.write(
        "step.check",
        "// CHECK: [[G:[a-z]+]] = bf16[64,16] all-gather\n// CHECK-NEXT: fusion([[G]])\n"
        "// OTHER: all-reduce\n// PLAIN-NOT: op_name\n",
    )
    expect("- filecheck: step.check", env=FILECHECK, status=0)
    hlorules("expect", "-", "spec.yaml", stdin=STEP, env=FILECHECK, status=0)
    assert "step.check:3:" in expect("- {filecheck: step.check, prefixes: OTHER}", env=FILECHECK, status=1).stdout
    expect("- {filecheck: step.check, prefixes: PLAIN}", env=FILECHECK, status=1)
    expect("- {filecheck: step.check, prefixes: PLAIN, input: normalized}", env=FILECHECK, status=0)
    assert "no check strings" in expect("- {filecheck: step.check, prefixes: NONE}", env=FILECHECK, status=2).stderr


@pytest.mark.skipif(not shutil.which(FILECHECK["HLORULES_FILECHECK"]), reason="no FileCheck")
def test_filecheck_on_a_dump_that_was_saved_on_windows(hlorules, expect):
    hlorules.write("step.check", "CHECK: {{^}}HloModule step\nCHECK: widen {{.$}}\n")
    expect("- filecheck: step.check", dump="\ufeff" + STEP.replace("\n", "\r\n"), env=FILECHECK, status=0)


def test_a_missing_filecheck_is_an_error(hlorules, expect):
    hlorules.write("step.check", "// CHECK: dot")
    done = expect("- filecheck: step.check", env={"HLORULES_FILECHECK": "./absent"}, status=2)
    assert "cannot run './absent'" in done.stderr
