"""The benchmarks' inputs, made from real dumps."""

import re
import subprocess
from itertools import count

from timing import REPOSITORY, SHARED

RECORDED = REPOSITORY / "contrib/models/recorded/llama3_8b/module_0000.jit_train_step.cpu_after_optimizations.txt.zst"
STRING_OR_NUMBERED_NAME = re.compile(r'"(?:[^"\\]|\\.)*"|(?<![\w.])([A-Za-z_][\w.\-]*\.)(\d+)\b')
PARAMETER = re.compile(r"%\S+ = (\S+) parameter\((\d+)\)")


def unpack(path):
    return subprocess.check_output(["zstd", "-dc", path], text=True)


def renamed(text):
    """With other numbers in its names and stack frames, as after an unrelated edit."""
    text = STRING_OR_NUMBERED_NAME.sub(lambda found: f"{found[1]}{int(found[2]) + 7}" if found[1] else found[0], text)
    return re.sub(r"(?<=stack_frame_id=)\d+", "1", text)


def edited(text):
    before, _, after = text.rpartition(" multiply(")
    return f"{before} divide({after}"


def with_prefix(text, prefix):
    return text.replace("%", f"%{prefix}")


def small():
    """About 10 KB."""
    line = '  %v.{1} = f32[8,64]{{1,0}} multiply(%v.{0}, %v.0), metadata={{op_name="jit(step)/mul"}}\n'
    body = "".join(line.format(number, number + 1) for number in range(115))
    return f"HloModule step\n\nENTRY %main {{\n  %v.0 = f32[8,64]{{1,0}} parameter(0)\n{body}}}\n"


def write_steps(path, size, change=lambda text: text):
    """A module that calls as many distinct copies of a real train step as fill `size` bytes. Changes the last."""
    text = unpack(RECORDED)
    start = text.index("\n%")
    step, entry = text[start:].replace("\nENTRY ", "\n"), text[text.index("\nENTRY ") :]
    name, result = re.search(r"%(\S+)", entry)[1], re.search(r"ROOT \S+ = (\(.*?\)) tuple", entry)[1]
    shapes = {int(number): shape for shape, number in PARAMETER.findall(entry)}
    operands = ", ".join(f"%p.{number}" for number in sorted(shapes))
    copies = max(round(size / len(step)), 1)
    with path.open("w") as out:
        out.write("HloModule steps, is_scheduled=true, num_partitions=4" + text[text.index("\n") : start])
        for copy in range(copies):
            own = with_prefix(step, f"s{copy}_").replace("constant(0.9)", f"constant(0.9{copy}1)")
            out.write(change(own) if copy == copies - 1 else own)
        out.write("ENTRY %main {\n")
        out.writelines(f"  %p.{number} = {shape} parameter({number})\n" for number, shape in shapes.items())
        out.writelines(f"  %c.{n} = {result} call({operands}), to_apply=%s{n}_{name}\n" for n in range(copies))
        out.write("}\n")
    return path


def tpu_style(dates="2026-07-0*", distinct=False):
    """The whole computations of MaxText's TPU references from these dates, as one module.

    With `distinct`, every backend_config gets an estimate of its own, so that no two are alike.
    """
    parts, numbers = ["HloModule tpu, is_scheduled=true\n"], count()
    for number, path in enumerate(sorted((SHARED / "tpu/maxtext").glob(f"*-{dates}.zst"))):
        text = unpack(path)
        parts.append(with_prefix(text[text.index("\n%") : text.rindex("\n}\n") + 3], f"m{number}_"))
    text = "".join(parts) + "ENTRY %main {\n  ROOT %p = f32[] parameter(0)\n}\n"
    estimate = 'backend_config={{"flag_configs":[],"estimate":"{}"'
    return (
        re.sub(r'backend_config=\{"flag_configs":\[\]', lambda _: estimate.format(next(numbers)), text)
        if distinct
        else text
    )
