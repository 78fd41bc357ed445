"""Working a block of topics at a time, so that memory follows the block and not the campaign."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import TypeVar

from workbench.campaign.contents import runs
from workbench.campaign.contents.run_index import RunIndex, rankings_between
from workbench.campaign.contents.runs import StoredRun
from workbench.campaign.db.batches import in_batches
from workbench.campaign.state.store import Store
from workbench.rankings import Rankings, Run
from workbench.tracking import tracked

T = TypeVar("T")

RESULTS_IN_A_BLOCK = 200_000
TOPICS_IN_A_BLOCK = 500
# Topics may have many judgments and few results, so even a small campaign is divided.
FEWEST_BLOCKS = 8
_AFTER_EVERY_ID = "\U0010ffff"


class Blocks:
    """Ranges of topic ids that cover every id. They stay as they are until runs or topics come."""

    def __init__(self, store: Store, stored: Sequence[StoredRun] | None = None) -> None:
        """The blocks are of these runs, or else of all that stand."""
        self.store = store
        self.stored = tuple(runs.listing(store) if stored is None else stored)
        # For the version of any result that reads the runs, but neither their names nor teams.
        self.runs_version = tuple(run.version for run in self.stored)
        self._indexes: dict[int, RunIndex] = {}
        key = ("blocks", [run.id for run in self.stored])
        limits = RESULTS_IN_A_BLOCK, TOPICS_IN_A_BLOCK, FEWEST_BLOCKS
        version = self.runs_version, store.value("SELECT count(*) FROM topics"), limits
        self._lasts = store.cache.stored(key, version, list[str], self._cut)

    def all(self) -> list["Block"]:
        """In the order of topics. Each knows its revision as of when that is first asked for."""
        bounds = enumerate(pairwise(["", *self._lasts]))
        return [Block(self, number, after, last) for number, (after, last) in bounds]

    def read(self, place: int, after: str, last: str) -> Run:
        index = self.index(place)
        return index.topics_at(self.store, self.stored[place], *index.between(after, last))

    def index(self, place: int) -> RunIndex:
        if place not in self._indexes:
            self._indexes[place] = RunIndex.of(self.store, self.stored[place])
        return self._indexes[place]

    def _cut(self) -> list[str]:
        sizes = Counter(dict.fromkeys(self.store.column("SELECT id FROM topics"), 0))
        for run in self.stored:
            sizes.update(runs.topic_sizes(self.store, run))
        most_topics = max(1, min(TOPICS_IN_A_BLOCK, len(sizes) // FEWEST_BLOCKS))
        least = -(-RESULTS_IN_A_BLOCK // most_topics)
        cut = in_batches(sorted(sizes), RESULTS_IN_A_BLOCK, lambda id: max(least, sizes[id]))
        *lasts, last = [topics[-1] for topics in cut] or [""]
        return [*lasts, max(last, _AFTER_EVERY_ID)]


@dataclass(frozen=True, eq=False)
class Block:
    """The topics with `after < id <= last`, which SQL and Python agree on."""

    among: Blocks
    number: int
    after: str
    last: str

    @property
    def store(self) -> Store:
        return self.among.store

    @property
    def topics(self) -> list[str]:
        """The campaign's topics in play, in order. The runs may have others too."""
        sql = "SELECT id FROM topics WHERE id > ? AND id <= ? AND NOT dropped ORDER BY id"
        return self.store.column(sql, (self.after, self.last))

    @cached_property
    def revision(self) -> bytes:
        return self.store.revision(self.after, self.last)

    def runs(self, places: Iterable[int] | None = None) -> list[Run]:
        """Every run, or those at these places, cut to the block. Some may have no topics."""
        places = range(len(self.among.stored)) if places is None else places
        return [self.among.read(place, self.after, self.last) for place in places]

    def rankings(self) -> Rankings:
        """The same runs as one. This is quicker, and reads no scores."""
        indexed = [(run, self.among.index(place)) for place, run in enumerate(self.among.stored)]
        return rankings_between(self.store, indexed, self.after, self.last)

    def stored(self, key: object, version: object, kind: type[T], compute: Callable[[], T]) -> T:
        """As `Cache.stored`, for this block. It adds neither revision nor runs to `version`."""
        return self.store.cache.stored(
            (key, self.number), (version, self.after, self.last), kind, compute
        )


def by_block(
    blocks: Blocks, key: object, version: object, kind: type[T], compute: Callable[[Block], T]
) -> Iterator[T]:
    """Each block's result, computed only if its topics' revisions or `version` have changed.

    All are of one commit, so nothing can be written through the store until the last is taken.
    """
    with blocks.store.snapshot():
        for block in tracked(blocks.all()):
            yield block.stored(key, (version, block.revision), kind, partial(compute, block))
