"""Every command, page and Python function, and saves among them, on campaigns of four shapes."""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.interfaces import pages, processes, saves
from benchmarks.interfaces.figures import Figures, print_tables
from benchmarks.synthetic import Catalogue, Shape

SHAPES = {
    "small": Shape(8, 20, 100, 50, Catalogue(400, 8000)),  # for trying the benchmark itself
    "usual": Shape(100, 50, 1000, 910, Catalogue(4000, 200_000)),
    "ten": Shape(100, 500, 1000, 910, Catalogue(4000, 2_000_000)),
    "users": Shape(10, 100_000, 20, 5, Catalogue(60, 50_021)),
    "deep": Shape(3, 7000, 1000, 30, Catalogue(2500, 500_009)),
}
_ON_FILES = {"files": processes.on_files, "python": processes.in_python}
_ON_A_CAMPAIGN = {
    "commands": processes.on_a_campaign,
    "pages": pages.measure,
    "saves": saves.measure,
}
_SECTIONS = ["imports", *_ON_A_CAMPAIGN, *_ON_FILES]


def main(_: Path, *arguments: str) -> None:
    asked = _parser().parse_args(arguments)
    found: dict[str, Figures] = {}
    try:
        for name in asked.shapes:
            with tempfile.TemporaryDirectory() as scratch:
                folder = (asked.keep or Path(scratch)).resolve() / name
                _measure(
                    SHAPES[name],
                    folder,
                    asked.sections,
                    found.setdefault(name, Figures(name, asked.limit)),
                )
    finally:
        print_tables(list(found.values()))  # even after Ctrl+C


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("benchmark.py interfaces", description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES)[1:])
    parser.add_argument("--sections", nargs="+", choices=_SECTIONS, default=_SECTIONS)
    parser.add_argument(
        "--keep",
        type=Path,
        metavar="FOLDER",
        help="Keep the files here and reuse them, and the campaign too unless imports are timed.",
    )
    parser.add_argument(
        "--limit",
        type=int,
        default=0,
        metavar="SECONDS",
        help="Stop any command that takes longer, except those that build the campaign.",
    )
    return parser


def _measure(shape: Shape, folder: Path, sections: Sequence[str], figures: Figures) -> None:
    if not folder.exists():
        print(f"Writing {folder}", file=sys.stderr)
        unfinished = _emptied(folder.with_suffix(".unfinished"))
        shape.write(unfinished)
        unfinished.rename(folder)
    built, work = folder / "built.db", folder / "work"
    if "imports" in sections or (_ON_A_CAMPAIGN.keys() & sections and not built.exists()):
        built.unlink(missing_ok=True)
        processes.build(_emptied(work), figures)
        (work / "campaign.db").rename(built)
    for name, measure in (_ON_A_CAMPAIGN | _ON_FILES).items():
        if name in sections:
            # Each section starts from the same campaign, with nothing computed.
            _emptied(work)
            if name in _ON_A_CAMPAIGN:
                shutil.copy(built, work / "campaign.db")
                os.sync()  # or the first save would wait for the whole copy to reach the disk
            measure(work, figures)
    shutil.rmtree(work)


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder
