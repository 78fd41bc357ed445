"""Line charts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from workbench.charts import svg
from workbench.charts.axes import PLOT_RIGHT, PLOT_TOP, Axis, Ruler
from workbench.charts.svg import COLOURS, LINE_HEIGHT, element

MOST_LINES = len(COLOURS)
_BOTTOM = 290
_MOST_MARKERS = 14
_KEY_WIDTH = 34
# A circle, a square, a triangle, a diamond and a triangle on its point, each from its centre.
_MARKERS = (
    "m-3.4 0a3.4 3.4 0 1 0 6.8 0a3.4 3.4 0 1 0-6.8 0",
    "m-3-3h6v6h-6z",
    "m0-4.4l4 7h-8z",
    "m0-4.4l4.4 4.4l-4.4 4.4l-4.4-4.4z",
    "m0 4.4l4-7h-8z",
)
Points = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Line:
    """A faint line is background, with no key. So is any past the first `MOST_LINES` others."""

    name: str
    x: Sequence[float]
    y: Sequence[float]
    faint: bool = False


def line_chart(title: str, lines: Sequence[Line], x: Axis, y: Axis, words: svg.Words = str) -> str:
    x, y = x.worded(words), y.worded(words)
    lines = [replace(line, name=words(line.name)) for line in lines]
    across = Ruler(x, (value for line in lines for value in line.x))
    up = Ruler(y, (value for line in lines for value in line.y))
    left = up.margin

    def points(line: Line) -> Points:
        return [
            (across.place(a, left, PLOT_RIGHT), up.place(b, _BOTTOM, PLOT_TOP))
            for a, b in zip(line.x, line.y, strict=True)
        ]

    named = [line for line in lines if not line.faint]
    named, faint = named[:MOST_LINES], [*named[MOST_LINES:], *(n for n in lines if n.faint)]
    parts = [*up.upright(_BOTTOM), *across.across(left, _BOTTOM)]
    for line in faint:
        parts.append(_path(line.name, points(line), stroke="currentColor", opacity=0.2))
    # The first line is drawn last, on top.
    for index, line in reversed(list(enumerate(named))):
        drawn = points(line)
        parts.append(_series(index, line.name, drawn, drawn[:: len(drawn) // _MOST_MARKERS + 1]))
    # A lone line needs no key if the axis names it.
    keyed = [line.name for line in named if len(lines) > 1 or line.name != y.title]
    keys, height = _legend(keyed, left, _BOTTOM + 42)
    return svg.chart(words(title), height + LINE_HEIGHT * 0.7, [*parts, *keys])


def _legend(names: Sequence[str], left: float, y: float) -> tuple[list[str], float]:
    """Keys in as many even columns as fit, and the height of their last row."""
    room = svg.WIDTH - left
    short = svg.shortened_apart(names, room - _KEY_WIDTH)
    width = max(map(svg.text_width, short), default=0) + _KEY_WIDTH + 12
    columns = max(int(room // width), 1)
    keys = []
    for index, name in enumerate(names):
        x = left + index % columns * width
        y += LINE_HEIGHT * (index % columns == 0)
        keys.append(_series(index, name, [(x, y), (x + 28, y)], [(x + 14, y)]))
        keys.append(svg.label(short[index], x + _KEY_WIDTH, y))
    return keys, y


def _series(index: int, name: str, points: Points, marked: Points) -> str:
    colour, marker = COLOURS[index], _MARKERS[index % len(_MARKERS)]
    dash = "none" if index < len(_MARKERS) else "5 3"
    line = _path(name, points, stroke=colour, stroke_width=2, stroke_dasharray=dash)
    shapes = "".join(f"M{x:.1f} {y:.1f}{marker}" for x, y in marked)
    return line + element("path", svg.tooltip(name), d=shapes, fill=colour)


def _path(name: str, points: Points, **look: str | float) -> str:
    course = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return element(
        "polyline", svg.tooltip(name), points=course, fill="none", stroke_linejoin="round", **look
    )
