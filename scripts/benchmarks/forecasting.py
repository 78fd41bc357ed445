"""The figures of docs/forecasts.md: official grades are handed over only as they are asked for."""

import random
import time
import tracemalloc
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations
from pathlib import Path
from statistics import fmean, median

import numpy as np
from scipy.stats import kendalltau, ttest_rel

import workbench
from workbench import Forecast, Qrels, ReadOptions, Run
from workbench.arrays import Values
from workbench.records import Pair
from workbench.usecases.file_source import FileSource

from .measuring import report

MEASURE, DEPTH = "nDCG@10", 10
# Each campaign's folder, and the file of GPT-4's labels for it.
CAMPAIGNS = {
    "campaigns/dl19-passage": "dl19-gpt-4.txt.gz",
    "campaigns-top10/dl20-passage": "dl20-gpt-4.txt.gz",
    "campaigns/robust03": None,
    "campaigns/clef-ehealth2016": None,
}
CONTESTS, CLOSE, BATCH = 40, 0.1, 20
SIZES = [(2, 50), (2, 700), (2, 7000), (2, 14000), (100, 50)]  # runs and topics

Labeller = Callable[["Campaign"], Qrels | None]


@dataclass(frozen=True)
class Campaign:
    name: str
    official: dict[str, dict[str, int]]
    scale: list[int]
    runs: list[Run]
    teams: dict[str, list[str]]
    model_labels: Qrels | None

    @classmethod
    def read(cls, data: Path, folder: str) -> "Campaign":
        """With the runs whose top ten the official qrels nearly cover."""
        path, labels = data / folder, CAMPAIGNS[folder]
        teams_file = path / "teams.tsv" if (path / "teams.tsv").exists() else None
        source = FileSource(
            [path / "runs"], path / "qrels.txt", teams_file, ReadOptions(order="score")
        )
        replayer, teams = source.replayer(1)
        qrels = workbench.read_qrels(path / "qrels.txt")
        runs = []
        for run in replayer.runs:
            top = run.where(np.isin(np.array(run.topics), qrels.topics)[run.topic_index()]).top(
                DEPTH
            )
            if np.mean(qrels.find(top) >= 0) >= 0.95:
                runs.append(run)
        model_labels = labels and workbench.read_qrels(data / "labels" / "models" / labels)
        scale = np.unique(qrels.grades).tolist()
        return cls(
            path.name,
            qrels.to_dict(),
            scale,
            runs,
            teams if teams_file else {},
            model_labels or None,
        )

    def pool(self, runs: Sequence[Run] = ()) -> list[Pair]:
        pooled = workbench.pool(runs or self.runs, DEPTH)
        return sorted((topic, doc) for topic in self.official for doc in pooled.get(topic, ()))

    def grade(self, pair: Pair) -> int:
        return self.official[pair[0]].get(pair[1], 0)

    def qrels(self, pairs: Iterable[Pair], grade: Callable[[Pair], int] | None = None) -> Qrels:
        nested: dict[str, dict[str, int]] = {}
        for pair in pairs:
            nested.setdefault(pair[0], {})[pair[1]] = (grade or self.grade)(pair)
        return Qrels.from_dict(nested)

    def forecast(self, judged: Iterable[Pair], labels: Qrels | None = None) -> Forecast:
        qrels = self.qrels(judged)
        return workbench.forecast(qrels, self.runs, MEASURE, labels, self.official, self.scale)

    def truth(self, also_judged: Iterable[Pair] = ()) -> dict[str, Values]:
        """Each run's scores by topic after full judging."""
        scores = workbench.evaluate(self.qrels([*self.pool(), *also_judged]), self.runs, MEASURE)
        return {
            run.name: np.array([row[MEASURE] for row in scores.per_topic(run.name).values()])
            for run in self.runs
        }


def random_labels(campaign: Campaign) -> Qrels:
    lots = random.Random(1)
    return campaign.qrels(campaign.pool(), lambda _: lots.choice(campaign.scale))


def partial_labels(campaign: Campaign) -> Qrels:
    """Right, except that the first run's results are each a grade too high."""
    favoured, top = set(campaign.pool(campaign.runs[:1])), campaign.scale[-1]
    return campaign.qrels(campaign.pool(), lambda p: min(campaign.grade(p) + (p in favoured), top))


LABELLERS: dict[str, Labeller] = {
    "none": lambda _: None,
    "GPT-4": lambda campaign: campaign.model_labels,
    "random": random_labels,
    "partial": partial_labels,
}


def main(data: Path) -> None:
    campaigns = [Campaign.read(data, folder) for folder in CAMPAIGNS]
    names = [campaign.name for campaign in campaigns]
    for title, measure in [
        ("Verdicts: cost, wrong (reversed) of all", verdicts),
        (
            "Leaderboard: tau at 10% and 20%; intervals that hold at 20%, and their width",
            leaderboard,
        ),
    ]:
        print(title, flush=True)
        rows = [
            [
                name,
                *(
                    "" if name == "GPT-4" and not c.model_labels else measure(c, labeller)
                    for c in campaigns
                ),
            ]
            for name, labeller in LABELLERS.items()
        ]
        report(["labels", *names], rows)
    print("A team left out of the pool: its runs' intervals that hold, and their width")
    rows = [
        [at_hand, *(holes(c, at_hand == "all") if c.teams else "" for c in campaigns)]
        for at_hand in ("all", "two")
    ]
    report(["runs at hand", *names], rows)
    print("CPU time and traced memory, with a fifth of the pool judged")
    report(
        ["runs", "topics", "verdict", "and 100 picks", "memory"], [speed(*size) for size in SIZES]
    )


def verdicts(campaign: Campaign, labeller: Labeller) -> str:
    means = {name: scores.mean() for name, scores in campaign.truth().items()}
    close = [
        two
        for two in permutations(campaign.runs, 2)
        if abs(means[two[0].name] - means[two[1].name]) < CLOSE
    ]
    contests = random.Random(0).sample(close, min(CONTESTS, len(close)))
    spent = pool = wrong = backward = 0
    for first, second in contests:
        contest = replace(campaign, runs=[first, second])
        judged: list[Pair] = []
        labels = labeller(contest)
        while True:
            forecast = contest.forecast(judged, labels)
            if (verdict := forecast.verdict(first.name, second.name)) != "undecided":
                break
            judged += forecast.to_judge(BATCH)
        truth = contest.truth()
        test = ttest_rel(truth[first.name], truth[second.name])
        is_backward = verdict == ("worse" if test.statistic > 0 else "better")
        missed = test.pvalue < 0.02 if verdict == "no clear difference" else not test.pvalue < 0.10
        spent, pool = spent + len(judged), pool + len(contest.pool())
        wrong, backward = wrong + bool(missed or is_backward), backward + is_backward
    return f"{spent / pool:.3f}, {wrong} ({backward}) of {len(contests)}"


def leaderboard(campaign: Campaign, labeller: Labeller) -> str:
    labels, pool = labeller(campaign), len(campaign.pool())
    truth = {name: scores.mean() for name, scores in campaign.truth().items()}
    judged: list[Pair] = []
    forecast, taus = campaign.forecast(judged, labels), {}
    for percent in range(2, 21, 2):
        judged += forecast.to_judge(pool * percent // 100 - len(judged))
        forecast = campaign.forecast(judged, labels)
        taus[percent] = kendalltau([forecast.score(run).value for run in truth], [*truth.values()])[
            0
        ]
    gaps = [(*forecast.gap(a, b)[1:], truth[a] - truth[b]) for a, b in combinations(truth, 2)]
    return f"{taus[10]:.2f}, {taus[20]:.2f}; {_held(gaps)}"


def holes(campaign: Campaign, with_all_runs: bool) -> str:
    """The qrels are the other teams' top ten. With two runs, the second is one of theirs."""
    lots, scores = random.Random(0), []
    for members in campaign.teams.values():
        own = [run for run in campaign.runs if run.name in members]
        others = [run for run in campaign.runs if run.name not in members]
        judged = campaign.pool(others)
        for run in own:
            at_hand = (
                campaign if with_all_runs else replace(campaign, runs=[run, lots.choice(others)])
            )
            _, low, high = at_hand.forecast(judged).score(run.name)
            scores.append((low, high, at_hand.truth(judged)[run.name].mean()))
    return f"{_held(scores)} ({len(scores)} runs)"


def _held(intervals: Sequence[tuple[float, float, float]]) -> str:
    held = fmean(low - 1e-12 <= truth <= high + 1e-12 for low, high, truth in intervals)
    return f"{held:.0%}, {fmean(high - low for low, high, _ in intervals):.3f}"


def speed(run_count: int, topic_count: int) -> list[str]:
    runs = list(_invented_runs(run_count, topic_count))
    lots = random.Random(0)
    qrels = Qrels.from_dict(
        {
            topic: {document: lots.randrange(4) for document in documents[::5]}
            for topic, documents in workbench.pool(runs, DEPTH).items()
        }
    )

    def seconds() -> tuple[float, float]:
        start = time.process_time()
        forecast = workbench.forecast(qrels, runs, MEASURE)
        forecast.verdict("0", "1")
        settled = time.process_time()
        forecast.to_judge(100)
        return settled - start, time.process_time() - start

    verdict, picks = map(median, zip(*(seconds() for _ in range(3)), strict=True))
    tracemalloc.start()
    seconds()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    times = [f"{verdict:.2f} s", f"{picks:.2f} s"]
    return [str(run_count), f"{topic_count:,}", *times, f"{peak / 2**20:.0f} MB"]


def _invented_runs(run_count: int, topic_count: int) -> Iterator[Run]:
    noise, merit = np.random.default_rng(0), -np.log(np.arange(1, 501))
    for run in range(run_count):
        results = {}
        for topic in range(topic_count):
            best = np.argsort(noise.normal(0, 1.5, len(merit)) - merit)[:100].tolist()
            results[str(topic)] = {f"{topic}-{doc}": -rank for rank, doc in enumerate(best)}
        yield Run.from_dict(results, str(run))
