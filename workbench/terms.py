"""Set words: English where they are stored or written for programs, but translated on pages."""

from workbench.messages import Message

_TERMS = [
    # What a column or field holds.
    Message("topic"),
    Message("document"),
    Message("user"),
    Message("item"),
    Message("score"),
    Message("rank"),
    Message("run"),
    Message("grade"),
    Message("assessor"),
    Message("time"),
    Message("note"),
    Message("priority"),
    Message("team"),
    Message("title"),
    Message("text"),
    Message("description"),
    Message("narrative"),
    Message("history"),
    Message("class"),
    # The states of people, runs, topics, steps, releases and jobs.
    Message("invited"),
    Message("excluded"),
    Message("withdrawn"),
    Message("published"),
    Message("dropped"),
    Message("left out"),
    Message("kept"),
    Message("judging"),
    Message("settled"),
    Message("budget spent"),
    Message("waiting for text"),
    Message("paused"),
    Message("running"),
    Message("done"),
    Message("failed"),
    Message("interrupted"),
    # A step's settings, and a judgment's purpose.
    Message("depth"),
    Message("budget"),
    Message("candidates"),
    Message("per team"),
    Message("measure"),
    Message("seed"),
    Message("files"),
    Message("second opinion"),
    Message("check"),
    Message("adjudication"),
    # What a verdict, the audit or two releases' differences can say.
    Message("better"),
    Message("worse"),
    Message("no clear difference"),
    Message("undecided"),
    Message("none relevant"),
    Message("too few"),
    Message("too dense"),
    Message("added"),
    Message("removed"),
    Message("changed"),
]
_BY_WORD: dict[str, str] = {one: one for one in _TERMS}


def term(word: str) -> str:
    """The word as a message. Any other, such as a field that a user named, is left as it is."""
    return _BY_WORD.get(word, word)
