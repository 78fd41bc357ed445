"""Importing classes of near-copies, within which one grade is shared."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from pathlib import Path

from workbench.campaign.contents.batched_import import Import, importing
from workbench.campaign.db.batches import in_batches
from workbench.campaign.db.import_report import Added
from workbench.campaign.ingest.document_import import wanted_ids
from workbench.campaign.ingest.import_request import USUAL, ImportRequest
from workbench.campaign.state.store import Store
from workbench.errors import InputError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.source import expand
from workbench.formats.texts.copy_classes import Member, read_classes
from workbench.messages import Message

NOUN = "class member"

_ROWS_IN_A_BATCH = 2000
_IS_HELD = """SELECT 1 FROM class_imports JOIN imports ON id = import_id
    WHERE digest = ? AND finished_at NOT NULL"""


def add(
    store: Store,
    paths: Iterable[Path | str],
    options: ReadOptions = DEFAULTS,
    request: ImportRequest = USUAL,
) -> Added:
    """A class's name means something only in its own file. The same files again add nothing."""
    wanted = None if request.only is None else wanted_ids(store, request.only)
    content, size = blake2b(digest_size=16), 0
    with importing(store) as this:
        for number, path in enumerate(expand(paths)):
            read = read_classes(path, options)
            kept = (one for one in read if wanted is None or one.doc_id in wanted)
            for batch in in_batches(kept, _ROWS_IN_A_BATCH, lambda _: 1):
                rows = [(one.doc_id, this.id, f"{number} {one.class_name}") for one in batch]
                content.update(repr([(doc_id, name) for doc_id, _, name in rows]).encode())
                size += _write(this, path, batch, rows)
        if not size or store.value(_IS_HELD, (content.digest(),)):
            return Added(NOUN, 0, size)
        example = store.value("SELECT doc_id FROM class_rows WHERE import_id = ?", (this.id,))
        with this.last_commit():
            sql = "INSERT INTO class_imports VALUES (?, ?, ?, ?)"
            store.execute(sql, (this.id, content.digest(), size, example))
            # Any topic may gain a member of a class while this import runs.
            store.mark_many_stale()
    copies = store.value("SELECT count(*) FROM live_pairs WHERE copy_of NOT NULL")
    remark = Message("Pooled pairs that now take the grade of a copy: {count:,}.", count=copies)
    return Added(NOUN, size, remarks=[remark])


def _write(
    this: Import, path: Path, batch: Sequence[Member], rows: Sequence[tuple[str, int, str]]
) -> int:
    """Returns the number of new rows, since a line may be repeated."""
    store = this.store
    with this.batch():
        before = store.connection.total_changes
        store.execute_many("INSERT OR IGNORE INTO class_rows VALUES (?, ?, ?)", rows)
        added = store.connection.total_changes - before
    is_elsewhere = "SELECT 1 FROM class_rows WHERE doc_id = ? AND import_id = ? AND class != ?"
    for member, row in zip(batch, rows, strict=True) if added < len(rows) else ():
        if store.value(is_elsewhere, row):
            what = Message("document {id!r} came earlier in another class", id=member.doc_id)
            remedy = Message("list it once, with its class first")
            raise InputError.at(path, member.line, what, remedy)
    return added
