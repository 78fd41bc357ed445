"""A forecast in words and tables. Importing this module loads no model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import TYPE_CHECKING

from workbench.errors import RequestError
from workbench.messages import Message, Remedy, counted, first_few
from workbench.records import Pair
from workbench.requests import Count, Request, option
from workbench.scoring.measures import Measure
from workbench.scoring.names import parse_measure
from workbench.tables import Table, Tabular

if TYPE_CHECKING:
    from workbench.forecasting.forecast import Forecast
    from workbench.forecasting.verdicts import Verdict

DEFAULT_MEASURE = "nDCG@10"


@dataclass(frozen=True)
class VerdictRequest(Request):
    runs: Sequence[str] = ()  # the new run and the old, or none for all the runs
    measure: str = option(DEFAULT_MEASURE, "The measure that decides.", "MEASURE", short="-m")
    judge: bool = option(False, "Hand out the pairs that matter, until the verdict is settled.")
    budget: Count | None = option(None, "The most pairs to hand out for judging, in all.", "N")

    def check(self) -> None:
        if len(self.runs) not in (0, 2) or len(set(self.runs)) < len(self.runs):
            raise RequestError("a verdict is on two different runs; name both, or none for all")
        if self.budget and not self.judge:
            raise RequestError("a budget limits judging; ask to judge, or leave it out")
        if self.judge and not self.runs and not self.budget:
            raise RequestError("a whole leaderboard needs a budget; give the pairs to judge")
        if self.parsed_measure.definition.summary != "mean":
            raise RequestError(
                "{measure} is not a mean over topics; choose one that is, such as AP",
                measure=self.measure,
            )

    @property
    def parsed_measure(self) -> Measure:
        return parse_measure(self.measure)


@dataclass(frozen=True)
class VerdictReport(Tabular):
    """What a paired t-test would say of `run` after full judging."""

    run: str
    against: str
    measure: str
    verdict: "Verdict"
    gap: float
    low: float
    high: float
    p: float | None  # once nothing is left to judge
    topics: int
    judged: int
    unjudged: int
    to_settle: int
    notes: Sequence[str] = ()
    to_judge: Sequence[Pair] = ()  # what a step wants judged now

    @property
    def sentence(self) -> Message:
        names = {"run": self.run, "against": self.against, "measure": self.measure}
        match self.verdict:
            case "better":
                return Message("{run} is better than {against} by {measure}.", **names)
            case "worse":
                return Message("{run} is worse than {against} by {measure}.", **names)
            case "undecided":
                return Message(
                    "It is undecided whether {run} beats {against} by {measure}.", **names
                )
        return Message("{run} and {against} show no clear difference by {measure}.", **names)

    @property
    def figures(self) -> Message:
        if self.p is None:
            return Message(
                "Full judging would give a gap of {gap:+.3f} (95% interval {low:+.3f} to "
                "{high:+.3f}). So far {judged:,} of {pairs} in {topics} are judged.",
                topics=counted(self.topics, "topic"),
                gap=self.gap,
                low=self.low,
                high=self.high,
                judged=self.judged,
                pairs=counted(self.judged + self.unjudged, "pair"),
            )
        p = "p < 0.0001" if self.p < 0.0001 else f"p = {self.p:.4f}"
        return Message(
            "The gap is {gap:+.3f} ({p} by a paired t-test), with nothing left to judge.",
            gap=self.gap,
            p=p,
        )

    @property
    def cost(self) -> Message | None:
        if self.verdict != "undecided":
            return None
        # The estimate is rough and runs low near the line, so it is rounded up to a ten.
        more = counted(min(math.ceil(self.to_settle / 10) * 10, self.unjudged), "more judgment")
        text = "About {judgments} would settle whether the gap could be chance."
        return Message(text, judgments=more)

    def lines(self) -> list[Message]:
        return [line for line in (self.sentence, self.figures, self.cost) if line]

    def table(self) -> Table:
        columns = [name for name in self.__dataclass_fields__ if name not in ("notes", "to_judge")]
        return Table(columns, [[getattr(self, name) for name in columns]], self.notes)

    def _repr_html_(self) -> str:
        return replace(self.table(), notes=[*self.lines(), *self.notes])._repr_html_()

    def __repr__(self) -> str:
        return "\n".join([*self.lines(), *self.notes])


@dataclass(frozen=True)
class LeaderboardReport(Table):
    """Each run's forecast, best first, and its verdict against the next."""

    to_judge: Sequence[Pair] = ()

    @property
    def is_settled(self) -> bool:
        return all(row["against_next"] != "undecided" for row in self.records())


@dataclass(frozen=True)
class AnnotatedForecast:
    """A forecast, with what its reader should know of the grades behind it."""

    forecast: "Forecast"
    notes: Sequence[str] = ()
    to_judge: Sequence[Pair] = ()

    def verdict(self, run: str, against: str) -> VerdictReport:
        forecast = self.forecast
        return VerdictReport(
            run,
            against,
            str(forecast.measure),
            forecast.verdict(run, against),
            *forecast.gap(run, against),
            forecast.p_value(run, against),
            len(forecast.topics),
            forecast.judged,
            forecast.unjudged,
            forecast.to_settle(run, against),
            self._notes(),
            self.to_judge,
        )

    def leaderboard(self) -> LeaderboardReport:
        forecast = self.forecast
        scores = {run: forecast.score(run) for run in forecast.runs}
        order = sorted(scores, key=lambda run: -scores[run].value)
        rows = [
            [run, str(forecast.measure), *scores[run], below and forecast.verdict(run, below)]
            for run, below in zip_longest(order, order[1:])
        ]
        basis = Message(
            "Low and high bound a 95% interval for what full judging would give. So far "
            "{judged:,} of {pairs} are judged.",
            judged=forecast.judged,
            pairs=counted(forecast.judged + forecast.unjudged, "pair"),
        )
        columns = ["run", "measure", "forecast", "low", "high", "against_next"]
        return LeaderboardReport(columns, rows, [basis, *self._notes()], self.to_judge)

    def _notes(self) -> list[str]:
        if not self.forecast.without_text:
            return list(self.notes)
        lacking = Message(
            "Nobody can judge {pairs} until the topic and the document have text; {remedy}.",
            pairs=counted(self.forecast.without_text, "pair"),
            remedy=Remedy("add the retrieved documents"),
        )
        return [*self.notes, lacking]


def basis_notes(forecast: "Forecast", has_labels: bool) -> list[str]:
    notes: list[str] = []
    if forecast.left_out:
        notes.append(
            Message(
                "This is over {topics}, and leaves out {others}.",
                topics=counted(len(forecast.topics), "topic"),
                others=first_few(forecast.left_out),
            )
        )
    if has_labels and forecast.unjudged:
        notes.append(Message("Model labels count only as far as they predict people's grades."))
    return notes
