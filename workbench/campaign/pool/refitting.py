"""Choosing adaptive steps' reserves again as grades arrive, and advancing verdicts' steps."""

from collections.abc import Callable, Hashable

from workbench.campaign.contents import runs, topics
from workbench.campaign.pool import adaptive, budgets, planning, pool_steps, settling, unpooled
from workbench.campaign.state.store import Store
from workbench.messages import Message, counted
from workbench.pooling.per_team import first_choices
from workbench.pooling.selection import PoolState, Reserve, choose
from workbench.pooling.strategy import Strategy

_RESERVES_IN_A_BATCH = 20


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
        self._revisions: dict[str, int] = {}
        self._state = PoolState({})
        self._set_up: object = None
        self._strategies: dict[int, Strategy] = {}
        self._others_are_behind = False
        self._written: dict[tuple[int, str], Reserve] = {}

    def refit(self, every_topic: bool = True) -> None:
        """The topics under way come first. Those not yet begun may be left for a later call."""
        store, scale = self._store, self._store.settings.scale
        steps, stored = adaptive.active_steps(store), runs.listing(store)
        set_up = (steps, stored, scale, topics.dropped_ids(store))
        if is_new := set_up != self._set_up:
            self._strategies = {}
            for step_id, recipe in steps.items():
                chosen = first_choices(stored, recipe.per_team)
                candidates = planning.candidates(store, chosen, recipe.reach)
                self._strategies[step_id] = recipe.set_up(candidates, scale.relevant_from)
                unpooled.note_joining(store, step_id, chosen)
            self._set_up = set_up
        revisions = store.revisions()
        changed = revisions != self._revisions or is_new
        self._revisions, self._state = revisions, budgets.pool_state(store)
        self._others_are_behind |= changed
        with_others = self._others_are_behind and (every_topic or is_new)
        for step_id, recipe in steps.items():
            under_way, not_begun = self._unspent(step_id, recipe.budget)
            # Replay takes all topics forward together. People go topic by topic, and a strategy
            # that saw the untouched ones would spend these topics' budget making up for them.
            if changed:
                self._choose(step_id, recipe.budget, under_way, hidden=not_begun)
            if with_others:
                self._choose(step_id, recipe.budget, not_begun, hidden=set())
        self._others_are_behind &= not with_others

    def _unspent(self, step_id: int, budget: int) -> tuple[set[str], set[str]]:
        """The topics with budget left: those where a pick has been graded, and the others."""
        # A topic that only a withdrawn run had has no candidates, and its reserve must be emptied.
        held = self._store.column("SELECT topic_id FROM reserves WHERE step_id = ?", (step_id,))
        every = {*self._strategies[step_id].candidates.topics, *held}
        unspent = {one for one in every if self._state.sizes.get(one, 0) < budget}
        pools = budgets.topic_pools(self._store)
        under_way = {one for one in unspent & pools.keys() if step_id in pools[one].steps_begun}
        return under_way, unspent - under_way

    def _choose(self, step_id: int, budget: int, topic_ids: set[str], hidden: set[str]) -> None:
        store, strategy = self._store, self._strategies[step_id]
        chosen = choose(strategy, budget, self._state, sorted(topic_ids), hidden)
        new = [one for one in chosen if self._written.get((step_id, one.topic_id)) != one]
        for start in range(0, len(new), _RESERVES_IN_A_BATCH):
            batch = new[start : start + _RESERVES_IN_A_BATCH]
            with store.batch():
                pool_steps.keep_reserves(store, step_id, batch)
            self._written.update({(step_id, one.topic_id): one for one in batch})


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
