"""Many files of runs: reading them on several cores, and naming the runs."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeVar

from workbench.errors import InputError, Problem
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.source import MB, STDIN, expand, stem
from workbench.formats.runs.reader import read_runs
from workbench.parallel import in_forks, in_threads
from workbench.rankings import Run

T = TypeVar("T")

_LARGEST_READ_TOGETHER = 32 * MB
_EXPANSION = {".gz": 5, ".bz2": 7, ".xz": 7, ".parquet": 7}  # roughly, for runs


class RunLabel(NamedTuple):
    name: str
    tag: str | None
    source: str


def map_runs(
    paths: Iterable[str | Path],
    work: Callable[[Run], T],
    options: ReadOptions = DEFAULTS,
    is_pure: bool = False,
) -> list[tuple[RunLabel, T]]:
    """`work(run)` for each run in these files and folders, sorted by name. No run is kept.

    `work` is called in several threads, or in forks if it `is_pure`. Names are settled when every
    file has been read, so use the label's name, not the run's. All errors are raised together.
    """

    def read(path: Path) -> tuple[list[tuple[RunLabel, T]], list[Problem]]:
        try:
            runs = read_runs(path, options)
            return [(RunLabel(run.name, run.tag, run.source), work(run)) for run in runs], []
        except InputError as error:
            return [], error.problems

    files = list(map_files(read, run_paths(paths), is_pure and not options.on_reading))
    if problems := [problem for _, problems in files for problem in problems]:
        raise InputError(problems)
    results = [result for results, _ in files for result in results]
    names = name_runs([label for label, _ in results])
    named = [
        (label._replace(name=name), result)
        for name, (label, result) in zip(names, results, strict=True)
    ]
    return sorted(named, key=lambda each: each[0].name)


def map_files(
    read: Callable[[Path], T], paths: Sequence[Path], is_pure: bool = False
) -> Iterator[T]:
    """Small files are read side by side. Large ones take turns, and each uses every core."""
    if max(map(_size, paths), default=0) > _LARGEST_READ_TOGETHER:
        return map(read, paths)
    if not (is_pure and all(map(can_be_read_again, paths))):
        return in_threads(read, paths)
    # With the smallest last, no core is left waiting long for another.
    in_turn = sorted(paths, key=_size, reverse=True)
    results = dict(zip(in_turn, in_forks(read, in_turn), strict=True))
    return (results[path] for path in paths)


def _size(path: Path) -> int:
    return 0 if path == STDIN else path.stat().st_size * _EXPANSION.get(path.suffix, 1)


def can_be_read_again(path: Path) -> bool:
    return path != STDIN and path.is_file() and not path.is_relative_to("/dev")


def run_paths(paths: Iterable[str | Path]) -> list[Path]:
    """Each file once, however often and by whatever path it is given, in a fixed order."""
    files: dict[Path, Path] = {}
    for path in sorted(expand(paths)):
        files.setdefault(path.resolve(), path)
    return list(files.values())


def name_runs(runs: Sequence[RunLabel], taken: Collection[str] = ()) -> list[str]:
    """A name for each run that is no other's and not `taken`, whatever the order of `runs`.

    It is the tag, or else the file's name less its suffixes, or else that with more to tell it by.
    """
    in_file = Counter(run.source for run in runs)
    choices = [_choices(run, shares_file=in_file[run.source] > 1) for run in runs]
    names: dict[int, str] = {}
    used = set(taken)
    for turn in zip(*choices, strict=True):
        wishes = {index: name for index, name in enumerate(turn) if name and index not in names}
        wanted = Counter(wishes.values())
        names |= {i: name for i, name in wishes.items() if wanted[name] == 1 and name not in used}
        used.update(names.values())
    for index in sorted(range(len(runs)), key=lambda i: (runs[i].source, runs[i].tag or "")):
        if index not in names:
            numbered = (f"{choices[index][1]}-{number}" for number in count(2))
            names[index] = next(name for name in numbered if name not in used)
            used.add(names[index])
    return [names[index] for index in range(len(runs))]


def _choices(run: RunLabel, shares_file: bool) -> list[str | None]:
    path = Path(run.source)
    own = stem(path) or run.name
    if shares_file and run.tag:
        own = f"{own}-{run.tag}"
    folders = path.parent.parts[bool(path.anchor) :]
    within = ["/".join([*folders[-depth:], own]) if folders else None for depth in (1, 2, 3)]
    return [run.tag, own, *within, None if shares_file else path.name]
