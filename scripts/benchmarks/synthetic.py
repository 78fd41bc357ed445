"""Seeded campaigns of any size, shaped like real ones: runs overlap most near the top."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_CANDIDATES = 4000  # for each topic
_WORDS = "river stone market winter signal garden engine letter island copper museum harbour"


def doc_id(topic: int, candidate: int) -> str:
    number = (topic * _CANDIDATES + candidate) * 2654435761 % 10**9
    return f"FT{number // 10**6:03d}-{number % 10**6:06d}"


def write_runs(folder: Path, runs: int, topics: int, depth: int = 1000) -> list[Path]:
    folder.mkdir(parents=True)
    random = np.random.default_rng(runs)
    merit = -np.log(np.arange(1, _CANDIDATES + 1))
    paths = [folder / f"run{number:03d}.txt" for number in range(runs)]
    noises = random.uniform(0.5, 2.0, runs)
    for topic in range(1, topics + 1):
        ids = [doc_id(topic, candidate) for candidate in range(_CANDIDATES)]
        for path, noise in zip(paths, noises, strict=True):
            scores: NDArray[np.float64] = 20 + merit + random.normal(0, noise, _CANDIDATES)
            best = np.argsort(-scores)[:depth]
            ranked = enumerate(zip(best.tolist(), scores[best].tolist(), strict=True), start=1)
            with path.open("a", encoding="utf-8") as file:
                file.writelines(
                    f"{topic} Q0 {ids[candidate]} {rank} {score:.6f} {path.stem}\n"
                    for rank, (candidate, score) in ranked
                )
    return paths


def write_qrels(path: Path, topics: int, judged: int, step: int = 1, seed: int = 0) -> Path:
    """Grades from 0 to 3 for every `step`th of each topic's `judged` likeliest documents."""
    shared, own = np.random.default_rng(99), np.random.default_rng(seed)
    with path.open("w", encoding="utf-8") as file:
        for topic in range(1, topics + 1):
            merit = 3.5 - 0.65 * np.log(np.arange(1, judged + 1)) + shared.normal(0, 1, judged)
            grades = np.clip(merit + own.normal(0, 0.4, judged), 0, 3).astype(int).tolist()
            file.writelines(
                f"{topic} 0 {doc_id(topic, n)} {grades[n]}\n" for n in range(0, judged, step)
            )
    return path


def write_topics(path: Path, topics: int) -> Path:
    lines = (f"{topic}\tthe copper market, case {topic}\n" for topic in range(1, topics + 1))
    path.write_text("".join(lines), encoding="utf-8")
    return path


def write_passages(path: Path, topics: int, each: int = _CANDIDATES, prefix: str = "") -> Path:
    """A TSV like MS MARCO's, of about 350 bytes a line."""
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(_WORDS.split(), 48)) for _ in range(1000)]
    with path.open("w", encoding="utf-8") as file:
        for topic in range(1, topics + 1):
            ids = (prefix + doc_id(topic, n) for n in range(each))
            file.writelines(f"{id}\t{texts[n % 1000]} {id}\n" for n, id in enumerate(ids))
    return path
