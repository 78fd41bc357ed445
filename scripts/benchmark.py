"""Measure the workbench, beside other tools where they do the same job.

    python scripts/benchmark.py [PART...]
    python scripts/benchmark.py interfaces --help

It makes its own virtual environment, with the other tools in it. trec_eval must be on the PATH,
and the public test data in WORKBENCH_TEST_DATA. Run it on a machine that is doing nothing else.
"""

import os
import sys
from importlib import import_module
from itertools import takewhile
from pathlib import Path

from environments import ROOT, prepare, run

PARTS = [
    "scoring",
    "judging",
    "reading",
    "fetching",
    "interfaces",
    "kills",
    "pooling",
    "sampling",
    "forecasting",
    "settling",
    "labelling",
]

if __name__ == "__main__":
    parts = list(takewhile(lambda word: not word.startswith("-"), sys.argv[1:]))
    options = sys.argv[1 + len(parts) :]
    if options and parts != ["interfaces"]:
        sys.exit(__doc__)
    if unknown := set(parts) - set(PARTS):
        sys.exit(f"No such part: {', '.join(sorted(unknown))}. Choose from {', '.join(PARTS)}.")
    python = prepare("benchmark", "[benchmark]")
    if Path(sys.prefix) != python.parent.parent:
        run(python, __file__, *sys.argv[1:])
    else:
        data = Path(os.environ.get("WORKBENCH_TEST_DATA", ROOT.parent / "shared" / "data"))
        for part in parts or PARTS:
            print(f"\n## {part}\n", flush=True)
            import_module(f"benchmarks.{part}").main(data.resolve(), *options)
