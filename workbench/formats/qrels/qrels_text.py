"""Qrels as the text of a file. What a layout cannot carry is refused, never altered."""

import json
import re
from collections.abc import Callable, Iterable, Iterator

from workbench.errors import WorkbenchError
from workbench.formats.io.source import check_id
from workbench.formats.pairs.pair_files import is_in_quotes
from workbench.messages import Message, Remedy, quoted
from workbench.rankings import Qrels
from workbench.tables import Table


def format_qrels(qrels: Qrels, layout: str) -> str:
    """The text of a file in one of `LAYOUTS`, which reads back as the same qrels."""
    grades = qrels.to_dict()
    for topic, documents in grades.items():
        check_id(topic, "topic", "qrels", None)
        for document in documents:
            check_id(document, "document", "qrels", None)
    return LAYOUTS[layout](grades)


def as_one_file(texts: Iterable[str], layout: str) -> Iterator[str]:
    """The pieces of one file, from the `format_qrels` of blocks of topics. None may be empty."""
    is_first = True
    for text in texts:
        if layout == "json":
            text = ("{" if is_first else ",") + text.removeprefix("{").removesuffix("\n}\n")
        yield text if is_first or layout != "tsv" else text.partition("\n")[2]
        is_first = False
    if is_first:
        yield LAYOUTS[layout]({})
    elif layout == "json":
        yield "\n}\n"


def format_sampled(qrels: Qrels, strata: Iterable[int]) -> str:
    """NIST's topic, 0, document, stratum and grade (-1 if not drawn), given each row's stratum."""
    plain = (line.rpartition(" ") for line in format_qrels(qrels, "trec").splitlines())
    return "".join(
        f"{pair} {stratum} {grade}\n"
        for (pair, _, grade), stratum in zip(plain, strata, strict=True)
    )


Nested = dict[str, dict[str, int]]


def _trec(grades: Nested) -> str:
    lines = []
    for topic, documents in grades.items():
        if re.match(r"[#\[{\ufeff]", topic):
            raise _not_for_trec(topic, Message("start with {letter!r}", letter=topic[0]))
        for document, grade in documents.items():
            # Python's readers split at any white space, not only ASCII's.
            if spaced := [text for text in (topic, document) if text.split() != [text]]:
                raise _not_for_trec(spaced[0], Message("hold white space"))
            if is_in_quotes(document):
                raise _not_for_trec(document, Message("are in quotes"))
            lines.append(f"{topic} 0 {document} {grade}\n")
    return "".join(lines)


def _not_for_trec(text: str, fault: str) -> WorkbenchError:
    return WorkbenchError(
        "TREC's qrels format cannot carry ids that {fault}, such as {text}; {remedy}",
        fault=fault,
        text=quoted(text),
        remedy=Remedy("choose TSV (BEIR's layout) or JSON (ranx's)"),
    )


def _tsv(grades: Nested) -> str:
    rows = [(topic, *graded) for topic, documents in grades.items() for graded in documents.items()]
    return Table(["query-id", "corpus-id", "score"], rows).to_tsv()


def _json(grades: Nested) -> str:
    return json.dumps(grades, ensure_ascii=False, indent=2) + "\n"


LAYOUTS: dict[str, Callable[[Nested], str]] = {"trec": _trec, "tsv": _tsv, "json": _json}
