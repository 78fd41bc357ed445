"""How one model's labels compare with people's grades, and pooling pairs to find out more."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from workbench.agreement.confusion import Confusion
from workbench.campaign.contents import people, runs
from workbench.campaign.labels.requests import VERDICT_DEPTH, Check
from workbench.campaign.pool import forecasts, pool_steps
from workbench.campaign.qrels import resolve
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError, WorkbenchError
from workbench.forecasting.reports import VerdictRequest
from workbench.labelling.favouritism import RunBias, run_biases
from workbench.pooling.selection import Pick
from workbench.records import Pair
from workbench.seeded import draw

_CHECK_TIER = -1  # ahead of the rest of the pool


class Label(NamedTuple):
    grade: int
    reason: str = ""


class Disagreement(NamedTuple):
    topic_id: str
    doc_id: str
    own: Label
    other: Label


class Review:
    def __init__(self, store: Store, name: str) -> None:
        self._store, self.labels = store, labels_of(store, name)
        self._grades = {
            (topic_id, doc_id): grade
            for topic_id, grades in resolve.official(store).to_dict().items()
            for doc_id, grade in grades.items()
        }

    @cached_property
    def confusion(self) -> Confusion:
        """The model's labels by row, and people's grades by column."""
        shared = self.labels.keys() & self._grades.keys()
        both = [(self.labels[pair].grade, self._grades[pair]) for pair in shared]
        return Confusion.of(both, self._store.settings.scale.values)

    def run_biases(self) -> list[RunBias]:
        stored = runs.listing(self._store)
        tops = self._store.cache.get("tops of runs", tuple(stored), lambda: self._tops(stored))
        return run_biases(
            tops, {pair: one.grade for pair, one in self.labels.items()}, self._grades
        )

    def disagreements(self, other_model: str | None = None) -> list[Disagreement]:
        """With people, or with that model. The widest come first."""
        others = (
            labels_of(self._store, other_model)
            if other_model
            else {pair: Label(grade) for pair, grade in self._grades.items()}
        )
        found = [
            Disagreement(*pair, own, others[pair])
            for pair, own in self.labels.items()
            if own.grade != others.get(pair, own).grade
        ]
        return sorted(found, key=lambda one: (-abs(one.own.grade - one.other.grade), one[:2]))

    def _tops(self, stored: list[runs.StoredRun]) -> dict[str, set[Pair]]:
        return {
            run.name: {
                (topic_id, doc_id)
                for topic_id, results in run.top(VERDICT_DEPTH).to_dict().items()
                for doc_id in results
            }
            for run in runs.load(self._store, stored)
        }


def models(store: Store) -> list[str]:
    return [person.name for person in people.everyone(store) if person.is_model]


def labels_of(store: Store, name: str) -> dict[Pair, Label]:
    if name not in models(store):
        raise NotFoundError("there is no model {name!r}; check its name", name=name)
    rows = store.execute(
        "SELECT topic_id, doc_id, grade, note FROM standing_judgments WHERE assessor = ? "
        "AND grade NOT NULL AND topic_id NOT IN (SELECT id FROM topics WHERE dropped) "
        "ORDER BY round",
        (name,),
    )
    return {(topic_id, doc_id): Label(grade, note) for topic_id, doc_id, grade, note in rows}


def pool_check(store: Store, name: str, check: Check) -> pool_steps.Extension:
    """Asking again before they are judged chooses the same pairs, and so changes nothing."""
    labels, count = labels_of(store, name), check.count
    chosen = (
        _at_random(store, labels, count) if check.by == "random" else _most_needed(store, count)
    )
    if not chosen:
        raise WorkbenchError("there is nothing left for people to check; label more pairs first")
    by_topic = defaultdict(list)
    for topic_id, doc_id in sorted(chosen):
        by_topic[topic_id].append(doc_id)
    reason = "to check a model's labels"
    picks = [Pick(id, doc_ids, reason, _CHECK_TIER) for id, doc_ids in by_topic.items()]
    step = pool_steps.Step("check", {"model": name, "by": check.by}, picks)
    return pool_steps.extend(store, step)


def _at_random(store: Store, labels: dict[Pair, Label], count: int) -> list[Pair]:
    sql = (
        "SELECT topic_id, doc_id FROM live_pairs "
        "WHERE grade IS NULL AND NOT waiting AND NOT unjudgeable"
    )
    unjudged = labels.keys() & set(map(tuple, store.execute(sql)))
    seed = store.settings.seed
    return sorted(unjudged, key=lambda pair: draw(seed, "check", *pair))[:count]


def _most_needed(store: Store, count: int) -> list[Pair]:
    """To settle the order of all the runs, by the measure that a verdict uses by default."""
    ranked = runs.load(store, forecasts.active_runs(store))
    outlook = forecasts.outlook(store, ranked, VerdictRequest().parsed_measure)
    return outlook.forecast.to_judge(count, waiting=outlook.without_text)
