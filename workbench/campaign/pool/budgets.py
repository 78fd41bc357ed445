"""Steps in which a strategy brings each topic's pool up to a budget."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from itertools import chain

from workbench.campaign.contents import documents, run_checks, runs
from workbench.campaign.pool import planning, pool_steps, reserves, sampling
from workbench.campaign.state.store import Store
from workbench.messages import Message, Remedy, counted
from workbench.pooling.recipe import Recipe
from workbench.pooling.registry import strategy_named
from workbench.pooling.sample import SAMPLE
from workbench.pooling.strategy import Strategy


class Known:
    """What a strategy may see: the pairs that are pooled or judged, and their official grades."""

    def __init__(self) -> None:
        self.grades: defaultdict[str, dict[str, int | None]] = defaultdict(dict)
        self.pool_sizes: defaultdict[str, int] = defaultdict(int)
        self.steps_begun: defaultdict[str, set[int]] = defaultdict(set)  # with a graded pick
        self._revisions: dict[str, int] = {}

    def update(self, store: Store) -> bool:
        """Read the topics that have changed, and say whether any has."""
        revisions = dict(map(tuple, store.rows("SELECT id, revision FROM topics")))
        changed = {topic_id for topic_id, _ in revisions.items() - self._revisions.items()}
        for topic_id in changed:
            rows = store.rows(
                "SELECT doc_id, grade, pooled, (SELECT step_id FROM picks WHERE id = pick_id) "
                "FROM live_pairs WHERE topic_id = ? AND (pooled OR grade NOT NULL OR unjudgeable)",
                (topic_id,),
            )
            self.grades[topic_id] = {doc_id: grade for doc_id, grade, _, _ in rows}
            self.pool_sizes[topic_id] = sum(row["pooled"] for row in rows)
            self.steps_begun[topic_id] = {step for _, grade, _, step in rows if grade is not None}
        self._revisions = revisions
        return bool(changed)


def step(store: Store, recipe: Recipe) -> pool_steps.Step:
    recipe.check()
    made = _step(store, recipe)
    misfits = run_checks.misfits(store)
    names = [run.name for run in made.from_runs if run.name in misfits]
    return made._replace(remarks=[*made.remarks, *(f"Run {one}: {misfits[one]}." for one in names)])


def _step(store: Store, recipe: Recipe) -> pool_steps.Step:
    """A fixed strategy picks everything now. An adaptive one keeps most of it in reserve."""
    if recipe.strategy == SAMPLE:
        return sampling.step(store, recipe)
    if not recipe.budget:
        return pool_steps.depth_step(store, recipe.depth, per_team=recipe.per_team)
    stored = planning.runs_to_pool(store, recipe.per_team)
    strategy = set_up(store, recipe, stored)
    known = Known()
    known.update(store)
    chosen = choose(strategy, recipe.budget, known, strategy.candidates.topics)
    picks = [pick for reserve in chosen for pick in _first_picks(store, strategy, reserve)]
    settings = {name: value for name, value in recipe._asdict().items() if name != "strategy"}
    kept = chosen if strategy.adaptive else []
    remarks = recipe.remarks(strategy.candidates) + _remarks(store, strategy, recipe.budget, known)
    return pool_steps.Step(
        recipe.strategy, settings, picks, reserves=kept, remarks=remarks, from_runs=stored
    )


def set_up(store: Store, recipe: Recipe, stored: Sequence[runs.StoredRun]) -> Strategy:
    kind = strategy_named(recipe.strategy)
    candidates = planning.candidates(store, stored, recipe.reach)
    return kind(candidates, relevant_from=store.settings.scale.relevant_from, depth=recipe.depth)


def choose(
    strategy: Strategy,
    budget: int,
    known: Known,
    topic_ids: Iterable[str],
    hidden: Container[str] = (),
) -> list[pool_steps.Reserve]:
    """All that is left of the budget in each of these topics, by the grades so far."""
    wanted = {topic_id: budget - known.pool_sizes[topic_id] for topic_id in topic_ids}
    seen = {topic_id: one for topic_id, one in known.grades.items() if topic_id not in hidden}
    reasons = {"depth": pool_steps.depth_reason(strategy.depth)}
    reasons[strategy.name] = f"chosen by {strategy.name}"
    return [
        pool_steps.Reserve(
            topic_id,
            min(budget, known.pool_sizes[topic_id] + len(picks)),
            [(pick.document, reasons[pick.reason]) for pick in picks],
        )
        for topic_id, picks in strategy.choose(wanted, seen).items()
    ]


def _first_picks(
    store: Store, strategy: Strategy, reserve: pool_steps.Reserve
) -> list[pool_steps.Pick]:
    choices = reserve.choices
    if strategy.adaptive:
        shallow = sum(reason == pool_steps.depth_reason(strategy.depth) for _, reason in choices)
        is_idle = not store.value(
            "SELECT 1 FROM pairs WHERE topic_id = ? AND missing", (reserve.topic_id,)
        )
        choices = choices[: shallow or reserves.FEWEST_AHEAD * is_idle]
    return reserves.as_picks(reserve.topic_id, choices, first_tier=0)


def _remarks(store: Store, strategy: Strategy, budget: int, known: Known) -> list[str]:
    topics = strategy.candidates.topics
    said = []
    if full := sum(known.pool_sizes[topic_id] >= budget for topic_id in topics):
        said.append(
            f"The budget counts the pairs already pooled, and is spent in {counted(full, 'topic')}."
        )
    if strategy.adaptive and documents.count(store):
        doc_ids = set(chain.from_iterable(topic.documents for topic in topics.values()))
        if lacking := len(documents.unknown(store, doc_ids)):
            said.append(
                Message(
                    "No text for {lacking:,} of the {count:,} documents that it may choose; "
                    "{remedy}.",
                    lacking=lacking,
                    count=len(doc_ids),
                    remedy=Remedy("add the pooled documents"),
                )
            )
    return said
