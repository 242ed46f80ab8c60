"""Measure, then rewrite docs/performance.md and the README's headline figures.

    python -m benchmarks [accuracy] [speed] [scale] [breadth] [references] [page]

With no names every part is run, which takes about half an hour; `page` measures nothing. It needs
Debian's `weka`. PYCARET3_PYTHON and PYCARET4_PYTHON name the interpreters of environments that
have pycaret 3.3.2 and 4; without them those rivals are left out.
"""

import json
import os
import platform
import re
import sys
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.page import write_pages
from benchmarks.timing import ROOT
from cardiorisk.common.records import plain, versions

PARTS = ("accuracy", "speed", "scale", "breadth", "references")
RESULTS = ROOT / "benchmarks" / "results"


def machine():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = processor[1] if processor else platform.machine()
    return {"processor": name, "cores": len(os.sched_getaffinity(0)), **versions()}


def main(names):
    if not set(names) <= {*PARTS, "page"}:
        sys.exit(__doc__)
    RESULTS.mkdir(exist_ok=True)
    for name in (each for each in PARTS if each in names):
        print(f"Measuring {name}", flush=True)
        with TemporaryDirectory() as folder, chdir(folder):
            results = {
                "machine": machine(),
                "results": import_module(f"benchmarks.{name}").measure(),
            }
        (RESULTS / f"{name}.json").write_text(json.dumps(plain(results), indent=1) + "\n")
    write_pages({path.stem: json.loads(path.read_text()) for path in RESULTS.glob("*.json")})


if __name__ == "__main__":
    main(sys.argv[1:] or PARTS)
