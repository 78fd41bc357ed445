"""What `evaluate` returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from workbench.errors import WorkbenchError
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.measures import Measure
from workbench.scoring.names import parse_measure
from workbench.scoring.plots import curves_file
from workbench.scoring.score_tables import leaderboard, score_rows
from workbench.tables import Table, Tabular
from workbench.usecases.objects import measure_name


class OtherMeasure(Protocol):
    """One of ir_measures' measures, such as `nDCG @ 10`."""

    params: dict[str, Any]


MeasureLike = str | OtherMeasure
Measures = MeasureLike | Iterable[MeasureLike]


@dataclass(frozen=True, repr=False)
class Scores(Tabular):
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

    def mean(self, measure: MeasureLike, run: str | None = None) -> float:
        """Any measure, by any of its names. `run` is needed only if there are several."""
        means = self._evaluation.means(parse_measure(measure_name(measure)))
        return float(means[self._index(run)])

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
        found, measures = self._evaluation, self._measures
        columns, rows = score_rows(found, measures, per_topic=per_topic, intervals=intervals)
        return Table(columns, list(rows), self.notes)

    def plot(self) -> str:
        """Precision and recall curves, as SVG text."""
        return curves_file(self._evaluation, self._measures[0])

    def to_pandas(self, *, per_topic: bool = False, intervals: bool = False) -> Any:
        """A row for each run, or each run and topic, and a column for each measure."""
        found, measures = self._evaluation, self._measures
        frame = leaderboard(found, measures, per_topic=per_topic, intervals=intervals).to_pandas()
        if not per_topic:
            return frame
        # Each run's last row holds its means, which would pass for a topic's scores.
        return frame[frame.duplicated("run", keep="last")].reset_index(drop=True)

    def __repr__(self) -> str:
        return str(leaderboard(self._evaluation, self._measures))

    def _repr_html_(self) -> str:
        return leaderboard(self._evaluation, self._measures)._repr_html_()

    def _index(self, run: str | None) -> int:
        if run is None and len(self._evaluation.runs) > 1:
            raise WorkbenchError("there are several runs; name one")
        return 0 if run is None else self._evaluation.index(run)
