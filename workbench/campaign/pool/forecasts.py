"""Forecasts from a campaign's grades and model labels."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from workbench.agreement.qrels_choice import OFFICIAL, QrelsChoice
from workbench.agreement.rules import RULES
from workbench.campaign.contents import documents, runs
from workbench.campaign.contents.run_index import pieces_of
from workbench.campaign.pool import planning
from workbench.campaign.qrels import releases, resolve
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError, WorkbenchError
from workbench.forecasting.reports import AnnotatedForecast, basis_notes
from workbench.messages import Message, counted
from workbench.rankings import Qrels, Run
from workbench.records import Pair
from workbench.scoring.measures import Measure
from workbench.scoring.method import Method

AS_USUAL = Method()


def active_runs(store: Store, names: Sequence[str] = ()) -> list[runs.StoredRun]:
    """The runs of these names, or all."""
    stored = [runs.named(store, name) for name in names] or planning.runs_to_pool(store)
    for run in stored:
        if run.withdrawn:
            raise NotFoundError("the run {name!r} is withdrawn; restore it first", name=run.name)
    return stored


def load(
    store: Store, stored: Iterable[runs.StoredRun], measure: Measure, method: Method = AS_USUAL
) -> Iterator[Run]:
    """These runs as far down as a forecast reads them, without holding any of them whole."""
    from workbench.forecasting.target import as_read

    for run in stored:
        yield Run.joined([as_read(piece, measure, method) for piece in pieces_of(store, run)])


def outlook(
    store: Store,
    ranked: Iterable[Run],
    measure: Measure,
    choice: QrelsChoice = OFFICIAL,
    method: Method = AS_USUAL,
    reference: Iterable[Run] = (),
    ungraded: Collection[Pair] = (),
) -> AnnotatedForecast:
    """Model labels are always evidence and never grades, whatever the choice says of them.

    The forecast is made as if the pairs in `ungraded` had no grade yet.
    """
    from workbench.forecasting.forecast import Forecast  # slow to import
    from workbench.forecasting.target import among, as_read

    ranked = [as_read(run, measure, method) for run in ranked]
    scale = resolve.scale_of(store, choice)
    qrels = resolve.resolved(store, replace(choice, with_models=False))
    labels = None if choice.release else resolve.model_labels(store)
    # A release, or one assessor's grades, is about the topics that it has.
    is_partial = choice.release or choice.rule not in RULES
    of_runs = {topic_id for run in ranked for topic_id in run.topics}
    unjudgeable = set() if choice.release else _unjudgeable(store)
    forecast = Forecast(
        qrels.where(~among(qrels, ungraded)) if ungraded else qrels,
        ranked,
        measure,
        labels=labels or None,
        topics=qrels.topics if is_partial else _topics(store, of_runs, qrels),
        grades=scale.values,
        method=replace(method, relevant_from=method.relevant_from or scale.relevant_from),
        reference=reference,
        unjudgeable=unjudgeable,
    )
    notes = basis_notes(forecast, of_runs, has_labels=bool(labels))
    if count := _count_read(unjudgeable, ranked, measure):
        pairs = counted(count, "pair")
        notes.append(Message("Assessors could not judge {pairs}, left unjudged here.", pairs=pairs))
    return AnnotatedForecast(forecast, notes, _without_text(store, forecast.unjudged_pairs()))


def has_peoples_grades(store: Store, choice: QrelsChoice) -> bool:
    """A release that was frozen with model labels cannot be parted from them."""
    if choice.release:
        return not releases.named(store, choice.release).with_models
    return not resolve.is_a_models(store, choice)


def _topics(store: Store, of_runs: set[str], qrels: Qrels) -> set[str]:
    """The graded topics and the others that the campaign has, or while it has none, the runs'."""
    known = store.rows("SELECT id, dropped FROM topics")
    in_play = {topic_id for topic_id, dropped in known if not dropped}
    chosen = {*qrels.topics, *of_runs & in_play} if known else of_runs
    if len(chosen) < 2:
        raise WorkbenchError(
            "a verdict needs two topics or more that the runs and the campaign share; add topics"
        )
    return chosen


def _unjudgeable(store: Store) -> set[Pair]:
    """The pairs marked "cannot judge", and the identical documents that wait on them."""
    rows = store.execute(
        "SELECT topic_id, doc_id FROM live_pairs WHERE unjudgeable UNION ALL "
        "SELECT copy.topic_id, copy.doc_id FROM live_pairs AS copy JOIN pairs AS original "
        "ON original.topic_id = copy.topic_id AND original.doc_id = copy.copy_of "
        "WHERE original.unjudgeable"
    )
    return {(topic_id, doc_id) for topic_id, doc_id in rows}


def _count_read(pairs: Collection[Pair], ranked: Sequence[Run], measure: Measure) -> int:
    if not pairs:
        return 0
    tops = (run.top(measure.cutoff) if measure.cutoff else run for run in ranked)
    return len({pair for top in tops for pair in top.pairs() if pair in pairs})


def _without_text(store: Store, pairs: Sequence[Pair]) -> set[Pair]:
    """As at the desk, a campaign with no text of a kind is judged by its ids."""
    titled = set(store.column("SELECT id FROM topics WHERE title NOT NULL"))
    blank: set[str] = set()
    if documents.count(store):
        sql = (
            "SELECT value FROM json_each(?) WHERE (SELECT digest FROM documents "
            "WHERE documents.id = value ORDER BY import_id DESC LIMIT 1) IS NULL"
        )
        blank = set(store.column(sql, (json.dumps([doc_id for _, doc_id in pairs]),)))
    return {pair for pair in pairs if pair[1] in blank or (titled and pair[0] not in titled)}
