"""What `evaluate` returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from workbench.errors import WorkbenchError
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.measures import Measure
from workbench.scoring.names import parse_measure
from workbench.scoring.plots import curves_file
from workbench.scoring.score_tables import leaderboard, score_rows
from workbench.tables import Table

Measures = str | Iterable[str]


@dataclass(frozen=True, repr=False)
class Scores:
    _evaluation: Evaluation
    _measures: Sequence[Measure]

    @property
    def means(self) -> dict[str, dict[str, float]]:
        """By run, best first, and measure."""
        found = self._evaluation
        means = {found.label(measure): found.means(measure).tolist() for measure in self._measures}
        return {
            found.runs[run]: {label: values[run] for label, values in means.items()}
            for run in found.best_first(self._measures[0])
        }

    @property
    def notes(self) -> list[str]:
        """What recall divides by, and which topics count as zero or not at all."""
        return self._evaluation.notes(self._measures)

    def mean(self, measure: str, run: str | None = None) -> float:
        """Any measure, by any of its names. `run` is needed only if there are several."""
        return float(self._evaluation.means(parse_measure(measure))[self._index(run)])

    def per_topic(self, run: str | None = None) -> dict[str, dict[str, float]]:
        """By topic and measure."""
        found, index = self._evaluation, self._index(run)
        values = {found.label(one): found.values(one)[index].tolist() for one in self._measures}
        return {
            topic: {label: column[place] for label, column in values.items()}
            for place, topic in enumerate(found.topics)
        }

    def table(self, *, per_topic: bool = False, intervals: bool = False) -> Table:
        """The rows that `workbench score --format tsv` prints."""
        return score_rows(
            self._evaluation, self._measures, per_topic=per_topic, intervals=intervals
        )

    def plot(self) -> str:
        """Precision and recall curves, as SVG text."""
        return curves_file(self._evaluation, self._measures[0])

    def __repr__(self) -> str:
        table = leaderboard(self._evaluation, self._measures)
        return table.to_tsv() + "\n".join(table.notes)

    def _index(self, run: str | None) -> int:
        if run is None and len(self._evaluation.runs) > 1:
            raise WorkbenchError("there are several runs; name one")
        return 0 if run is None else self._evaluation.graded.join.index(run)
