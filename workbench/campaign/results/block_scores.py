"""A campaign's runs joined to its qrels, a block of topics at a time."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.agreement.qrels_choice import QrelsChoice
from workbench.arrays import Mask
from workbench.campaign.contents import runs, topics
from workbench.campaign.contents.blocks import Block, Blocks
from workbench.campaign.db.packing import digest
from workbench.campaign.qrels import releases, resolve
from workbench.campaign.state.store import Store
from workbench.rankings import Qrels, Run
from workbench.scoring.graded import Graded
from workbench.scoring.join import Join
from workbench.scoring.method import Method, agreed_pairs, with_grades
from workbench.scoring.own_ids import topics_retrieving_own_id


@dataclass(frozen=True)
class BlockGrades:
    """All that a block's scores depend on, besides the runs. It no longer needs the campaign."""

    qrels: Qrels
    labelled: Mask | None
    pairs_version: bytes  # the join outlasts a change of grades
    version: bytes


@dataclass(frozen=True)
class BlockJoin:
    join: Join
    own_ids: list[list[str]]  # for each run, the judged topics that it gives their own id


class Scorer:
    """Make it, and ask it for `grades`, within one snapshot. `method` must be completed."""

    def __init__(self, store: Store, choice: QrelsChoice, method: Method) -> None:
        self.blocks = Blocks(store, runs.listing(store, release=choice.runs_of))
        self.names = tuple(run.name for run in self.blocks.stored)
        self.method = method
        # The method takes out an earlier release's pairs.
        self._store, self._choice = store, replace(choice, residual=None)
        # What tells its cached results from those that another page may want beside them.
        self.key = (choice, method.version, method.consensus, method.without is None)

    def grades(self, block: Block) -> BlockGrades:
        without = self._without(block)
        left_out = digest(without and (without.topics, without.offsets, without.documents))

        def compute() -> BlockGrades:
            qrels = self._agreed(block) if self.method.consensus else self._resolved(block)
            qrels = replace(self.method, without=without).remaining(qrels)
            labelled = resolve.labelled(self._store, self._choice, qrels)
            pairs = (block.after, block.last, qrels.topics, qrels.offsets, qrels.documents)
            pairs_version = digest((pairs, left_out))
            version = digest((pairs_version, qrels.grades, labelled))
            return BlockGrades(qrels, labelled, pairs_version, version)

        version = self._version(block), left_out
        return block.stored(("grades", self.key), version, BlockGrades, compute)

    def joined(self, block: Block, grades: BlockGrades) -> BlockJoin:
        def compute() -> BlockJoin:
            loaded, judged = self.runs(block), set(grades.qrels.topics)
            own_ids = [
                [topic for topic in topics_retrieving_own_id(run) if topic in judged]
                for run in loaded
            ]
            return BlockJoin(Join.of(loaded, grades.qrels), own_ids)

        version = self.blocks.runs_version, grades.pairs_version
        found = block.stored(("join", self.key), version, BlockJoin, compute)
        return replace(found, join=replace(found.join, runs=self.names))

    def with_grades(self, join: Join, grades: BlockGrades) -> Graded:
        return replace(with_grades(join, grades.qrels, self.method), labelled=grades.labelled)

    def graded(self, block: Block) -> tuple[Graded, Qrels]:
        """For the block's judged topics, which may be none."""
        grades = self.grades(block)
        return self.with_grades(self.joined(block, grades).join, grades), grades.qrels

    def runs(self, block: Block, places: Iterable[int] | None = None) -> list[Run]:
        """All, or those at these places, as they are scored."""
        method = replace(self.method, without=self._without(block))
        return list(map(method.prepare, block.runs(places)))

    def _without(self, block: Block) -> Qrels | None:
        without = self.method.without
        return None if without is None else without.between(block.after, block.last)

    def _resolved(self, block: Block) -> Qrels:
        if self._is_local:
            return resolve.official(self._store, block.topics)
        return self._whole.between(block.after, block.last)

    def _agreed(self, block: Block) -> Qrels:
        teams = {run.name: run.team for run in self.blocks.stored}
        agreed = agreed_pairs(self.runs(block), teams, self.method)
        in_play = np.array([topic not in self._dropped for topic in agreed.topics], np.bool_)
        return agreed.where(in_play[agreed.topic_index()])

    def _version(self, block: Block) -> object:
        if self.method.consensus:
            teams = [run.team for run in self.blocks.stored]
            return self.blocks.runs_version, teams, self.method.depth, digest(self._dropped)
        return (block.revision, self._seed) if self._is_local else self._whole_version

    @property
    def _is_local(self) -> bool:
        """Whether a topic's grades follow from its own judgments alone."""
        choice = self._choice
        return choice == QrelsChoice()

    @cached_property
    def _whole(self) -> Qrels:
        return resolve.resolved(self._store, self._choice)

    @cached_property
    def _whole_version(self) -> object:
        if self._choice.release:
            release = releases.named(self._store, self._choice.release)
            return release.checksum, release.with_models
        return self._store.revision(), self._seed

    @cached_property
    def _seed(self) -> int:
        return self._store.settings.seed

    @cached_property
    def _dropped(self) -> set[str]:
        return topics.dropped_ids(self._store)
