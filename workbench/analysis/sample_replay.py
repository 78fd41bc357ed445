"""Drawing samples where every grade is known, to see the estimates beside the truth."""

from collections.abc import Iterable

from workbench.analysis.estimates import Estimates, JudgedSample
from workbench.analysis.replay import Replayer
from workbench.pooling.candidates import Candidates
from workbench.pooling.sample import Sample, draw_sample
from workbench.rankings import Qrels
from workbench.tables import Table


class SampleReplayer:
    def __init__(self, replayer: Replayer) -> None:
        self.replayer = replayer
        self.candidates = Candidates.of(replayer.runs, replayer.depth)
        self.truth = self.estimates(draw_sample(self.candidates, len(self.candidates) + 1, 0, 0))

    def estimates(self, sample: Sample, cutoffs: Iterable[int] = ()) -> Estimates:
        known = self.replayer.grades
        grades: dict[str, dict[str, int]] = {topic: {} for topic in known}
        for topic, document in sample.pairs():
            grades[topic][document] = max(known[topic].get(document, 0), 0)
        judged = JudgedSample.of(sample, Qrels.from_dict(grades))
        return judged.estimates(self.replayer.runs, self.replayer.relevant_from, cutoffs)

    def table(self, sample: Sample) -> Table:
        estimated, truths = self.estimates(sample).table(), self.truth.table().records()
        rows = [[*row, true["estimate"]] for row, true in zip(estimated.rows, truths, strict=True)]
        notes = [*estimated.notes, "The truth is every candidate judged."]
        return Table([*estimated.columns, "truth"], rows, notes)
