"""Runs that have no document in common with the qrels, which often means that ids differ."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from workbench.errors import WorkbenchError, unmatched_ids
from workbench.messages import Message, quoted
from workbench.rankings import ByTopic, Run

_MOST_NOTES = 3


class Unmatched(NamedTuple):
    what: str
    is_misspelt: bool  # the ids are plainly the same ones, written in another way


def unmatched_documents(run: Run, qrels: ByTopic) -> Unmatched | None:
    """It compares all ids as text, so ask only about a run that has no pair of the qrels."""
    return between(set(run.documents.tolist()), set(qrels.documents.tolist()))


def between(ours: set[str], theirs: set[str]) -> Unmatched | None:
    """Given the document ids of a run, and of the qrels."""
    if not ours or not theirs or not ours.isdisjoint(theirs):
        return None
    by_spelling = {_normalised(id): id for id in sorted(theirs)}
    if alike := min((id for id in ours if _normalised(id) in by_spelling), default=None):
        what = Message(
            "no document id is in both: the run has {ours} where the qrels have {theirs}",
            ours=quoted(alike),
            theirs=quoted(by_spelling[_normalised(alike)]),
        )
        return Unmatched(what, is_misspelt=True)
    what = unmatched_ids("document", Message("the run"), ours, Message("the qrels"), theirs)
    return Unmatched(what, is_misspelt=False)


def remarks(by_run: Sequence[tuple[str, Unmatched | None]], refuse: bool = True) -> tuple[str, ...]:
    """What to tell a reader. With `refuse`, ids that differ only in spelling are an error."""
    found = [(name, one) for name, one in by_run if one]
    for name, one in found:
        if refuse and one.is_misspelt:
            raise WorkbenchError(
                "{name}: {what}; write document ids alike in both", name=name, what=one.what
            )
    notes = [
        Message("{run} found nothing, since {reason}.", run=name, reason=one.what)
        for name, one in found[:_MOST_NOTES]
    ]
    if more := len(found) - len(notes):
        notes.append(Message("The same is true of {more:,} more of the runs.", more=more))
    return tuple(notes)


def _normalised(id: str) -> str:
    """The id without what spreadsheets and data frames change: case, quotes, padding and `.0`."""
    text = unicodedata.normalize("NFKC", id).strip().strip("\"'").casefold()
    number = re.fullmatch(r"0*(\d+?)(?:[.,]0+)?", text)
    return number[1] if number else text
