"""A campaign's runs joined to its qrels, a block of topics at a time."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.agreement.qrels_choice import QrelsChoice
from workbench.analysis.estimates import unjudged
from workbench.arrays import Mask
from workbench.campaign.contents import runs, topics
from workbench.campaign.contents.blocks import Block, Blocks
from workbench.campaign.db.packing import digest
from workbench.campaign.qrels import resolve
from workbench.campaign.results import estimates
from workbench.campaign.state.store import Store
from workbench.rankings import Qrels, Rankings, Run
from workbench.scoring.graded import Graded, SampleJoin
from workbench.scoring.join import Join
from workbench.scoring.measures import Measure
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
        self._resolver, self._whole_choice = resolve.Resolver(store, self._choice), choice
        # What tells its cached results from those that another page may want beside them.
        self.key = (choice, method.version, method.consensus, method.without is None)

    def grades(self, block: Block) -> BlockGrades:
        without = self._without(block)
        left_out = digest(without and (without.topics, without.offsets, without.documents))

        def compute() -> BlockGrades:
            qrels = self._agreed(block) if self.method.consensus else self._resolver.qrels(block)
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
            ranked, judged = self._rankings(block), set(grades.qrels.topics)
            own_ids = [
                [topic for topic in of_run if topic in judged]
                for of_run in topics_retrieving_own_id(ranked)
            ]
            # Qrels keep the index that a join builds, and every block's qrels are held.
            return BlockJoin(Join.of_rankings(ranked, replace(grades.qrels)), own_ids)

        version = self.blocks.runs_version, grades.pairs_version
        found = block.stored(("join", self.key), version, BlockJoin, compute)
        return replace(found, join=replace(found.join, runs=self.names))

    def with_grades(self, join: Join, grades: BlockGrades) -> Graded:
        return replace(with_grades(join, grades.qrels, self.method), labelled=grades.labelled)

    def graded(self, block: Block, measure: Measure | None = None) -> tuple[Graded, Qrels]:
        """For the block's judged topics, which may be none; with any sample that `measure` uses."""
        grades = self.grades(block)
        graded = self.with_grades(self.joined(block, grades).join, grades)
        if measure and measure.definition.uses_sample:
            graded = replace(graded, sample=self.sample_join(block, grades.qrels))
        return graded, grades.qrels

    def version(self, measure: Measure | None = None) -> object:
        """With a block's revision, all that `graded` depends on, if the method is a plain one."""
        sample = measure and measure.definition.uses_sample and self.sample and self.sample.version
        of_runs = self.blocks.runs_version, self.names
        return digest((of_runs, self._resolver.version, self.method.relevant_from, sample))

    @cached_property
    def sample(self) -> estimates.DrawnSample | None:
        """The latest finished one. Few measures need it, so it is looked for on demand."""
        with self.blocks.store.snapshot():
            return estimates.finished_sample(self.blocks, self._whole_choice)

    def sample_join(self, block: Block, qrels: Qrels) -> SampleJoin | None:
        if self.sample is None:
            return None
        sampled = unjudged(self.sample.drawn(block))
        by_topic = self.method.remaining(sampled).to_dict()
        # A topic that was not sampled is one stratum, judged whole.
        whole = Qrels.from_dict({id: by_topic.get(id, own) for id, own in qrels.to_dict().items()})
        assert sampled.strata is not None
        strata = np.append(sampled.strata, 0)[sampled.find(whole)]
        graded_rows = np.where(whole.grades >= 0, qrels.find(whole), -1)
        return SampleJoin(Join.of_rankings(self._rankings(block), whole), strata, graded_rows)

    def runs(self, block: Block, places: Iterable[int] | None = None) -> list[Run]:
        """All, or those at these places, as they are scored."""
        method = replace(self.method, without=self._without(block))
        return list(map(method.prepare, block.runs(places)))

    def _rankings(self, block: Block) -> Rankings:
        return Rankings.of(self.runs(block)) if self.method.changes_runs else block.rankings()

    def _without(self, block: Block) -> Qrels | None:
        without = self.method.without
        return None if without is None else without.between(block.after, block.last)

    def _agreed(self, block: Block) -> Qrels:
        teams = {run.name: run.team for run in self.blocks.stored}
        agreed = agreed_pairs(self.runs(block), teams, self.method)
        in_play = np.array([topic not in self._dropped for topic in agreed.topics], np.bool_)
        return agreed.where(in_play[agreed.topic_index()])

    def _version(self, block: Block) -> object:
        if self.method.consensus:
            teams = [run.team for run in self.blocks.stored]
            return self.blocks.runs_version, teams, self.method.depth, digest(self._dropped)
        return self._resolver.version_of(block)

    @cached_property
    def _dropped(self) -> set[str]:
        return topics.dropped_ids(self._store)
