"""Seeded campaigns of any size, shaped like real ones: runs overlap most near the top."""

import json
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_CANDIDATES = 4000  # for each topic
_SCORES_AT_ONCE = 4_000_000
_WORDS = "river stone market winter signal garden engine letter island copper museum harbour"
_DIGITS = np.array([f"{number:03d}" for number in range(1000)], "S3")
_WHOLES = np.arange(100).astype("S2")


class Catalogue(NamedTuple):
    """The documents that runs choose from. Topics share them if there are too few to go round."""

    candidates: int = _CANDIDATES
    size: int = 10**9

    def number(self, topic: Any, candidate: Any) -> Any:
        """For whole numbers or arrays of them."""
        return (topic * self.candidates + candidate) % self.size * 2654435761 % 10**9

    def doc_id(self, topic: int, candidate: int) -> str:
        number = self.number(topic, candidate)
        return f"FT{number // 10**6:03d}-{number % 10**6:06d}"


_USUAL = Catalogue()
doc_id = _USUAL.doc_id


def write_runs(
    folder: Path, runs: int, topics: int, depth: int = 1000, catalogue: Catalogue = _USUAL
) -> list[Path]:
    folder.mkdir(parents=True)
    random, candidates = np.random.default_rng(runs), catalogue.candidates
    merit = 20 - np.log(np.arange(1, candidates + 1))
    paths = [folder / f"run{number:03d}.txt" for number in range(runs)]
    noises = random.uniform(0.5, 2.0, (runs, 1))
    ranks = np.arange(1, depth + 1).astype(f"S{len(str(depth))}")
    at_once = max(1, _SCORES_AT_ONCE // (runs * candidates))
    for first in range(1, topics + 1, at_once):
        some = np.arange(first, min(first + at_once, topics + 1))[:, None]
        scores = merit + noises * random.standard_normal((len(some), runs, candidates))
        for path, own in zip(paths, scores.swapaxes(0, 1), strict=True):
            best = np.argsort(-own)[:, :depth]
            ids = catalogue.number(some, best)
            millionths = np.rint(np.take_along_axis(own, best, 1).clip(0) * 10**6).astype(np.int64)
            lines = _joined(
                *(some.astype("S7"), " Q0 FT", _DIGITS[ids // 10**6], "-", *_six_digits(ids)),
                *(" ", ranks, " ", _WHOLES[millionths // 10**6], ".", *_six_digits(millionths)),
                f" {path.stem}\n",
            )
            with path.open("ab") as file:
                file.write(lines)
    return paths


def _six_digits(numbers: NDArray[np.int64]) -> tuple[NDArray[np.bytes_], NDArray[np.bytes_]]:
    return _DIGITS[numbers // 1000 % 1000], _DIGITS[numbers % 1000]


def _joined(*parts: str | NDArray[np.bytes_]) -> bytes:
    """Line after line, each made of these parts. Formatting them one by one would take minutes."""
    columns = np.broadcast_arrays(*(np.asarray(part, np.bytes_) for part in parts))
    return np.rec.fromarrays(columns).tobytes().translate(None, b"\0")


def write_qrels(
    path: Path,
    topics: int,
    judged: int,
    step: int = 1,
    seed: int = 0,
    catalogue: Catalogue = _USUAL,
) -> Path:
    """Grades from 0 to 3 for every `step`th of each topic's `judged` likeliest documents."""
    shared, own, shape = np.random.default_rng(99), np.random.default_rng(seed), (topics, judged)
    merit = 3.5 - 0.65 * np.log(np.arange(1, judged + 1)) + shared.normal(0, 1, shape)
    grades = np.clip(merit + own.normal(0, 0.4, shape), 0, 3).astype(int)
    with path.open("w", encoding="utf-8") as file:
        for topic, row in enumerate(grades.tolist(), 1):
            file.writelines(
                f"{topic} 0 {catalogue.doc_id(topic, n)} {row[n]}\n" for n in range(0, judged, step)
            )
    return path


def write_topics(path: Path, topics: int) -> Path:
    lines = (f"{topic}\tthe copper market, case {topic}\n" for topic in range(1, topics + 1))
    path.write_text("".join(lines), encoding="utf-8")
    return path


def write_passages(path: Path, topics: int, each: int = _CANDIDATES, prefix: str = "") -> Path:
    """A TSV like MS MARCO's, of about 350 bytes a line."""
    texts = _texts()
    with path.open("w", encoding="utf-8") as file:
        for topic in range(1, topics + 1):
            ids = (prefix + doc_id(topic, n) for n in range(each))
            file.writelines(f"{id}\t{texts[n % 1000]} {id}\n" for n, id in enumerate(ids))
    return path


def _texts() -> list[str]:
    random = np.random.default_rng(0)
    return [" ".join(random.choice(_WORDS.split(), 48)) for _ in range(1000)]


class Shape(NamedTuple):
    """The size of a whole campaign, in which a tenth of the judged pairs are judged twice."""

    runs: int
    topics: int
    depth: int
    judged: int  # in each topic
    catalogue: Catalogue

    def write(self, folder: Path) -> None:
        """The files are named as the demo's are."""
        runs, topics, depth, judged, catalogue = self
        paths = write_runs(folder / "runs", runs, topics, depth, catalogue)
        in_a_team = 4 if runs > 8 else 1
        teams = (f"{run.stem}\tteam{number // in_a_team}\n" for number, run in enumerate(paths))
        (folder / "teams.tsv").write_text("run\tteam\n" + "".join(teams))
        (folder / "judgments").mkdir()
        write_qrels(folder / "judgments/first.txt", topics, judged, catalogue=catalogue)
        # Where a topic has few judgments, one in each would be more than a tenth.
        twice = topics * min(judged, 10) // 10
        write_qrels(folder / "judgments/second.txt", twice, judged, 10, 1, catalogue)
        write_qrels(folder / "model-labels.txt", topics, judged * 11 // 10, catalogue=catalogue)
        titles = ({"id": str(n), "title": f"the copper market, case {n}"} for n in count(1))
        lines = (f"{json.dumps(one)}\n" for one in islice(titles, topics))
        (folder / "topics.jsonl").write_text("".join(lines))
        with (folder / "documents.jsonl").open("w") as file:
            file.writelines(self._documents())

    def _documents(self) -> Iterator[str]:
        texts = _texts()
        for n in range(self.catalogue.size):
            id = self.catalogue.doc_id(0, n)
            yield f'{{"id": "{id}", "text": "{texts[n % 1000]} {id}"}}\n'
