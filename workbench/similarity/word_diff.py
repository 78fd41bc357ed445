"""The words that a text adds to its near-copy, and those that it lacks."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from rapidfuzz.distance import Levenshtein

# Thai, Lao, Burmese, Khmer, kana and Han put no spaces between words, so each letter stands alone.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# The vowel signs that would be drawn wrongly apart from their letter: `\w` leaves them out.
_MARKS = "".join(
    letter for letter in map(chr, range(0x300, 0x1800)) if unicodedata.category(letter)[0] == "M"
)
_WORD_AND_SPACE = re.compile(rf"(?:(?:[^\W{_UNSPACED}][{_MARKS}]*)+|\S[{_MARKS}]*)\s*")
_KEPT_END, _KEPT_IN_ALL = 120, 1000  # characters


class Span(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


def compare(old: str, new: str) -> list[Span]:
    """The spans other than the removed ones make up `new`. Spacing alone is no difference."""
    before, after = (
        _WORD_AND_SPACE.findall(unicodedata.normalize("NFC", text)) for text in (old, new)
    )
    # The hint that few words differ makes the time near linear where that is so.
    edits = Levenshtein.opcodes(
        [word.rstrip() for word in before], [word.rstrip() for word in after], score_hint=32
    )
    spans = []
    for is_same, group in groupby(edits, lambda edit: edit.tag == "equal"):
        run = list(group)
        removed = "".join(before[run[0].src_start : run[-1].src_end])
        added = "".join(after[run[0].dest_start : run[-1].dest_end])
        spans += (
            [Span("same", added)] if is_same else [Span("removed", removed), Span("added", added)]
        )
    return [span for span in spans if span.text]


def abridged(spans: Sequence[Span]) -> list[Span]:
    """For a list's row: the first spans, with the middle of any long one left out."""
    shown: list[Span] = []
    room = _KEPT_IN_ALL
    for kind, text in spans:
        if room <= 0:
            return [*shown, Span("same", " …")]
        is_long = len(text) > 3 * _KEPT_END
        shown.append(Span(kind, f"{text[:_KEPT_END]} … {text[-_KEPT_END:]}" if is_long else text))
        room -= len(shown[-1].text)
    return shown
