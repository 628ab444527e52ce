"""`python tests/bench/peers.py [A B]`: diff beside a regex filter, jaxlib and git, on one core.

A and B are two dumps of one program. Without them: the project's own dumps, and those of ../shared if it is there.
"""

import contextlib
import ctypes
import difflib
import re
import sys
import tempfile
from pathlib import Path

import dumps
from jaxlib import _hlo as xla
from timing import BINARY, CORES, SHARED, call, ms, row, run, table, use_cores

SOURCE_ROW = re.compile(r'\d+ ["{]')
FRAME_ID = re.compile(r"stack_frame_id=[0-9]+")
KERNEL_BODY = re.compile(r'"custom_call_config":\{"body":"[^"]*"')
XXHASH = ctypes.CDLL("libxxhash.so.0")


def filtered(path):
    """The usual golden-file check at its fastest: compiled patterns, whole files, nothing printed."""
    with path.open(encoding="utf-8") as file:
        return [KERNEL_BODY.sub("", FRAME_ID.sub("", line)) for line in file if not SOURCE_ROW.match(line)]


def fingerprint(path):
    return hash(xla.hlo_module_from_text(path.read_text()).to_string(xla.HloPrintOptions.fingerprint()))


def read_and_hash(path):
    piece = ctypes.create_string_buffer(1 << 18)
    with path.open("rb", buffering=0) as file:
        while size := file.readinto(piece):
            XXHASH.XXH3_64bits(piece, ctypes.c_size_t(size))


def equal_pairs(folder):
    def written(name, a, b=None):
        paths = folder / "a.hlo", folder / "b.hlo"
        paths[0].write_text(a)
        paths[1].write_text(b or dumps.renamed(a))
        return name, *paths

    yield written("40 train steps", dumps.write_steps(folder / "steps.hlo", 15e6).read_text())
    if SHARED.exists():
        yield written(
            "large pair", *(dumps.unpack(SHARED / f"pairs/large/{name}.txt.zst") for name in ("base", "noise"))
        )
        for path in sorted((SHARED / "conformance/models").glob("*.zst")):
            if len(text := dumps.unpack(path)) > 2e6:
                yield written(path.name.removeprefix("hlo_").split(".")[0], text)
        yield written("TPU", dumps.tpu_style())
        yield written("TPU, all 40 files", dumps.tpu_style(dates="*"))
        yield written("TPU, each config distinct", dumps.tpu_style(distinct=True))


def compare_verdicts(name, a, b):
    ours, regexes = [], []
    for _ in range(5):
        ours.append(run(BINARY, "diff", "-q", a, b, runs=5).cpu)
        regexes.append(call(lambda: filtered(a) == filtered(b), runs=1))
    jaxlib = call(lambda: fingerprint(a) == fingerprint(b), runs=2)
    limit = call(lambda: (read_and_hash(a), read_and_hash(b)))
    use_cores(len(CORES))
    all_cores = run(BINARY, "diff", "-q", a, b).wall
    use_cores(1)
    peers = (f"{ms(peer)} ({peer / min(ours):.1f}x)" for peer in (min(regexes), jaxlib))
    row(name, f"{a.stat().st_size / 1e6:.1f} MB", ms(min(ours)), *peers, ms(limit), ms(all_cores))


def compare_explanations(folder):
    a, b = folder / "a.hlo", folder / "b.hlo"
    for path, name in ((a, "base"), (b, "changed")):
        path.write_text(dumps.unpack(SHARED / f"pairs/large/{name}.txt.zst"))
    ours, same = run(BINARY, "diff", a, b, status=1).cpu, run(BINARY, "diff", a, a).cpu
    theirs = call(lambda: list(difflib.unified_diff(filtered(a), filtered(b))), runs=1)
    table("explaining", "hlorules", "times its `same`", "regex filter and difflib")
    row("large pair, one edit", ms(ours), f"{ours / same:.1f}", f"{ms(theirs)} ({theirs / ours:.0f}x)")


def compare_start_up(folder):
    a, b = folder / "a.hlo", folder / "b.hlo"
    a.write_text(dumps.small())
    table("10 KB, wall time", "hlorules", "`git diff --no-index`", "ratio")
    for name, change, status in (("renamed", dumps.renamed, 0), ("edited", dumps.edited, 1)):
        b.write_text(change(dumps.small()))
        ours = run(BINARY, "diff", a, b, status=status, runs=200).wall
        git = run("git", "diff", "--no-index", a, b, status=1, runs=200).wall
        row(name, f"{ours * 1e3:.2f} ms", f"{git * 1e3:.2f} ms", f"{ours / git:.2f}")


def main(arguments):
    use_cores(1)
    given = [Path(argument).resolve() for argument in arguments]
    # In the checkout, hlorules would also read its rule files, as a project's own.
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(name):
        folder = Path(name)
        table("pair", "each", "hlorules", "regex filter", "jaxlib", "read and XXH3", f"wall, {len(CORES)} cores")
        for pair in [("given", *given)] if arguments else equal_pairs(folder):
            compare_verdicts(*pair)
        if not arguments:
            compare_start_up(folder)
        if not arguments and SHARED.exists():
            compare_explanations(folder)


if __name__ == "__main__":
    main(sys.argv[1:])
