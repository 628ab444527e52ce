"""The cost model, on modules small enough to price by hand."""

import itertools
import math
import random

import pytest

ADD = "add { a = f32[] parameter(0)\n b = f32[] parameter(1)\n ROOT c = f32[] add(a, b) }\n"


@pytest.fixture
def cost(hlorules):
    def measure(entry, callees="", header=""):
        text = f"HloModule m{header}\n{callees}\nENTRY main {{\n{entry}\n}}\n"
        return hlorules.json("stats", "-", stdin=text, status=0)

    return measure


def test_dot_and_elementwise(cost):
    stats = cost("""
        x = bf16[4,8,16] parameter(0)
        w = bf16[4,16,32] parameter(1)
        d = bf16[4,8,32] dot(x, w), lhs_batch_dims={0}, rhs_batch_dims={0},
            lhs_contracting_dims={2}, rhs_contracting_dims={1}
        e = bf16[4,8,32] exponential(d)
        ROOT n = bf16[4,8,32] negate(e)""")
    assert (stats["flops"], stats["transcendentals"]) == (2 * 1024 * 16 + 1024, 1024)
    assert stats["bytes_accessed"] == 2 * (512 + 2048 + 1024) + 2 * 2 * 2048
    assert (stats["computations"], stats["instructions"], stats["notes"]) == (1, 5, [])


def test_text_shows_each_figure(hlorules):
    text = "ENTRY e { x = f32[1024] parameter(0)\n ROOT g = f32[4096] all-gather(x), dimensions={0} }"
    lines = [line.split() for line in hlorules("stats", "-", stdin=text, status=0).stdout.splitlines()]
    assert ["instructions", "2"] in lines
    assert ["bytes", "accessed", "20", "KiB"] in lines
    assert ["all-gather", "1", "(1", "run,", "16", "KiB)"] in lines


def counted_loop(start, test, step, config=""):
    callees = f"""
        cond {{ s = (s32[], f32[100], s32[]) parameter(0)
          i = s32[] get-tuple-element(s), index=0
          carried = s32[] get-tuple-element(s), index=2
          ten = s32[] constant(10)
          ROOT t = pred[] {test} }}
        body {{ s = (s32[], f32[100], s32[]) parameter(0)
          i = s32[] get-tuple-element(s), index=0
          x = f32[100] get-tuple-element(s), index=1
          carried = s32[] get-tuple-element(s), index=2
          one = s32[] constant(1)
          three = s32[] constant(3)
          j = s32[] {step}
          y = f32[100] tanh(x)
          ROOT r = (s32[], f32[100], s32[]) tuple(j, y, carried) }}"""
    entry = f"""
        x = f32[100] parameter(0)
        first = s32[] {start}
        i = s32[] copy(first)
        seven = s32[] constant(7)
        s = (s32[], f32[100], s32[]) tuple(i, x, seven)
        ROOT w = (s32[], f32[100], s32[]) while(s), condition=cond, body=body{config}"""
    return entry, callees


@pytest.mark.parametrize(
    ("start", "test", "step", "trips"),
    [
        ("constant(0)", "compare(i, ten), direction=LT", "add(i, one)", 10),
        ("constant(0)", "compare(i, ten), direction=LE", "add(one, i)", 11),
        ("constant(0)", "compare(ten, i), direction=GT", "add(i, three)", 4),
        ("constant(20)", "compare(i, ten), direction=GE", "subtract(i, one)", 11),
        ("constant(1)", "compare(i, ten), direction=NE", "add(i, three)", 3),
        ("constant(2)", "compare(i, carried), direction=LT", "add(i, one)", 5),
        ("constant(10)", "compare(i, ten), direction=LT", "add(i, one)", 0),
        ("constant(0)", "compare(i, ten), direction=NE", "add(i, three)", None),
        ("constant(0)", "compare(i, ten), direction=LT", "subtract(i, one)", None),
        ("constant(1)", "compare(i, ten), direction=LT", "add(i, i)", None),
        ("constant(1)", "compare(i, ten), direction=LT", "subtract(one, i)", None),
        ("parameter(1)", "compare(i, ten), direction=LT", "add(i, one)", None),
    ],
)
def test_trip_count_from_a_counter(cost, start, test, step, trips):
    stats = cost(*counted_loop(start, test, step))
    assert stats["transcendentals"] == 100 * (1 if trips is None else trips)
    assert stats["unknown_loops"] == (trips is None)
    assert stats["notes"] == ([] if trips is not None else ["trip count unknown: w (counted as one trip)"])


@pytest.mark.parametrize(("stated", "trips"), [('{"n":"32"}', 32), ('{"n":5}', 5), ("{}", 0)])
def test_stated_trip_count(cost, stated, trips):
    config = f', backend_config={{"known_trip_count":{stated}}}'
    stats = cost(*counted_loop("parameter(1)", "compare(i, ten), direction=LT", "add(i, one)", config))
    assert (stats["transcendentals"], stats["unknown_loops"]) == (100 * trips, 0)


def test_conditional_costs_its_dearest_branch(cost):
    callees = """
        once { x = f32[10] parameter(0)\n ROOT y = f32[10] negate(x) }
        twice { x = f32[10] parameter(0)\n y = f32[10] negate(x)\n ROOT z = f32[10] negate(y) }"""
    entry = """p = pred[] parameter(0)\n x = f32[10] parameter(1)
        ROOT c = f32[10] conditional(p, x, x), true_computation=once, false_computation=twice"""
    assert cost(entry, callees)["flops"] == 20


GATHER = "all-gather(x), dimensions={0}"
GATHER_FORMS = {
    "sync": ("", f"ROOT g = f32[32] {GATHER}"),
    "start": ("", "s = (f32[8], f32[32]) all-gather-start(x), dimensions={0}\n ROOT g = f32[32] all-gather-done(s)"),
    "wrapped": (
        f"inner {{ x = f32[8] parameter(0)\n ROOT g = f32[32] {GATHER} }}",
        """s = ((f32[8]), f32[32]) async-start(x), calls=inner
           u = ((f32[8]), f32[32]) async-update(s), calls=inner
           ROOT g = f32[32] async-done(u), calls=inner""",
    ),
    "fused": (
        f"inner {{ x = f32[8] parameter(0)\n ROOT g = f32[32] {GATHER} }}",
        "ROOT f = f32[32] fusion(x), kind=kCustom, calls=inner",
    ),
    "carried through fusions": (
        f"""begin {{ x = f32[8] parameter(0)\n g = f32[32] {GATHER}
              ROOT c = f32[8] custom-call(g), custom_call_target="AsyncCollectiveStart" }}
            async_collective_fusion.1 {{ x = f32[8] parameter(0)\n g = f32[32] {GATHER}
              ROOT s = f32[8] slice(g), slice={{[0:8]}} }}
            end {{ x = f32[8] parameter(0)\n g = f32[32] {GATHER}
              ROOT c = f32[32] custom-call(x, g), custom_call_target="AsyncCollectiveDone" }}""",
        """a = f32[8] fusion(x), kind=kCustom, calls=begin
           b = f32[8] fusion(a), kind=kOutput, calls=async_collective_fusion.1
           ROOT c = f32[32] fusion(b), kind=kCustom, calls=end""",
    ),
}


@pytest.mark.parametrize("form", GATHER_FORMS)
def test_each_form_of_a_collective_counts_once(hlorules, form):
    callees, entry = GATHER_FORMS[form]
    dump = hlorules.write("m.hlo", f"{callees}\nENTRY main {{ x = f32[8] parameter(0)\n {entry} }}")
    assert hlorules.json("stats", dump)["collectives"] == [{"kind": "all-gather", "count": 1, "runs": 1, "bytes": 128}]
    is_async = str(form not in ("sync", "fused")).lower()
    spec = f"""
        - {{count: all-gather, equals: 1}}
        - {{count: {{opcode: collective, shape: "f32[32]", min_bytes: 128, max_bytes: 128}}, equals: 1}}
        - {{count: {{opcode: all-gather, async: {is_async}}}, equals: 1}}"""
    hlorules("expect", dump, hlorules.write("spec.yaml", spec), status=0)


def test_sugared_reduce_scatter_has_its_operands_bytes(cost):
    entry = """x = f32[32] parameter(0)
        s = ((f32[32]), f32[8]) reduce-scatter-start(x), dimensions={0}, to_apply=add
        ROOT d = f32[8] reduce-scatter-done(s)"""
    assert cost(entry, ADD)["collectives"] == [{"kind": "reduce-scatter", "count": 1, "runs": 1, "bytes": 128}]


def jax_async(kind, result, between=""):
    return f"""x = f32[] parameter(0)\n a = f32[32] broadcast(x), dimensions={{}}
        s = {result} custom-call(a), custom_call_target="{kind}-start"\n {between}
        ROOT d = {result} custom-call(s), custom_call_target="{kind}-done"
        """


@pytest.mark.parametrize(
    ("kind", "elements", "size", "flops"),
    [
        ("all-gather", 64, 256, 0),
        ("all-reduce", 32, 128, 32),
        ("all-to-all", 32, 128, 0),
        ("collective-permute", 32, 128, 0),
        ("reduce-scatter", 16, 128, 0),
    ],
)
def test_the_custom_calls_of_an_async_collective_are_that_collective(cost, kind, elements, size, flops):
    stats = cost(jax_async(kind, f"f32[{elements}]", "b = f32[100] broadcast(x), dimensions={}"))
    assert stats["collectives"] == [{"kind": kind, "count": 1, "runs": 1, "bytes": size}]
    assert (stats["kernels"], stats["unpriced"], stats["flops"]) == (0, 0, flops)
    assert stats["bytes_accessed"] == (4 + 128) + (128 + 4 * elements) + (4 + 400)
    assert stats["peak_memory"] == 4 + 128 + 4 * elements + 400


def test_other_starts_and_dones_are_kernels(cost):
    stats = cost(jax_async("my-all-gather", "f32[32]"))
    assert (stats["kernels"], stats["collectives"]) == (2, [])


def test_fusion_touches_only_its_border(cost):
    callees = """
        inner { all = f32[10,100] parameter(0)\n i = s32[] parameter(1)
          row = f32[1,100] dynamic-slice(all, i, i), dynamic_slice_sizes={1,100}
          a = f32[1,100] negate(row)\n ROOT b = f32[1,100] add(a, a) }
        outer { all = f32[10,100] parameter(0)\n i = s32[] parameter(1)
          ROOT f = f32[1,100] fusion(all, i), kind=kLoop, calls=inner }"""
    entry = """all = f32[10,100] parameter(0)\n i = s32[] parameter(1)
        ROOT f = f32[1,100] fusion(all, i), kind=kLoop, calls=outer"""
    stats = cost(entry, callees)
    assert (stats["flops"], stats["bytes_accessed"], stats["fusions"]) == (200, 400 + 4 + 400, 2)


def test_convolution_counts_only_products_with_real_input(cost):
    rng = random.Random(1)
    lines, expected = [], 0
    for index in range(300):
        size, taps, stride, holes, spread = (rng.randint(1, limit) for limit in (9, 5, 6, 6, 3))
        low, high = rng.randint(-2, 6), rng.randint(-2, 6)
        outputs = max(((size - 1) * holes + low + high - (taps - 1) * spread) // stride + 1, 0)
        places = (o * stride - low + t * spread for o, t in itertools.product(range(outputs), range(taps)))
        expected += 2 * (2 * 3 * 5) * sum(place % holes == 0 and 0 <= place // holes < size for place in places)
        lines.append(f"""
            x{index} = f32[2,{size},3] iota(), iota_dimension=0
            k{index} = f32[{taps},3,5] iota(), iota_dimension=0
            c{index} = f32[2,{outputs},5] convolution(x{index}, k{index}), dim_labels=b0f_0io->b0f,
              window={{size={taps} stride={stride} pad={low}_{high} lhs_dilate={holes} rhs_dilate={spread}}}""")
    assert cost("".join(lines))["flops"] == expected


CUDNN = "window={size=3}, dim_labels=b0f_0io->b0f, custom_call_target="


@pytest.mark.parametrize(
    ("call", "flops"),
    [
        (
            '(f32[2,8,5], s8[64]) custom-call(x, w), custom_call_target="__cublas$gemm", backend_config='
            '{"gemm_backend_config":{"dot_dimension_numbers":{"lhs_contracting_dimensions":["2"]}}}',
            2 * 80 * 3,
        ),
        (f'(f32[2,6,5], u8[0]) custom-call(x, k), {CUDNN}"__cudnn$convForward"', 2 * 60 * 9),
        (f'(f32[2,8,3], u8[0]) custom-call(y, k), {CUDNN}"__cudnn$convBackwardInput"', 2 * 60 * 9),
        (f'(f32[3,3,5], u8[0]) custom-call(x, y), {CUDNN}"__cudnn$convBackwardFilter"', 2 * 60 * 9),
        (
            'f32[8] custom-call(x), custom_call_target="tpu_custom_call", '
            'backend_config={"custom_call_config":{"cost_estimate":{"flops":"777"}}}',
            777,
        ),
        ('f32[8] custom-call(x), custom_call_target="tpu_custom_call"', None),
        ('f32[8] custom-call(x), custom_call_target="mine"', None),
    ],
)
def test_kernels(cost, call, flops):
    stats = cost(f"""x = f32[2,8,3] parameter(0)\n w = f32[3,5] parameter(1)
        k = f32[3,3,5] parameter(2)\n y = f32[2,6,5] parameter(3)
        hint = f32[2,8,3] custom-call(x), custom_call_target="Sharding"
        ROOT c = {call}""")
    assert (stats["flops"], stats["kernels"], stats["unpriced"]) == (flops or 0, 1, flops is None)


@pytest.mark.parametrize(
    ("header", "donated", "peak"),
    [
        ("", 0, 8000),
        (", input_output_alias={ {}: (0, {}, may-alias) }", 4000, 4000),
        (", buffer_donor={ (0, {}) }", 4000, 4000),
    ],
)
def test_donation_saves_memory(cost, header, donated, peak):
    stats = cost("x = f32[1000] parameter(0)\n y = f32[1000] negate(x)\n ROOT z = f32[1000] abs(y)", header=header)
    assert (stats["argument_bytes"], stats["donated_bytes"], stats["peak_memory"]) == (4000, donated, peak)


def test_peak_follows_the_schedule_and_sees_through_tuples(cost):
    steps = {
        "a": "a = f32[1000] broadcast(x), dimensions={}\n t = (f32[1000]) tuple(a)",
        "b": "b = f32[1000] broadcast(x), dimensions={}",
        "A": "g = f32[1000] get-tuple-element(t), index=0\n ra = f32[] reduce(g, x), dimensions={0}, to_apply=add",
        "B": "rb = f32[] reduce(b, x), dimensions={0}, to_apply=add",
    }

    def peak(order):
        lines = ["x = f32[] parameter(0)", *(steps[step] for step in order), "ROOT r = f32[] add(ra, rb)"]
        return cost("\n".join(lines), ADD, ", is_scheduled=true")["peak_memory"]

    assert (peak("aAbB"), peak("abAB")) == (4 + 4000 + 8, 4 + 8000 + 4)


def test_async_operand_lives_until_the_done(cost):
    entry = """x = f32[] parameter(0)\n a = f32[1000] broadcast(x), dimensions={}
        s = (f32[1000], f32[2000]) all-gather-start(a), dimensions={0}
        b = f32[500] broadcast(x), dimensions={}
        ROOT d = f32[2000] all-gather-done(s)"""
    assert cost(entry)["peak_memory"] == 4 + 4000 + 8000 + 2000


@pytest.mark.parametrize(
    ("shape", "stored"),
    [("f32[3,130]{1,0:T(8,128)}", 8 * 256 * 4), ("s4[10]{0:E(4)}", 5), ("s4[10]", 10), ("f32[9]{0:S(5)}", 0)],
)
def test_layouts_decide_memory(cost, shape, stored):
    assert cost(f"ROOT x = {shape} parameter(0)")["argument_bytes"] == stored


def test_host_memory_in_the_header_alone_counts_as_in_memory_analysis(cost):
    header = ", entry_computation_layout={(f32[9]{0:S(5)})->f32[9]{0:S(5)}}"
    stats = cost("x = f32[9]{0} parameter(0)\n ROOT n = f32[9]{0} negate(x)", header=header)
    assert (stats["argument_bytes"], stats["output_bytes"]) == (36, 36)


def test_long_call_chains_neither_recurse_nor_overflow(cost):
    links = ["c0 { x = f32[4611686018427387904,4611686018427387904] parameter(0)\n ROOT y = f32[9] tanh(x) }"]
    for i in range(1, 20000):
        call = f"call(x), to_apply=c{i - 1}"
        links.append(f"c{i} {{ x = f32[9] parameter(0)\n y = f32[9] {call}\n ROOT z = f32[9] {call} }}")
    stats = cost("x = f32[9] parameter(0)\n ROOT y = f32[9] call(x), to_apply=c19999", "\n".join(links))
    assert stats["transcendentals"] == stats["bytes_accessed"] == 1e100


def test_any_instruction_that_parses_has_a_finite_cost(hlorules, repository):
    opcodes = [line.split('"')[1] for line in (repository / "core/graph/opcodes.def").read_text().splitlines()[1:]]
    opcodes = [opcode for opcode in opcodes if opcode not in ("constant", "parameter")] + ["brand-new"]
    shapes = ["f32[]", "f32[0,3]", "f32[?,<=4]", "()", "(f32[2], (s32[], token[]))", "pred[9223372036854775807,99]", ""]
    attributes = [
        *(f", {key}=c{{callee}}" for key in ("to_apply", "calls", "body", "condition", "select")),
        ", index=1, lhs_contracting_dims={{7,-1}}, fft_length={{0,-3}}, direction=LT",
        ", window={{size=0x9223372036854775807 stride=0x-1}}, dim_labels=b01f_01io->b01f",
    ]
    rng = random.Random(2)
    text = [ADD.replace("add {", "c0 {")]
    for number in range(1, 400):
        text.append(f"c{number} {{ i0 = {rng.choice(shapes[:-1])} parameter({rng.randrange(3)})")
        for i in range(1, 20):
            operands = ", ".join(f"i{rng.randrange(i)}" for _ in range(rng.randrange(4)))
            chosen = "".join(rng.sample(attributes, rng.randrange(6))).format(callee=rng.randrange(number))
            text.append(f"i{i} = {rng.choice(shapes)} {rng.choice(opcodes)}({operands}){chosen}")
        text.append("}")
    dump = hlorules.write("odd.hlo", "\n".join(text))
    stats = hlorules.json("stats", dump, status=0)
    assert all(math.isfinite(stats[key]) and stats[key] > 0 for key in ("flops", "bytes_accessed", "peak_memory"))
    spec = hlorules.write("spec.yaml", "- {count: {operand: {operand: brand-new}}, min: 1}")
    hlorules("expect", dump, spec, status=0)
