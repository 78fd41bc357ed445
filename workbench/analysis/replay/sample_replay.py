"""Drawing samples where every grade is known, to see the estimates beside the truth."""

from collections.abc import Iterable

from workbench.analysis.estimates import Estimates, JudgedSample
from workbench.analysis.replay.replayer import Replayer
from workbench.messages import Message
from workbench.pooling.candidates import Candidates
from workbench.pooling.sample import Sample, draw_sample
from workbench.rankings import Qrels
from workbench.records import Pair
from workbench.tables import Table


def judge(replayer: Replayer, pairs: Iterable[Pair]) -> dict[str, dict[str, int]]:
    """The known grades of these pairs, and 0 where there is none."""
    grades: dict[str, dict[str, int]] = {}
    for topic, document in pairs:
        grades.setdefault(topic, {})[document] = replayer.grade(topic, document)
    return grades


class SampleReplayer:
    def __init__(self, replayer: Replayer) -> None:
        self.replayer = replayer
        self.candidates = Candidates.of(replayer.runs, replayer.depth)
        self.truth = self.estimates(self.draw(len(self.candidates) + 1, 0, 0))

    def estimates(self, sample: Sample) -> Estimates:
        judged = JudgedSample.of(sample, Qrels.from_dict(judge(self.replayer, sample.pairs())))
        return judged.estimates(self.replayer.runs, self.replayer.relevant_from)

    def draw(self, budget: int, depth: int, seed: int) -> Sample:
        return draw_sample([self.candidates], budget, depth, seed)

    def table(self, sample: Sample) -> Table:
        estimated, truths = self.estimates(sample).table(), self.truth.table().records()
        rows = [[*row, true["estimate"]] for row, true in zip(estimated.rows, truths, strict=True)]
        notes = [*estimated.notes, Message("The truth is every candidate judged.")]
        return Table([*estimated.columns, "truth"], rows, notes)
