"""Which of each team's runs take part in the pool."""

from collections import Counter
from collections.abc import Sequence
from typing import Protocol, TypeVar


class Submission(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def team(self) -> str: ...
    @property
    def priority(self) -> int | None: ...


S = TypeVar("S", bound=Submission)


def first_choices(submissions: Sequence[S], per_team: int | None) -> list[S]:
    """At most so many runs of each team: by priority, and then those with none by name."""
    taken: Counter[str] = Counter()
    chosen = []
    for one in sorted(submissions, key=lambda one: (one.priority is None, one.priority, one.name)):
        taken[one.team] += 1
        if per_team is None or taken[one.team] <= per_team:
            chosen.append(one)
    return chosen
