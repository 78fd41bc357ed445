"""Dot-and-range charts: a row for each thing, with its value and how far that could move."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.charts import svg
from workbench.charts.axes import PLOT_RIGHT, PLOT_TOP, Axis, Ruler
from workbench.messages import Message

_LONGEST_NAME = 180
_LEAST_HEIGHT = 180  # so that a few rows still fill a card


class Range(NamedTuple):
    name: str
    value: float
    low: float
    high: float


def range_chart(title: str, ranges: Sequence[Range], x: Axis, words: svg.Words = str) -> str:
    across = Ruler(
        x.worded(words), (value for row in ranges for value in (row.value, row.low, row.high))
    )
    names = svg.shortened_apart([row.name for row in ranges], _LONGEST_NAME)
    left = max(map(svg.text_width, names), default=0) + 16
    row_height = max(svg.LINE_HEIGHT, _LEAST_HEIGHT / max(len(ranges), 1))
    bottom = PLOT_TOP + len(ranges) * row_height
    parts, colour = across.across(left, bottom), svg.COLOURS[0]
    for index, (name, row) in enumerate(zip(names, ranges, strict=True)):
        y = PLOT_TOP + (index + 0.5) * row_height
        dot, low, high = (across.place(value, left, PLOT_RIGHT) for value in row[1:])
        span = words(Message("{low} to {high}", low=x.write(row.low), high=x.write(row.high)))
        tooltip = f"{row.name}: {x.write(row.value)} ({span})"
        parts.append(
            svg.element(
                "g",
                svg.tooltip(tooltip),
                svg.label(name, left - 12, y, "end"),
                svg.element(
                    "rect", x=low, y=y - 3, width=high - low, height=6, fill=colour, opacity=0.4
                ),
                svg.element("circle", cx=dot, cy=y, r=4, fill=colour),
            )
        )
    return svg.chart(words(title), bottom + 48, parts)
