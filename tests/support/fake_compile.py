"""Stands in for a JAX program: copies programs/NAME/ to where XLA_FLAGS says that dumps go."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

flags = shlex.split(os.environ["XLA_FLAGS"])
folder = [flag.split("=", 1)[1] for flag in flags if flag.startswith("--xla_dump_to=")][-1]
# FAKE_XLA is `old` for one that dies of this flag, as XLA does of any that it lacks.
if os.environ.get("FAKE_XLA") == "old" and "--xla_dump_compact_gte=false" in flags:
    sys.exit("Unknown flag in XLA_FLAGS: --xla_dump_compact_gte=false")
source = Path("programs", sys.argv[1])
compact = source.with_name(f"{source.name}-compact")
if compact.exists() and os.environ.get("FAKE_XLA") != "old" and "--xla_dump_compact_gte=false" not in flags:
    source = compact
seeded = source.with_name(f"{source.name}-seed{os.environ.get('PYTHONHASHSEED')}")
for dump in sorted((seeded if seeded.exists() else source).iterdir()):
    try:
        shutil.copy(dump, folder)
    except OSError as error:
        # XLA carries on, and says so unless its log is silenced.
        if os.environ.get("TF_CPP_MIN_LOG_LEVEL") != "3":
            print(f"Could not write XLA debug data to {folder}/{dump.name}: {error}", file=sys.stderr)
with open("compiles.jsonl", "a") as log:
    print(json.dumps({"arguments": sys.argv[1:], "env": dict(os.environ), "folder": folder}), file=log)
