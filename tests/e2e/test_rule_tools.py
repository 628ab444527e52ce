"""`rules list`, `rules test`, `rules suggest` and `diff --explain`."""

import json

import pytest

X = "x = f32[] parameter(0)"


@pytest.fixture
def project(hlorules):
    hlorules.write("configs/cases/step.yaml", "run: ['true']\nmodule: step\n")
    hlorules.write("configs/profiles/p.yaml", "extends: default\nstages: {after: 'off'}\n")
    return hlorules


def test_every_stock_rule_passes_its_examples(hlorules, repository):
    report = hlorules.json("rules", "test", status=0)
    assert {path.stem for path in (repository / "rules").glob("*.lua")} <= {rule["name"] for rule in report["rules"]}
    assert all(rule["status"] == "passed" and rule["pairs"] >= 2 for rule in report["rules"])


def test_a_stock_rules_examples_follow_its_options(project):
    options = "{tpu-hints: {cost_estimate: false}, kernel-metadata: {ignore_xprof: true}}"
    project.write("configs/profiles/p.yaml", f"extends: default\nrules: [tpu-hints]\noptions: {options}\n")
    project("rules", "test", "--profile", "p", "tpu-hints", "kernel-metadata", status=0)


def test_the_repositorys_rules_pass_as_a_projects_too(hlorules, repository):
    hlorules("rules", "test", "-C", repository, status=0)


def test_the_manual_names_every_stock_rule(repository):
    manual = (repository / "docs/rules.md").read_text()
    assert [path.stem for path in (repository / "rules").glob("*.lua") if f"`{path.stem}`" not in manual] == []


def rule_with(examples):
    return f'return {{ about = "Tags vary.", {{ field = "tag", drop = true }}, examples = {{ {examples} }} }}'


@pytest.mark.parametrize(
    ("examples", "status", "message"),
    [
        (f'same = {{ {{ "{X}, tag=1", "y = f32[] parameter(0), tag=2" }} }}', 0, "ok     mine"),
        ("", 0, "no examples"),
        (f'same = {{ {{ "{X}", "{X}, metadata={{op_name=1}}" }} }}', 1, "same[1] is the same without the rule"),
        (f'same = {{ {{ "{X}, other=1", "{X}, other=2" }} }}', 1, "same[1] still differs"),
        (f'differ = {{ {{ "{X}, tag=1", "{X}, tag=2" }} }}', 1, "differ[1] is the same with the rule"),
        (f'same = {{ {{ "{X}" }} }}', 2, "rules/mine.lua:1: same[1] must be two texts"),
        (f'same = {{ {{ "{X}", "x = f32[" }} }}', 2, "rules/mine.lua: same[1][2]:"),
        ("difer = {}", 2, "did you mean 'differ'?"),
    ],
)
def test_examples_are_judged(project, examples, status, message):
    project.write("rules/mine.lua", rule_with(examples))
    done = project("rules", "test", "mine", status=status)
    assert message in done.stdout + done.stderr


def test_a_rule_is_named_by_its_path_whatever_the_projects_folder_is_called(project):
    assert "ok     names" in project("rules", "test", "../hlorules/rules/names.lua", status=0).stdout


def test_the_list_says_why_and_from_where(project):
    project.write("rules/team/tags.lua", rule_with(""))
    project.write("rules/names.lua", rule_with(""))
    project.write("configs/profiles/q.yaml", "extends: default\nrules: [team/tags, mosaic-mask]\n")
    rules = {rule["name"]: rule for rule in project.json("rules", "list", "--profile", "q", status=0)["rules"]}
    assert (rules["team/tags"]["source"], rules["team/tags"]["about"]) == ("rules/team/tags.lua", "Tags vary.")
    assert (rules["metadata"]["source"], rules["names"]["overrides"]) == ("embedded", True)
    assert (rules["mosaic-mask"]["active"], rules["mosaic-body"]["active"]) == (True, False)
    text = project("rules", "list", "team/tags", status=0).stdout
    assert text.split("\n")[:4] == [
        "Not in the profile default:",
        "  team/tags (rules/team/tags.lua)",
        "      Tags vary.",
        "      - drop tag",
    ]


def test_a_broken_rule_does_not_hide_the_others(project):
    project.write("rules/broken.lua", "return {")
    for action in ("list", "test"):
        done = project("rules", action, status=2)
        assert done.stderr.startswith("rules/broken.lua:1: ")
        assert "tpu-provenance" in done.stdout


def step(call="", add="", header="", opcode="add", operands="c, x", shape="f32[4]", constant="1", suffix=""):
    return f"""HloModule step{header}
    ENTRY main {{
      x = f32[4] parameter(0)
      k{suffix} = f32[] constant({constant})
      c = f32[4] custom-call(x, k{suffix}), custom_call_target="kernel"{call}
      ROOT sum{suffix} = {shape} {opcode}({operands}){add}
    }}"""


def suggest(project, a, b, status=0):
    return project("rules", "suggest", project.write("a.hlo", a), project.write("b.hlo", b), status=status)


def adopt(project, a, b):
    project.write("rules/noise.lua", suggest(project, a, b).stdout)
    project.write("configs/profiles/q.yaml", "extends: default\nrules: [noise]\n")
    assert project.json("rules", "test", "noise", status=0)["rules"][0]["pairs"] >= 2
    return lambda c, status: project("diff", "--profile", "q", "a.hlo", project.write("c.hlo", c), status=status)


def test_a_new_noise_goes_from_a_failing_check_to_a_passing_one(project):
    dump = "dumps/step/module_0001.step.before_optimizations.txt"
    check = ("check", "--profile", "p", "--dumps", "dumps")
    project.write(dump, step(', frontend_attributes={build_id="a1",stream="0"}'))
    project("update", *check[1:], status=0)
    reference = project.folder / "refs/p/step/step.before.hlo"
    stored = reference.read_bytes()
    project.write(dump, step(', frontend_attributes={build_id="b2",stream="0"}', suffix=".7"))
    project(*check, status=1)
    project.write("rules/build-id.lua", project("rules", "suggest", reference, dump, status=0).stdout)
    project.write("configs/profiles/p.yaml", "extends: default\nstages: {after: 'off'}\nrules: [build-id]\n")
    project(*check, status=0)
    project("rules", "test", "--profile", "p", status=0)
    assert reference.read_bytes() == stored
    project.write(dump, step(', frontend_attributes={build_id="c3",stream="1"}'))
    project(*check, status=1)


@pytest.mark.parametrize(
    ("where", "template"),
    [
        ("call", ', backend_config={"cache":{"key":"NOISE","size":8}}'),
        ("call", r', backend_config="{\"runs\":[{\"at\":\"NOISE\",\"n\":8}]}"'),
        ("call", ', backend_config={stamp = "NOISE", tile = 8 : i32}'),
        ("call", ', backend_config="tile=8;session=NOISE;mode=fast"'),
        ("call", r', frontend_attributes={com.acme.stamp="]]\n\033NOISE\"",n="8"}'),
        ("add", ", novel=NOISE, other=8"),
        ("header", ', frontend_attributes={built="NOISE",n="8"}'),
    ],
)
def test_a_suggestion_covers_just_the_field_that_differs(project, where, template):
    def variant(noise, text=template):
        return step(**{where: text.replace("NOISE", noise)})

    diff = adopt(project, variant("a1"), variant("b2"))
    diff(variant("c3"), 0)
    diff(variant("a1", template.replace("8", "9")), 1)


def test_a_field_on_one_side_is_dropped_without_its_group(project):
    diff = adopt(project, step(), step(', frontend_attributes={stamp="1"}'))
    diff(step(', frontend_attributes={stamp="2"}'), 0)
    diff(step(', frontend_attributes={stream="2"}'), 1)
    diff(step(add=', frontend_attributes={stamp="2"}'), 1)


def test_a_new_empty_list_is_ignored_only_while_it_is_empty(project):
    diff = adopt(project, step(', backend_config={"n":1}'), step(', backend_config={"n":1,"axes":[]}'))
    diff(step(', backend_config={"n":1,"axes":[]}'), 0)
    diff(step(', backend_config={"n":1,"axes":[0]}'), 1)


def test_shared_ids_are_renumbered(project):
    def ids(*numbers):
        lines = [f"n{i + 1} = f32[] negate(n{i}), queue={number}" for i, number in enumerate(numbers)]
        return "HloModule m\nENTRY e {\nn0 = f32[] parameter(0)\n" + "\n".join(lines) + "\n}"

    diff = adopt(project, ids(1, 2, 1), ids(7, 8, 7))
    diff(ids(4, 3, 4), 0)
    diff(ids(4, 3, 3), 1)


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        ({"shape": "f16[4]"}, "shape"),
        ({"opcode": "subtract"}, "opcode"),
        ({"operands": "x, c"}, "wiring"),
        ({"operands": "c, negate(x)"}, ""),
        ({"constant": "2"}, "literal"),
        ({"add": ", sharding={maximal device=1}"}, "sharding"),
        ({"add": ", channel_id=1"}, "channel_id"),
    ],
)
def test_another_program_gets_no_suggestion(project, edit, reason):
    done = suggest(project, step(", stamp=1"), step(", stamp=2", **edit), status=1)
    assert done.stdout == ""
    assert "not one program" in done.stderr
    assert reason in done.stderr


@pytest.mark.parametrize(
    "template",
    [
        ', backend_config={"known_trip_count":{"n":"N"}}',
        ', backend_config={"window_config":{"output_window_bounds":["N"]}}',
        ', backend_config={"custom_call_config":{"body":"AAAN"}}',
        ", backend_config={index = N : ui64}",
        ', frontend_attributes={_xla_stream_annotation="N"}',
        ', frontend_attributes={xla.sdy.sharding="#sdy.sharding<@meshN, [{}]>"}',
    ],
)
def test_program_inside_an_attribute_gets_no_suggestion(project, template):
    done = suggest(project, step(template.replace("N", "2")), step(template.replace("N", "3")), status=1)
    assert "not one program" in done.stderr


@pytest.mark.parametrize(
    ("target", "old", "new"),
    [
        ("kernel", '{"tile":8}', '"tile 8"'),
        ("kernel", '"masked"', '{"custom_call_config":{"body":"AAAA"}}'),
        ("kernel", '{"plan":{"tile":8}}', '{"plan":"none"}'),
        ("tpu_custom_call", '"one kernel"', '"another kernel"'),
        ("tpu_custom_call", '"one kernel"', "{}"),
    ],
)
def test_no_suggestion_drops_a_structure_or_a_kernel_whole(project, target, old, new):
    a, b = (step(f", backend_config={config}").replace('"kernel"', f'"{target}"') for config in (old, new))
    assert "backend_config" in suggest(project, a, b, status=1).stderr


def test_a_suggested_drop_of_whole_configs_spares_other_targets(project):
    def calls(noise, tile=8):
        lines = [f'c{n} = f32[] custom-call(), custom_call_target="t{n}", backend_config="{noise}"' for n in range(5)]
        lines.append(f'k = f32[] custom-call(), custom_call_target="k", backend_config={{"tile":{tile}}}')
        return "HloModule m\nENTRY e {\n" + "\n".join(lines) + "\n}\n"

    project.write("rules/noise.lua", suggest(project, calls("a1"), calls("b2")).stdout)
    project.write("configs/profiles/q.yaml", "extends: default\nrules: [noise]\n")
    project("diff", "--profile", "q", "a.hlo", "b.hlo", status=0)
    project("diff", "--profile", "q", "a.hlo", project.write("c.hlo", calls("a1", tile=9)), status=1)


def test_equal_dumps_need_no_rule(project):
    done = suggest(project, step(), step(suffix=".1"))
    assert (done.stdout, "already" in done.stderr) == ("", True)


@pytest.mark.parametrize(("opcode", "status"), [("add", 0), ("subtract", 1)])
def test_explain_counts_what_each_rule_absorbed(project, opcode, status):
    a = project.write("a.hlo", step(', channel_id=1, metadata={op_name="a" stack_frame_id=1}'))
    b = project.write(
        "b.hlo", step(', channel_id=5, metadata={op_name="b" stack_frame_id=2}', suffix=".2", opcode=opcode)
    )
    absorbed = project.json("diff", "--explain", a, b, status=status)["absorbed"]
    counts = {entry["rule"]: entry["differences"] for entry in absorbed}
    assert counts == {"stack-frames": 1, "metadata": 1, "names": 2, "channel-ids": 1}


def test_explain_counts_instructions_that_differ_alike_and_rules_on_some_names(project):
    def chain(name, stamp):
        lines = [f"{name}{n + 1}.{stamp} = f32[] negate({name}{n}.{stamp}), stamp={stamp}" for n in range(4)]
        body = "\n".join([f"{name}0.{stamp} = f32[] parameter(0)", *lines])
        return project.write(f"{name}.hlo", f"HloModule m ENTRY main.{stamp} {{ {body} }}")

    project.write("rules/stamp.lua", 'return { about = "x", { field = "stamp", drop = true } }')
    on_parameters = '{ field = "name", where = { opcode = "parameter" }, drop = true }'
    project.write("rules/inputs.lua", f'return {{ about = "x", {on_parameters} }}')
    project.write("configs/profiles/q.yaml", "rules: [stamp, inputs, names]\n")
    absorbed = project.json("diff", "--explain", "--profile", "q", chain("a", 1), chain("b", 2), status=0)["absorbed"]
    assert {entry["rule"]: entry["differences"] for entry in absorbed} == {"stamp": 4, "inputs": 1, "names": 5}


def test_the_labelled_kernel_pairs(hlorules, shared):
    folder = shared / "tpu/kernels"
    for pair in json.loads((folder / "pairs.json").read_text()):
        report = hlorules.json("diff", folder / pair["a"], folder / pair["b"])
        assert (report["verdict"], report.get("notes", [])) == (pair["label"], []), pair["id"]


def test_a_mask_and_a_fallback_are_reported(project):
    def kernel(body):
        config = f', backend_config={{"custom_call_config":{{"body":"{body}"}}}}'
        return project.write(f"{len(body)}.hlo", step(config).replace('"kernel"', '"tpu_custom_call"'))

    assert "byte for byte" in project("diff", kernel("AAAA"), kernel("AAAA"), status=0).stdout
    assert "mask" in project.json("diff", kernel("<mosaic_body>"), kernel("<mosaic_body>"), status=0)["unseen"][0]
    project.write("configs/profiles/q.yaml", "extends: default\nrules: [mosaic-mask]\n")
    report = project.json("diff", "--profile", "q", kernel("AAAA"), kernel("AAAABBBB"), status=0)
    assert "masked" in report["unseen"][0]


def test_a_body_that_repeats_is_digested_once(project):
    project.write("lua/lib/mosaic.lua", "return { digest = function(body) print(body) end }")
    calls = [
        f'k{n} = () custom-call(), custom_call_target="tpu_custom_call", '
        f'backend_config={{"site":{n},"custom_call_config":{{"body":"body{n % 2}"}}}}'
        for n in range(6)
    ]
    dump = project.write("a.hlo", "HloModule m ENTRY e { " + "\n".join(calls) + " }")
    assert sorted(project("diff", dump, dump, status=0).stderr.split()) == ["body0", "body1"]
