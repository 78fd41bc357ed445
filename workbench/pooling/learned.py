"""The `learned` strategy: likely relevant documents, first those that put the runs in order.

docs/pooling.md explains it.
"""

from collections.abc import Mapping
from functools import cached_property, reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Values
from workbench.messages import Message
from workbench.pooling.expected_ap import expected_ap
from workbench.pooling.strategy import Pooled, Strategy, TopicState

if TYPE_CHECKING:
    from workbench.pooling.chances import Chances

SHORTLIST = 60
CLOSENESS = 3.0  # how near two runs are to count as close, in standard deviations of their gap
LEAST_USE = 0.1  # of a relevant document, even one that would mislead for now

_NEGLIGIBLE = 1e-12


class TopicProjection(NamedTuple):
    """A topic's AP now and with everything judged, and how its shortlist would change each."""

    shortlist: NDArray[np.intp]
    chances: Values
    ap_now: Values
    change_now: Values
    ap_final: Values
    change_final: Values

    @classmethod
    def of(cls, state: TopicState, chances: Values, count: int) -> "TopicProjection":
        topic = state.candidates
        promise = chances * topic.best_rank**-0.25  # AP hardly notices a document far down
        shortlist = state.best(promise, max(SHORTLIST, 2 * count))
        # A pair that is waiting for its grade already counts, by its chance.
        now = expected_ap(topic, chances * state.pooled, shortlist)
        return cls(shortlist, chances[shortlist], *now, *expected_ap(topic, chances, shortlist))

    def covariance(self) -> Values:
        """Of the runs' final AP, as far as it hangs on the shortlist."""
        spread = self.change_final * np.sqrt(self.chances * (1 - self.chances))[:, None]
        return np.asarray(spread.T @ spread)


class Learned(Strategy):
    name = "learned"
    description = Message(
        "Learns which runs to trust, and favours documents that separate close runs."
    )
    adaptive = True
    batch = 5

    @cached_property
    def chances(self) -> "Chances":
        from workbench.pooling.chances import Chances  # scipy is slow to import

        return Chances(self.candidates, self.relevant_from)

    def pick(self, wanted: Mapping[str, int], pooled: Pooled) -> dict[str, list[int]]:
        states = {
            topic: self.state(topic, pooled)
            for topic in self.candidates.topics
            if topic in wanted or pooled.get(topic)
        }
        outlooks = {
            topic: TopicProjection.of(states[topic], chances, wanted.get(topic, 0))
            for topic, chances in self.chances.given(states).items()
        }
        return _steer(outlooks, wanted)


def _steer(
    outlooks: Mapping[str, TopicProjection], wanted: Mapping[str, int]
) -> dict[str, list[int]]:
    """Pick so that the gaps between close runs move toward what judging everything would show."""
    now = np.sum([outlook.ap_now for outlook in outlooks.values()], axis=0)
    final = np.sum([outlook.ap_final for outlook in outlooks.values()], axis=0)
    # A small pool inflates every run's AP alike. That changes no rank, so it is scaled away.
    scale, bias = 1.0, np.zeros(len(now))
    if now.std() > _NEGLIGIBLE:
        scale = final.std() / now.std()
        bias = final - scale * now

    close = _close_pairs(final, reduce(np.add, map(TopicProjection.covariance, outlooks.values())))
    lists = {topic: outlook for topic, outlook in outlooks.items() if len(outlook.shortlist)}
    # For each document: how it would move the close gaps, and how much of them hangs on it.
    pulls = {topic: scale * outlook.change_now @ close for topic, outlook in lists.items()}
    stakes = {topic: (pulls[topic] * lists[topic].change_final).sum(axis=1) for topic in lists}
    usual_stake = sum(np.abs(stake).mean() / len(stakes) for stake in stakes.values()) + _NEGLIGIBLE

    picks: dict[str, list[int]] = {}
    for topic in filter(lists.__contains__, wanted):
        outlook = lists[topic]
        doubt = stakes[topic] * (1 - outlook.chances)
        rows: list[int] = []
        for _ in range(min(wanted[topic], len(outlook.shortlist))):
            repair = pulls[topic] @ bias
            worth = outlook.chances * np.maximum(1 + (doubt + repair) / usual_stake, LEAST_USE)
            worth[rows] = -np.inf
            rows.append(row := int(worth.argmax()))
            bias -= scale * outlook.chances[row] * outlook.change_now[row]
        picks[topic] = outlook.shortlist[rows].tolist()
    return picks


def _close_pairs(scores: Values, covariance: Values) -> Values:
    """The matrix M for which x·M·y sums (xi − xj)(yi − yj) over pairs of runs, by closeness."""
    own = np.diag(covariance)
    variance = own[:, None] + own - 2 * covariance
    # Without a floor, two runs that are nearly the same would take all the weight.
    variance += 0.05 * variance.mean() + _NEGLIGIBLE
    gaps = scores[:, None] - scores
    closeness = np.exp(-(gaps**2) / (2 * CLOSENESS**2 * variance)) / variance
    np.fill_diagonal(closeness, 0)
    return np.asarray(np.diag(closeness.sum(axis=1)) - closeness)
