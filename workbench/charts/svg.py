"""SVG elements, and the colours and sizes that all charts share."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from html import escape
from os.path import commonprefix

Words = Callable[[str], str]  # gives a title or a name in the reader's language

WIDTH = 560
FONT_SIZE = 13
LINE_HEIGHT = 20
# Mid-tones, to show on white and on black. Lines also differ in marker and dash.
COLOURS = (
    "#2b7bd0",
    "#e07b00",
    "#009e73",
    "#cc5fa0",
    "#4fb0e0",
    "#d0452b",
    "#8a6fd6",
    "#a89b1f",
    "#a0694b",
    "#7f8c99",
)
_LETTERS_BEFORE = 3
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def element(name: str, *children: str, **attributes: str | float) -> str:
    """`children` are markup. An underscore in an attribute's name stands for a hyphen."""
    written = "".join(
        f' {key.replace("_", "-")}="{_text(v) if isinstance(v, str) else round(float(v), 2)}"'
        for key, v in attributes.items()
    )
    return f"<{name}{written}>{''.join(children)}</{name}>"


def label(words: str, x: float, y: float, anchor: str = "start", **attributes: str | float) -> str:
    """Text whose middle is at height `y`."""
    baseline = y + FONT_SIZE * 0.35
    return element("text", _text(words), x=x, y=baseline, text_anchor=anchor, **attributes)


def tooltip(words: str) -> str:
    return element("title", _text(words))


def rule(x1: float, y1: float, x2: float, y2: float, opacity: float) -> str:
    return element("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke="currentColor", opacity=opacity)


def chart(title: str, height: float, parts: Iterable[str], role: str = "img") -> str:
    return element(
        "svg",
        tooltip(title),
        *parts,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {WIDTH} {height:.0f}",
        width=str(WIDTH),
        height=f"{height:.0f}",
        role=role,
        aria_label=title,
        fill="currentColor",
        font_family="system-ui, sans-serif",
        font_size=FONT_SIZE,
    )


def sheet(title: str, charts: Iterable[tuple[str, str]], caption: str = "") -> str:
    """Several charts in one file, each under its heading, and a caption at the foot."""
    parts, y = [], 0.0
    for heading, drawn in charts:
        parts.append(label(heading, WIDTH / 2, y + LINE_HEIGHT, "middle", font_weight="bold"))
        y += 2 * LINE_HEIGHT
        parts.append(element("g", drawn, transform=f"translate(0 {y:.0f})"))
        y += int(drawn.partition(' height="')[2].partition('"')[0])
    for line in _wrapped(caption, WIDTH - 2 * LINE_HEIGHT):
        y += LINE_HEIGHT
        parts.append(label(line, LINE_HEIGHT, y))
    return chart(title, y + LINE_HEIGHT, parts)


def text_width(words: str) -> float:
    """An estimate, since the reader's font is unknown."""
    return FONT_SIZE * sum(map(_letter_width, words))


def shortened(words: str, width: float) -> str:
    """Cut in the middle, as the names of related runs differ at the end."""
    kept, short = min(len(words), 120), words
    while kept > 1 and text_width(short) > width:
        kept -= 1
        short = f"{words[: kept // 2]}…{words[-(kept - kept // 2) :]}"
    return short


def shortened_apart(names: Sequence[str], width: float) -> list[str]:
    """Names that would be cut alike are shown from just before where they differ."""
    short = {name: shortened(name, width) for name in names}
    alike = defaultdict(list)
    for name, cut in short.items():
        alike[cut].append(name)
    for group in alike.values():
        start = len(commonprefix(group)) - _LETTERS_BEFORE  # noqa: RUF071 (they are not paths)
        if len(group) > 1 and start > 1:
            ends = shortened_apart([f"…{name[start:]}" for name in group], width)
            short.update(zip(group, ends, strict=True))
    return [short[name] for name in names]


def _wrapped(words: str, width: float) -> list[str]:
    lines: list[str] = []
    for word in words.split():
        if lines and text_width(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(shortened(word, width))
    return lines


def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    return 0.72 if letter.isupper() else 0.58


def _text(words: str) -> str:
    return escape(_NOT_XML.sub(" ", words))
