"""Bar charts, of amounts or of differences."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from workbench.charts import svg
from workbench.charts.axes import PLOT_RIGHT, PLOT_TOP, Axis, Ruler, title_below

T = TypeVar("T")

_BOTTOM = 290
_WIDEST_BAR = 48
_LONGEST_NAME = 90
_SMALL_FONT = 11
_GAP = 8  # between level names
_MOST_BARS = 500


class Bar(NamedTuple):
    name: str
    value: float


def bar_chart(
    title: str,
    bars: Sequence[Bar],
    x_title: str,
    y: Axis,
    link: Callable[[str], str] | None = None,
    words: svg.Words = str,
) -> str:
    """Bars rise or hang from zero. Names are written where they fit, and are always tooltips.

    `link` gives the address that the bar of a name leads to.
    """
    up = Ruler(y.worded(words), (bar.value for bar in bars))
    bars = evenly_sampled(bars)
    left, zero = up.margin, up.place(0, _BOTTOM, PLOT_TOP)
    slot = (PLOT_RIGHT - left) / max(len(bars), 1)
    width = min(slot * 0.8, _WIDEST_BAR) if slot > 3 else slot
    middles = [left + (index + 0.5) * slot for index in range(len(bars))]
    parts = up.upright(_BOTTOM)
    for bar, middle in zip(bars, middles, strict=True):
        end = up.place(bar.value, _BOTTOM, PLOT_TOP)
        parts.append(
            svg.element(
                "rect",
                svg.tooltip(f"{bar.name}: {y.write(bar.value)}"),
                x=middle - width / 2,
                y=min(end, zero),
                width=width,
                height=max(abs(end - zero), 0.5),
                fill=svg.COLOURS[1 if bar.value < 0 else 0],
            )
        )
        if link:
            # The whole column is the link, since a bar may be too short to click.
            box = {
                "x": middle - slot / 2,
                "y": PLOT_TOP,
                "width": slot,
                "height": _BOTTOM - PLOT_TOP,
            }
            column = svg.element("rect", fill_opacity=0, **box)
            name = svg.tooltip(f"{bar.name}: {y.write(bar.value)}")
            parts.append(svg.element("a", name, column, href=link(bar.name)))
    names, room = _names([bar.name for bar in bars], middles, slot)
    below = _BOTTOM + room + svg.LINE_HEIGHT
    parts += [*names, title_below(words(x_title), left, below)]
    return svg.chart(words(title), below + 12, parts, role="group" if link else "img")


def evenly_sampled(bars: Sequence[T]) -> Sequence[T]:
    """More would be thinner than a pixel, so an even sample is drawn, with both ends."""
    if len(bars) <= _MOST_BARS:
        return bars
    return [bars[step * (len(bars) - 1) // (_MOST_BARS - 1)] for step in range(_MOST_BARS)]


def _names(names: Sequence[str], middles: Sequence[float], slot: float) -> tuple[list[str], float]:
    """Level if they fit, else on their sides, and then perhaps only some; and their height."""
    step = math.ceil((_SMALL_FONT - 1) / slot)
    short = svg.shortened_apart(names[::step], max(slot - 4, _LONGEST_NAME))
    placed = zip(short, middles[::step], strict=True)
    widest = max(map(svg.text_width, short), default=0)
    if widest + _GAP < slot:
        return [svg.label(name, x, _BOTTOM + 14, "middle", opacity=0.75) for name, x in placed], 16
    turned = [
        svg.label(
            name,
            -_BOTTOM - 6,
            x,
            "end",
            opacity=0.75,
            font_size=_SMALL_FONT,
            transform="rotate(-90)",
        )
        for name, x in placed
    ]
    return turned, widest * _SMALL_FONT / svg.FONT_SIZE + 4
