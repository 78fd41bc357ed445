"""Choosing adaptive steps' reserves again as grades arrive, and advancing verdicts' steps."""

import json
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

from workbench.campaign.contents import runs, topics
from workbench.campaign.pool import adaptive, budgets, pool_steps, settling, unpooled
from workbench.campaign.pool.tops import Tops
from workbench.campaign.state.store import Store
from workbench.messages import Message, counted
from workbench.pooling.per_team import first_choices
from workbench.pooling.recipe import Recipe
from workbench.pooling.selection import Reserve, choose
from workbench.pooling.strategy import Strategy

_RESERVES_IN_A_BATCH = 20
# Of these topics, the ones where a pick of the step has been graded.
_BEGUN = """
    SELECT DISTINCT live_pairs.topic_id FROM live_pairs JOIN picks ON picks.id = pick_id
    WHERE live_pairs.topic_id IN (SELECT value FROM json_each(?))
    AND step_id = ? AND grade NOT NULL"""


def withdraw_or_restore(store: Store, step_id: int, withdrawn: bool) -> str:
    """`pool_steps.set_withdrawn`, with what it did in words.

    Pairs that leave the pool give budget back to the adaptive steps, whose reserves are too short
    for it until they are chosen again.
    """
    moved = pool_steps.set_withdrawn(store, step_id, withdrawn)
    if adaptive.active_steps(store):
        Refitting(store).refit()
    settling.advance(store)
    if withdrawn:
        return Message("Took {pairs} out of the pool.", pairs=counted(moved, "unjudged pair"))
    return Message("Put {pairs} back in the pool.", pairs=counted(moved, "pair"))


class Refitting:
    """It remembers what it last saw only to save work; a new one gives the same reserves."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._set_up: object = None
        self._groups: list[_Group] = []

    def refit(self, every_topic: bool = True) -> None:
        """The topics under way come first. Those not yet begun may be left for a later call."""
        store, scale = self._store, self._store.settings.scale
        steps, stored = adaptive.active_steps(store), runs.listing(store)
        set_up = (steps, stored, scale, topics.dropped_ids(store))
        if is_new := set_up != self._set_up:
            self._groups = []
            for step_id, recipe in steps.items():
                chosen = first_choices(stored, recipe.per_team)
                self._groups += _groups(Tops(store, chosen, recipe.reach), step_id, recipe)
                unpooled.note_joining(store, step_id, chosen)
            self._set_up = set_up
        revisions = store.revisions() if steps else {}
        for group in self._groups:
            group.refit(store, revisions, with_others=every_topic or is_new)


@dataclass
class _Group:
    """Topics of one step that a strategy takes together."""

    step_id: int
    budget: int
    topic_ids: Sequence[str]
    strategy: Callable[[], Strategy]
    revisions: list[int | None] | None = None  # as of the last fit
    others_are_behind: bool = False
    written: dict[str, int] = field(default_factory=dict)  # each reserve's hash

    def refit(self, store: Store, revisions: dict[str, int], with_others: bool) -> None:
        now = list(map(revisions.get, self.topic_ids))
        changed, self.revisions = now != self.revisions, now
        self.others_are_behind |= changed
        with_others &= self.others_are_behind
        if not (changed or with_others):
            return
        state = budgets.pool_state(store, self.topic_ids)
        unspent = {id for id in self.topic_ids if state.sizes.get(id, 0) < self.budget}
        begun = store.column(_BEGUN, (json.dumps(list(unspent)), self.step_id))
        under_way, not_begun = set(begun), unspent.difference(begun)
        # Replay takes all topics forward together. People go topic by topic, and a strategy
        # that saw the untouched ones would spend these topics' budget making up for them.
        if changed and under_way:
            self._keep(store, choose(self.strategy(), self.budget, state, sorted(begun), not_begun))
        if with_others and not_begun:
            self._keep(store, choose(self.strategy(), self.budget, state, sorted(not_begun)))
        self.others_are_behind &= not with_others

    def _keep(self, store: Store, chosen: list[Reserve]) -> None:
        hashes = {one.topic_id: hash((one.goal, *one.choices)) for one in chosen}
        new = [one for one in chosen if self.written.get(one.topic_id) != hashes[one.topic_id]]
        for start in range(0, len(new), _RESERVES_IN_A_BATCH):
            with store.batch():
                batch = new[start : start + _RESERVES_IN_A_BATCH]
                pool_steps.keep_reserves(store, self.step_id, batch)
        self.written |= hashes


def _groups(tops: Tops, step_id: int, recipe: Recipe) -> list[_Group]:
    store, groups = tops.blocks.store, tops.groups()
    # A topic that only a withdrawn run had has no candidates, and its reserve must be emptied.
    held = store.column("SELECT topic_id FROM reserves WHERE step_id = ?", (step_id,))
    lacking = sorted(set(held).difference(*groups))

    @lru_cache(maxsize=1)  # only one group's candidates stay in memory
    def strategy(number: int) -> Strategy:
        candidates = tops.candidates(groups[number] if number < len(groups) else [])
        return recipe.set_up(candidates, store.settings.scale.relevant_from)

    return [
        _Group(step_id, recipe.budget, topic_ids, partial(strategy, number))
        for number, topic_ids in enumerate([*groups, lacking])
    ]


def in_the_background(store: Store) -> Callable[[bool], None]:
    """What a server calls as grades arrive. Its argument says whether to refit every topic."""
    # A reserve can be chosen again, so saves need not wait while one is flushed to disk.
    store.execute("PRAGMA synchronous = NORMAL")
    refitting = Refitting(store)
    seen: dict[int, Hashable] = {}

    def refit(every_topic: bool) -> None:
        settling.advance(store, seen)
        refitting.refit(every_topic)

    return refit
