"""Importing a large collection, whole and in part."""

import tempfile
from pathlib import Path

from benchmarks import synthetic
from benchmarks.measuring import WORKBENCH, cost, report, workbench

_TOPICS, _LINES = 500, 2_000_000


def main(_: Path) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        passages = synthetic.write_passages(folder / "passages.tsv", _TOPICS)
        synthetic.write_runs(folder / "runs", runs=10, topics=50)
        choices = [["--only", "pooled"], ["--only", "retrieved"], []]
        for number, only in enumerate(choices):
            db = ["--db", f"{number}.db"]
            for step in (["init"], ["add", "runs", "runs"], ["pool", "--depth", "100"]):
                workbench(folder, *db, *step)
            took = cost([WORKBENCH, *db, "add", "documents", passages, *only], cwd=folder)
            rows.append([" ".join(only) or "whole", str(took), f"{_LINES / took.seconds:,.0f}"])
    report([f"add documents, {_LINES:,} passages", "cost", "lines a second"], rows)
