"""Qrels as the text of a file. What a layout cannot carry is refused, never altered."""

import json
import re
from collections.abc import Callable

from workbench.errors import WorkbenchError, quoted
from workbench.formats.pair_files import is_in_quotes
from workbench.formats.source import check_id
from workbench.rankings import Qrels


def format_qrels(qrels: Qrels, layout: str) -> str:
    """The text of a file in one of `LAYOUTS`, which reads back as the same qrels."""
    grades = qrels.to_dict()
    for topic, documents in grades.items():
        check_id(topic, "topic", "qrels", None)
        for document in documents:
            check_id(document, "document", "qrels", None)
    return LAYOUTS[layout](grades)


Nested = dict[str, dict[str, int]]


def _trec(grades: Nested) -> str:
    lines = []
    for topic, documents in grades.items():
        if re.match(r"[#\[{\ufeff]", topic):
            raise _not_for_trec(topic, f"start with {topic[0]!r}")
        for document, grade in documents.items():
            # Python's readers split at any white space, not only ASCII's.
            if spaced := [text for text in (topic, document) if text.split() != [text]]:
                raise _not_for_trec(spaced[0], "hold white space")
            if is_in_quotes(document):
                raise _not_for_trec(document, "are in quotes")
            lines.append(f"{topic} 0 {document} {grade}\n")
    return "".join(lines)


def _not_for_trec(text: str, fault: str) -> WorkbenchError:
    return WorkbenchError(
        f"TREC's qrels format cannot carry ids that {fault}, such as {quoted(text)}; "
        "use --format tsv (BEIR's layout) or --format json (ranx's)"
    )


def _tsv(grades: Nested) -> str:
    def cell(text: str) -> str:
        is_plain = text == text.strip() and not re.search('["\ufeff]', text)
        return text if is_plain else '"' + text.replace('"', '""') + '"'

    return "query-id\tcorpus-id\tscore\n" + "".join(
        f"{cell(topic)}\t{cell(document)}\t{grade}\n"
        for topic, documents in grades.items()
        for document, grade in documents.items()
    )


def _json(grades: Nested) -> str:
    return json.dumps(grades, ensure_ascii=False, indent=2) + "\n"


LAYOUTS: dict[str, Callable[[Nested], str]] = {"trec": _trec, "tsv": _tsv, "json": _json}
