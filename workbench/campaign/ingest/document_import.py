"""Importing documents."""

import json
from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from operator import itemgetter
from pathlib import Path

from workbench.campaign.contents import documents, runs
from workbench.campaign.contents.batched_import import Import, importing
from workbench.campaign.db.batches import in_batches, in_turns
from workbench.campaign.db.import_report import Added, OnProgress
from workbench.campaign.ingest.import_request import USUAL, ImportRequest, Only
from workbench.campaign.pool import adaptive, changed_documents, settling
from workbench.campaign.state.stale_marks import Cause
from workbench.campaign.state.store import Store
from workbench.errors import InputError, WorkbenchError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.source import are_ids, check_id
from workbench.messages import Message, Remedy, counted
from workbench.records import Document

Sourced = tuple[Path | str, Document]  # with the name of its source, for messages

# A batch is about a thousand passages, or a megabyte of longer documents.
_BATCH_SIZE = 1_200_000
_SIZE_OF_A_ROW = 900
_ROWS_IN_A_PART = 96  # a turn cannot end inside one
_SORTED_TOGETHER = 120_000_000
_SAMPLED_IDS = 1000
_COLUMNS = ("id", "import_id", "digest", "title", "url", "fields", "text")
_AS_JSON = json.JSONEncoder(ensure_ascii=False).encode


# The columns of `document_rows`, and then the size, source and line. A named tuple would take as
# long to make as a row takes to insert.
_Row = tuple[str, int, bytes | None, str, str, str, str, int, Path | str, int | None]
_ID, _SIZE = itemgetter(0), itemgetter(7)


def add(
    store: Store,
    paths: Iterable[Path | str],
    options: ReadOptions = DEFAULTS,
    request: ImportRequest = USUAL,
    on_progress: OnProgress | None = None,
) -> Added:
    from workbench.formats.texts.documents import read_documents

    wanted = None if request.only is None else wanted_ids(store, request.only)
    return add_records(store, read_documents(paths, options, wanted, on_progress), request)


def add_records(store: Store, records: Iterable[Sourced], request: ImportRequest = USUAL) -> Added:
    """`request.only` says that the records have been cut down to what the runs found."""
    with importing(store) as this:
        added, finish = stage(this, records, request)
        with this.last_commit():
            finish()
    changed = changed_documents.remarks(store) if request.replace else []
    return added._replace(remarks=[*_remarks(store), *changed])


def stage(
    this: Import, records: Iterable[Sourced], request: ImportRequest = USUAL
) -> tuple[Added, Callable[[], None]]:
    """Write the documents unseen. Call the function that is returned in the last commit."""
    store = this.store
    earlier = store.column("SELECT id FROM imports WHERE finished_at IS NOT NULL")
    seen = added = new_ids = 0
    for batch in _batches(_rows(records, this.id)):
        rows, replaced = _new_rows(this, batch, request.replace)
        _write(this, rows)
        seen += len(batch)
        added += len(rows)
        new_ids += len(rows) - replaced
    follows_runs = bool(new_ids) and (request.only is not None or _holds_only_found(this))

    def finish() -> None:
        _refuse_rival_texts(this, earlier)
        sql = "UPDATE imports SET new_documents = ?, follows_runs = ? WHERE id = ?"
        store.execute(sql, (new_ids, follows_runs, this.id))
        if added:
            store.mark_many_stale(cause=Cause.ANY if request.replace else Cause.NEW_TEXTS)

    return Added("document", added, seen - added), finish


def _write(this: Import, rows: list[_Row]) -> None:
    parts = (rows[at : at + _ROWS_IN_A_PART] for at in range(0, len(rows), _ROWS_IN_A_PART))
    for turn in in_turns(parts):
        with this.batch():
            for part in turn:
                columns = dict(zip(_COLUMNS, zip(*part, strict=True), strict=False))
                this.store.insert_many("document_rows", columns)


def _holds_only_found(this: Import) -> bool:
    """Whether the files were cut down to what runs found, going by a sample of the unpooled."""
    store = this.store
    unfound = set(
        store.column(
            "SELECT id FROM document_rows WHERE import_id = ? "
            "AND id NOT IN (SELECT doc_id FROM pairs) LIMIT ?",
            (this.id, _SAMPLED_IDS),
        )
    )
    for part in runs.documents_by_part(store, with_withdrawn=True):
        if not unfound:
            break
        unfound.difference_update(part.tolist())
    return not unfound


def wanted_ids(store: Store, only: Only) -> set[str]:
    if only == "retrieved":
        wanted = runs.retrieved_ids(store)
    else:
        wanted = adaptive.candidate_ids(store) | settling.candidate_ids(store)
    wanted.update(store.column("SELECT doc_id FROM pairs"))
    if not wanted and only == "pooled":
        raise WorkbenchError("no document has been pooled yet; build the pool first")
    if not wanted:
        raise WorkbenchError("no document has been retrieved yet; add the runs first")
    return wanted


def _rows(records: Iterable[Sourced], import_id: int) -> Iterator[_Row]:
    for path, (doc_id, text, title, url, given, line) in records:
        fields = _AS_JSON(dict(given)) if given else "{}"
        digest = None
        if title or url or given or text.strip():
            heading = title or ("" if text else doc_id)  # as the desk shows it
            shown = f"{heading}\0{url}\0{fields}\0{text}"
            digest = blake2b(shown.encode(), digest_size=16).digest()
        size = _SIZE_OF_A_ROW + len(text) + len(fields)
        yield doc_id, import_id, digest, title, url, fields, text, size, path, line


def _batches(rows: Iterable[_Row]) -> Iterator[list[_Row]]:
    """Ids that are near each other share pages of the index, so that a commit writes few."""
    for stretch in in_batches(rows, _SORTED_TOGETHER, _SIZE):
        yield from in_batches(sorted(stretch, key=_ID), _BATCH_SIZE, _SIZE)
        stretch.clear()  # in the order in which they were made, which is much the quickest


def _new_rows(this: Import, batch: list[_Row], replace: bool) -> tuple[list[_Row], int]:
    """The rows to write, and how many of them replace another text."""
    ids = list(map(_ID, batch))
    if not are_ids(ids):
        for doc_id, *_, path, line in batch:
            check_id(doc_id, "document", path, line)
    held = {
        doc_id: (import_id, digest)
        for doc_id, import_id, digest in this.store.execute(
            "SELECT d.id, import_id, digest FROM json_each(?) JOIN document_rows d ON d.id = value "
            "JOIN imports ON imports.id = import_id WHERE finished_at IS NOT NULL OR import_id = ? "
            "ORDER BY import_id",
            (json.dumps(ids), this.id),
        )
    }
    if not held and len(set(ids)) == len(ids):
        return batch, 0
    rows, replaced = [], 0
    for row in batch:
        doc_id, _, digest, *_, path, line = row
        if doc_id in held:
            import_id, held_digest = held[doc_id]
            if held_digest == digest:
                continue
            if import_id == this.id:
                what = Message("document {id!r} came earlier with another text", id=doc_id)
                raise InputError.at(path, line, what, Message("keep one text for each id"))
            if not replace and held_digest is not None:
                what = Message("document {id!r} is in the campaign with another text", id=doc_id)
                raise InputError.at(path, line, what, Remedy("choose to replace texts"))
            replaced += 1
        held[doc_id] = (this.id, digest)
        rows.append(row)
    return rows, replaced


def _refuse_rival_texts(this: Import, earlier: list[int]) -> None:
    """Two imports at once cannot see each other's rows, so the second to finish compares them."""
    clash = this.store.value(
        "SELECT rival.id FROM imports "
        "CROSS JOIN document_rows rival ON rival.import_id = imports.id "
        "CROSS JOIN document_rows mine ON mine.id = rival.id AND mine.import_id = :this "
        "WHERE finished_at IS NOT NULL AND imports.id != :this "
        "AND imports.id NOT IN (SELECT value FROM json_each(:earlier)) "
        "AND mine.digest IS NOT rival.digest",
        {"this": this.id, "earlier": json.dumps(earlier)},
    )
    if clash is not None:
        raise WorkbenchError(
            "another import has just added document {id!r} with another text; {remedy}",
            id=clash,
            remedy=Remedy("import again, and choose to replace texts"),
        )


def _remarks(store: Store) -> list[str]:
    lacking = store.column("SELECT DISTINCT doc_id FROM pairs WHERE pooled AND digest IS NULL")
    if not lacking:
        return []
    values = {"documents": counted(len(lacking), "pooled document"), "id": lacking[0]}
    example = documents.example_id(store)
    if example is None or store.value("SELECT 1 FROM pairs WHERE digest IS NOT NULL"):
        return [Message("{documents} still without text, such as {id!r}.", **values)]
    remark = Message(
        "{documents} still without text, such as {id!r}: no id matches, since the documents "
        "have ids like {example!r}.",
        example=example,
        **values,
    )
    return [remark]
