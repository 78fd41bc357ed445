"""Reading an engine's reply. One that is not a whole list of hits is an error, never no hits."""

import json
from pathlib import Path
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.parser import ParsedResult

from workbench.engines.engine_file import EngineFile
from workbench.errors import InputError, WorkbenchError
from workbench.formats.io.options import DEFAULTS
from workbench.formats.io.source import check_id
from workbench.formats.texts.documents import ROLES, as_document
from workbench.formats.texts.entries import Naming, flatten
from workbench.messages import Message, quoted
from workbench.records import Document

# These say something of one search or of the index, and assessors must not see scores.
_NOT_THE_DOCUMENTS = {"score", "_score", "rank", "position", "_version_", "_root_", "_nest_path_"}
_SHORTEST_VECTOR = 32


class ReplyError(WorkbenchError):
    """The engine gave no usable reply."""


class TemporaryError(ReplyError):
    """The same query may succeed if it is sent again."""

    retry_after = 0.0  # the seconds that the engine asked for


class _Decimal(float):
    """A number that is shown as it was written, so that the id 1.10 does not become 1.1."""

    def __init__(self, written: str) -> None:
        self._written = written

    def __str__(self) -> str:
        return self._written


def decode(content: bytes) -> Any:
    try:
        return json.loads(content, parse_float=_Decimal)
    except (ValueError, RecursionError):
        raise TemporaryError("the reply is not JSON, or was cut short") from None


class ReplyReader:
    def __init__(self, settings: EngineFile, path: Path) -> None:
        self._path = path
        self._hits = self._compiled("hits", settings.hits)
        self._id = self._compiled("id", settings.id)
        self._fields = self._compiled("fields", settings.fields) if settings.fields else None
        self._partial = self._compiled("partial", settings.partial)
        self._naming = Naming(ROLES, path, DEFAULTS)

    def documents(self, reply: Any, depth: int) -> list[Document]:
        if sign := _search(self._partial, reply):
            raise TemporaryError("the reply is partial: {sign}", sign=json.dumps(sign))
        hits = _search(self._hits, reply)
        if not isinstance(hits, list):
            raise ReplyError(
                "the reply has no list at {path}, which `hits` names; the reply is {reply}",
                path=quoted(self._hits.expression),
                reply=json.dumps(reply, ensure_ascii=False),
            )
        return [self._document(hit) for hit in hits[:depth]]

    def _document(self, hit: Any) -> Document:
        """Its title, text and URL are found by their names, as in a file of documents."""
        doc_id = _search(self._id, hit)
        if isinstance(doc_id, bool) or not isinstance(doc_id, str | int | float):
            raise ReplyError(
                "a hit has no id at {path}, which `id` names; the hit is {hit}",
                path=quoted(self._id.expression),
                hit=json.dumps(hit, ensure_ascii=False),
            )
        doc_id = check_id(str(doc_id), "document", self._path, None)
        if self._fields is None:
            return Document(doc_id, "")
        fields = _search(self._fields, hit)
        if not isinstance(fields, dict):
            fields = {"text": fields} if fields != hit else {}
        shown = {name: value for name, value in fields.items() if _is_for_assessors(name, value)}
        return as_document(doc_id, flatten(shown), self._naming)

    def _compiled(self, name: str, expression: str) -> ParsedResult:
        try:
            return jmespath.compile(expression)
        except JMESPathError:
            what = Message("`{name}` is missing, or is not a JMESPath expression", name=name)
            remedy = Message("give a path such as data.results")
            raise InputError.at(self._path, None, what, remedy) from None


def _search(expression: ParsedResult, value: Any) -> Any:
    try:
        return expression.search(value)
    except (JMESPathError, TypeError) as error:
        raise ReplyError(
            "the path {path} does not fit the reply: {reason}",
            path=quoted(expression.expression),
            reason=str(error),
        ) from None


def _is_for_assessors(name: str, value: object) -> bool:
    is_vector = (
        isinstance(value, list)
        and len(value) >= _SHORTEST_VECTOR
        and isinstance(value[0], int | float)
    )
    return name not in _NOT_THE_DOCUMENTS and not is_vector
