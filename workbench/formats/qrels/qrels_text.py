"""Qrels as the text of a file. What a layout cannot carry is refused, never altered."""

import json
import re
from collections.abc import Iterable, Iterator

from workbench.errors import WorkbenchError
from workbench.formats.io.source import check_id
from workbench.messages import Remedy, quoted
from workbench.rankings import Qrels
from workbench.tables import Table

# Python's readers split at any white space, not only ASCII's.
_NOT_FOR_TREC = {"topic": re.compile(r"\s|^[#\[{\ufeff]"), "document": re.compile(r'\s|^".+"$')}


def format_qrels(qrels: Qrels, layout: str) -> str:
    """The text of a file in the layout trec, tsv or json, which reads back as the same qrels."""
    grades = qrels.to_dict()
    for topic, documents in grades.items():
        _check(topic, "topic", layout)
        for document in documents:
            _check(document, "document", layout)
    if layout == "json":
        return json.dumps(grades, ensure_ascii=False, indent=2) + "\n"
    rows = [(topic, *graded) for topic, documents in grades.items() for graded in documents.items()]
    if layout == "tsv":
        return Table(["query-id", "corpus-id", "score"], rows).to_tsv()
    return "".join(f"{topic} 0 {document} {grade}\n" for topic, document, grade in rows)


def _check(id: str, kind: str, layout: str) -> None:
    check_id(id, kind, "qrels", None)
    if layout == "trec" and _NOT_FOR_TREC[kind].search(id):
        raise WorkbenchError(
            "TREC's qrels format cannot carry a topic that starts with #, [ or {{, a document in "
            "quotes, or ids that hold white space, such as {id}; {remedy}",
            id=quoted(id),
            remedy=Remedy("choose TSV (BEIR's layout) or JSON (ranx's)"),
        )


def as_one_file(texts: Iterable[str], layout: str) -> Iterator[str]:
    """The pieces of one file, from the `format_qrels` of blocks of topics. None may be empty."""
    is_first = True
    for text in texts:
        if layout == "json":
            text = ("{" if is_first else ",") + text.removeprefix("{").removesuffix("\n}\n")
        yield text if is_first or layout != "tsv" else text.partition("\n")[2]
        is_first = False
    if is_first:
        yield format_qrels(Qrels.from_dict({}), layout)
    elif layout == "json":
        yield "\n}\n"


def format_sampled(qrels: Qrels, strata: Iterable[int]) -> str:
    """NIST's topic, 0, document, stratum and grade (-1 if not drawn), given each row's stratum."""
    plain = (line.rpartition(" ") for line in format_qrels(qrels, "trec").splitlines())
    return "".join(
        f"{pair} {stratum} {grade}\n"
        for (pair, _, grade), stratum in zip(plain, strata, strict=True)
    )
