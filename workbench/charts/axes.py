"""Axes: where a value is drawn, and the ticks and grid that say so."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from workbench.charts.svg import LINE_HEIGHT, WIDTH, Words, label, rule, shortened, text_width

PLOT_RIGHT = WIDTH - 22
PLOT_TOP = 10


@dataclass(frozen=True)
class Axis:
    """An end left as None is fitted to the values. A linear axis then takes in zero."""

    title: str = ""
    low: float | None = None
    high: float | None = None
    percent: bool = False  # values are fractions, written as percentages
    log: bool = False
    whole: bool = False  # ticks only at whole numbers
    names: Sequence[str] = ()  # written in place of 0, 1, 2...

    def worded(self, words: Words) -> "Axis":
        return replace(self, title=words(self.title))

    def write(self, value: float) -> str:
        if self.names:
            return self.names[round(value)]
        if self.percent:
            return f"{round(value * 100, 1) + 0:g}%".replace("-", "−")
        return f"{round(value, 4) + 0:,.10g}".replace("-", "−")


class Ruler:
    """An axis fitted to its values."""

    def __init__(self, axis: Axis, values: Iterable[float]) -> None:
        self.axis = axis
        known = [*values] or [1.0]
        if axis.log:
            self.low = axis.low or min(known)
            self.high = max(axis.high or max(known), 2 * self.low)
            self.ticks = _log_ticks(self.low, self.high)
            return
        low = min(0, *known) if axis.low is None else axis.low
        high = max(0, *known) if axis.high is None else axis.high
        high = high if high > low else low + 1
        room = 2 if axis.names else 1  # names are wider than numbers
        step = max(_step(room * (high - low)), 1 if axis.whole else 0)
        self.low = math.floor(low / step + 1e-9) * step if axis.low is None else low
        self.high = math.ceil(high / step - 1e-9) * step if axis.high is None else high
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        self.ticks = [count * step for count in range(first, last + 1)]

    def place(self, value: float, start: float, end: float) -> float:
        value = min(max(value, self.low), self.high)
        if self.axis.log:
            share = math.log(value / self.low) / math.log(self.high / self.low)
        else:
            share = (value - self.low) / (self.high - self.low)
        return start + share * (end - start)

    @property
    def margin(self) -> float:
        """The room that it needs to the left, when upright."""
        widest = max((text_width(self.axis.write(tick)) for tick in self.ticks), default=0)
        return widest + LINE_HEIGHT + 20

    def upright(self, bottom: float) -> list[str]:
        """Up the left side, with grid lines across."""
        parts, left = [], self.margin
        for tick in self.ticks:
            y = self.place(tick, bottom, PLOT_TOP)
            parts.append(rule(left, y, PLOT_RIGHT, y, _strength(tick)))
            parts.append(label(self.axis.write(tick), left - 8, y, "end", opacity=0.75))
        title = shortened(self.axis.title, bottom)
        middle = (PLOT_TOP + bottom) / 2
        return [*parts, label(title, -middle, LINE_HEIGHT / 2, "middle", transform="rotate(-90)")]

    def across(self, left: float, bottom: float) -> list[str]:
        """Along the bottom, with grid lines up."""
        parts = []
        for tick in self.ticks:
            x = self.place(tick, left, PLOT_RIGHT)
            parts.append(rule(x, PLOT_TOP, x, bottom, _strength(tick)))
            parts.append(label(self.axis.write(tick), x, bottom + 14, "middle", opacity=0.75))
        return [*parts, title_below(self.axis.title, left, bottom + 36)]


def title_below(title: str, left: float, y: float) -> str:
    return label(shortened(title, PLOT_RIGHT - left), (left + PLOT_RIGHT) / 2, y, "middle")


def _strength(tick: float) -> float:
    return 0.5 if tick == 0 else 0.13


def _step(span: float) -> float:
    power = 10.0 ** math.floor(math.log10(span / 6))
    return next(times * power for times in (1, 2, 5, 10) if span / (times * power) <= 6)


def _log_ticks(low: float, high: float) -> list[float]:
    powers = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
    multiples = (1, 2, 5) if high / low <= 1000 else (1,)
    ticks = (times * 10.0**power for power in powers for times in multiples)
    return [tick for tick in ticks if low <= tick <= high]
