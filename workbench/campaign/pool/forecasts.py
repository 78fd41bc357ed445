"""Forecasts from a campaign's grades and model labels."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from workbench.agreement.qrels_choice import OFFICIAL, QrelsChoice
from workbench.agreement.rules import RULES
from workbench.arrays import Mask
from workbench.campaign.contents import documents, runs
from workbench.campaign.contents.run_index import RunIndex
from workbench.campaign.pool import planning
from workbench.campaign.qrels import releases, resolve
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError, WorkbenchError
from workbench.forecasting.reports import AnnotatedForecast, basis_notes
from workbench.messages import Message, counted
from workbench.rankings import ByTopic, Qrels, Run
from workbench.records import Pair
from workbench.scoring.measures import Measure
from workbench.scoring.method import Method

if TYPE_CHECKING:
    from workbench.forecasting.parts import LazyRun

AS_USUAL = Method()


def active_runs(store: Store, names: Sequence[str] = ()) -> list[runs.StoredRun]:
    """The runs of these names, or all."""
    stored = [runs.named(store, name) for name in names] or planning.runs_to_pool(store)
    for run in stored:
        if run.withdrawn:
            raise NotFoundError("the run {name!r} is withdrawn; restore it first", name=run.name)
    return stored


def lazily(store: Store, stored: Iterable[runs.StoredRun]) -> list["LazyRun"]:
    from workbench.forecasting.parts import LazyRun

    lazy = []
    for run in stored:
        index = RunIndex.of(store, run)
        part = partial(index.topics_at, store, run)
        lazy.append(LazyRun(run.name, index.topics, index.topic_rows, part))
    return lazy


def outlook(
    store: Store,
    ranked: Iterable["Run | LazyRun"],
    measure: Measure,
    choice: QrelsChoice = OFFICIAL,
    method: Method = AS_USUAL,
    reference: Iterable["Run | LazyRun"] = (),
    ungraded: Collection[Pair] = (),
) -> AnnotatedForecast:
    """Model labels are always evidence and never grades, whatever the choice says of them.

    The forecast is made as if the pairs in `ungraded` had no grade yet.
    """
    from workbench.forecasting.forecast import Forecast  # slow to import
    from workbench.forecasting.parts import LazyRun, topics_of
    from workbench.forecasting.target import among

    lazy = list(map(LazyRun.of, ranked))
    scale = resolve.scale_of(store, choice)
    qrels = resolve.resolved(store, replace(choice, with_models=False))
    labels = None if choice.release else resolve.model_labels(store)
    # A release, or one assessor's grades, is about the topics that it has.
    is_partial = choice.release or choice.rule not in RULES
    topics = qrels.topics if is_partial else _topics(store, topics_of(lazy), qrels)
    forecast = Forecast(
        qrels.where(~among(qrels, ungraded)) if ungraded else qrels,
        lazy,
        measure,
        labels=labels or None,
        topics=topics,
        grades=scale.values,
        method=replace(method, relevant_from=method.relevant_from or scale.relevant_from),
        reference=reference,
        unjudgeable=() if choice.release else _unjudgeable(store),
        lacks_text=partial(_lacks_text, store),
    )
    notes = basis_notes(forecast, has_labels=bool(labels))
    if count := forecast.pairs - forecast.judged - forecast.unjudged:
        pairs = counted(count, "pair")
        notes.append(Message("Assessors could not judge {pairs}, left unjudged here.", pairs=pairs))
    return AnnotatedForecast(forecast, notes)


def has_peoples_grades(store: Store, choice: QrelsChoice) -> bool:
    """A release that was frozen with model labels cannot be parted from them."""
    if choice.release:
        return not releases.named(store, choice.release).with_models
    return not resolve.is_a_models(store, choice)


def _topics(store: Store, of_runs: set[str], qrels: Qrels) -> list[str]:
    """The graded topics and the others that the campaign has, or while it has none, the runs'."""
    chosen = of_runs
    if store.value("SELECT 1 FROM topics"):
        in_play = store.execute("SELECT id FROM topics WHERE NOT dropped")
        chosen = {*qrels.topics, *(id for (id,) in in_play if id in of_runs)}
    if len(chosen) < 2:
        raise WorkbenchError(
            "a verdict needs two topics or more that the runs and the campaign share; add topics"
        )
    return sorted(chosen)


def _unjudgeable(store: Store) -> set[Pair]:
    """The pairs marked "cannot judge", and the identical documents that wait on them."""
    rows = store.execute(
        "SELECT topic_id, doc_id FROM live_pairs WHERE unjudgeable UNION ALL "
        "SELECT copy.topic_id, copy.doc_id FROM live_pairs AS copy JOIN pairs AS original "
        "ON original.topic_id = copy.topic_id AND original.doc_id = copy.copy_of "
        "WHERE original.unjudgeable"
    )
    return {(topic_id, doc_id) for topic_id, doc_id in rows}


def _lacks_text(store: Store, pairs: ByTopic) -> Mask:
    """As at the desk, a campaign with no text of a kind is judged by its ids."""
    lacking = np.zeros(len(pairs), np.bool_)
    if store.value("SELECT 1 FROM topics WHERE title NOT NULL"):
        sql = (
            "SELECT key FROM json_each(?) "
            "WHERE (SELECT title FROM topics WHERE topics.id = value) IS NULL"
        )
        lacking = np.isin(pairs.topic_index(), store.column(sql, (json.dumps(pairs.topics),)))
    if documents.count(store):
        doc_ids = pairs.documents.tolist()
        if blank := set(doc_ids) - documents.having_text(store, doc_ids):
            lacking |= [doc_id in blank for doc_id in doc_ids]
    return lacking
