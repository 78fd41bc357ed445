"""Judgments and known grades that come from files."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from workbench.campaign.contents import past_imports, people
from workbench.campaign.contents.batched_import import Import, importing
from workbench.campaign.db.import_report import Added, OnProgress
from workbench.campaign.ingest import judgment_log_import
from workbench.campaign.ingest.import_request import USUAL, ImportRequest
from workbench.campaign.ingest.repeated_judgments import Key, Ledger, key_of
from workbench.campaign.state import rounds
from workbench.campaign.state.pair_judgments import stored_judgments
from workbench.campaign.state.stale_marks import Cause
from workbench.campaign.state.store import Store
from workbench.errors import InputError, WorkbenchError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.source import check_id, expand, stem
from workbench.formats.pairs.cells import pair_name
from workbench.formats.pairs.pair_files import PairFile
from workbench.formats.qrels.judgment_log import LogEntry, is_judgment_log, read_judgment_log
from workbench.formats.qrels.reader import judgments_in
from workbench.messages import Message, Remedy, counted
from workbench.records import Judgment, Scale

_JUDGMENTS_AT_ONCE = 2000
_PAIR_AND_ASSESSOR = attrgetter("topic_id", "doc_id", "assessor")


# By file: the judgments of assessors whose names may well be somebody else's too.
_Unsure = dict[Path, list[Judgment]]


class _Given(NamedTuple):
    judgments: list[Judgment]  # of sheets and qrels
    logs: list[list[LogEntry]]  # each is another campaign's export
    unsure: _Unsure


def add(
    store: Store,
    paths: Iterable[Path | str],
    options: ReadOptions = DEFAULTS,
    request: ImportRequest = USUAL,
    on_progress: OnProgress | None = None,
) -> Added:
    """Each judgment is the request's assessor's, else its assessor column's, else its file's."""
    scale = store.settings.scale
    files = _read(store, paths, options, request.assessor)
    return _add(store, files, scale, request.is_model, on_progress)


def add_records(store: Store, records: Iterable[Judgment], is_model: bool = False) -> Added:
    """Judgments, or a model's labels, each of which names its assessor."""
    given, scale = list(records), store.settings.scale
    _check_records(given, scale)
    return _add(store, _Given(given, [], {}), scale, is_model, None)


def _check_records(given: Sequence[Judgment], scale: Scale) -> None:
    for one in given:
        check_id(one.topic_id, "topic", one.assessor, None)
        check_id(one.doc_id, "document", one.assessor, None)
        if one.grade is not None and one.grade not in scale.values:
            what = Message(
                "the grade {grade!r} is not on the scale {scale}", grade=one.grade, scale=scale
            )
            raise InputError.at(one.assessor, None, what, Message("give one that is"))


def _add(
    store: Store, read: _Given, scale: Scale, is_model: bool, on_progress: OnProgress | None
) -> Added:
    """`scale` is the one against which the grades were checked."""
    given, logs, unsure = read
    entries = [entry for in_file in logs for entry in in_file]
    if entries and is_model:
        raise _names_are_given()
    names = sorted({judgment.assessor for judgment in given})
    everyone = {*names, *(entry.judgment.assessor for entry in entries)}
    for name in everyone:
        people.check_name(name)
    now = time.time()
    ledger, present = Ledger(store, everyone, now), _in_present_rounds(store, given)
    unheld = judgment_log_import.not_yet_held(store, logs) if entries else []
    new = unheld + ledger.news(present)
    undos = {entry.judgment for entry in entries if entry.restores}
    rivals = ledger.rivals(new)
    _refuse_unsure_replacements(ledger, rivals, unsure)
    remarks = _remarks_on_overruled(ledger.overruled(present, rivals))
    with importing(store) as this:
        for start in range(0, len(new), _JUDGMENTS_AT_ONCE):
            _stage(this, new[start : start + _JUDGMENTS_AT_ONCE], ledger, undos)
            if on_progress:
                on_progress(min(1, (start + _JUDGMENTS_AT_ONCE) / len(new)))
        judged = sorted({one.topic_id for one in new})
        unknown = store.unknown_topics(judged)
        with this.last_commit():
            if store.settings.scale != scale:
                raise WorkbenchError("the scale changed during the import; run it again")
            if entries:
                remarks += judgment_log_import.adopt_facts(store, entries, this.id)
            for name in names:
                judgment_log_import.enrol_judge(store, name, is_model)
            store.mark_stale(unknown)
            # A log may also change what is known of people and topics.
            store.mark_many_stale(judged, Cause.ANY if entries else Cause.NEW_JUDGMENTS, this.id)
    return Added("judgment", len(new), len(given) + len(entries) - len(new), remarks=remarks)


def _stage(this: Import, new: list[Judgment], ledger: Ledger, undos: set[Judgment]) -> None:
    columns: dict[str, Sequence[object]] = dict(
        zip(Judgment._fields, zip(*new, strict=True), strict=True)
    )
    columns["stated_at"] = [ledger.now if one is None else one for one in columns["made_at"]]
    columns["made_at"] = list(map(ledger.time_of, new))
    columns["import_id"] = [this.id] * len(new)
    if undos:
        columns["restores"] = [one in undos for one in new]
    with this.batch():
        this.store.insert_many("judgment_rows", columns)


def add_known_grades(
    store: Store, paths: Iterable[Path | str], options: ReadOptions = DEFAULTS
) -> Added:
    """Pairs to mix in unmarked, to check assessors. These grades never enter the qrels."""
    judgments, _, _ = _read(store, paths, options, "known", allow_logs=False)
    return add_known_records(store, judgments)


def add_known_records(store: Store, judgments: Sequence[Judgment]) -> Added:
    _check_records(judgments, store.settings.scale)
    given = {(one.topic_id, one.doc_id): one.grade for one in judgments}
    with store.transaction():
        held = {(t, d): grade for t, d, grade in store.execute("SELECT * FROM known_grades")}
        new = [
            (*pair, grade) for pair, grade in given.items() if grade not in (None, held.get(pair))
        ]
        store.mark_stale({topic_id for topic_id, *_ in new})
        past_imports.note_known_grades(store, [(topic, doc) for topic, doc, _ in new])
        store.execute_many("INSERT OR REPLACE INTO known_grades VALUES (?, ?, ?)", new)
    return Added("known grade", len(new), len(given) - len(new))


def _read(
    store: Store,
    paths: Iterable[Path | str],
    options: ReadOptions,
    assessor: str | None,
    allow_logs: bool = True,
) -> _Given:
    files, scale = _Given([], [], {}), store.settings.scale
    sheets: dict[Path, list[Judgment]] = {}
    numbered: list[tuple[Path, list[LogEntry]]] = []
    for path in sorted(expand(paths)):
        file = PairFile(path, options)
        if is_judgment_log(file):
            if not allow_logs:
                raise WorkbenchError(
                    "known grades are one for each pair; give qrels, not judgments"
                )
            entries = read_judgment_log(file, options, scale)
            if not judgment_log_import.is_numbered(entries):
                if assessor:
                    raise _names_are_given()
            elif assessor:
                entries = judgment_log_import.named_after(assessor, entries)
            else:
                numbered.append((path, entries))
            files.logs.append(entries)
            continue
        read, are_named = judgments_in(file, options, scale, assessor or stem(path))
        if are_named and assessor:
            _refuse_merging(path, read)
            read = [one._replace(assessor=assessor) for one in read]
        elif not are_named and not assessor:
            files.unsure[path] = read
        sheets[path] = read
        files.judgments.extend(read)
    _refuse_contradictions(sheets, files.unsure)
    files.unsure.update(judgment_log_import.strangers(store, numbered))
    # The latest export has the last word, whatever the files are called.
    files.logs.sort(key=lambda rows: max((e.judgment.made_at or 0 for e in rows), default=0))
    return files


def _names_are_given() -> WorkbenchError:
    return WorkbenchError(
        "a campaign's exported judgments say who made each, and which are a model's; {remedy}",
        remedy=Remedy("name no assessor, and do not mark them as a model's"),
    )


def _refuse_merging(path: Path, judgments: Iterable[Judgment]) -> None:
    """Under one name, only the last of several assessors' grades for a pair would count."""
    firsts: dict[tuple[str, str], Judgment] = {}
    for one in judgments:
        if (first := firsts.setdefault(one[:2], one)).grade != one.grade:
            what = Message(
                "{first!r} and {second!r} give {pair} different grades",
                first=first.assessor,
                second=one.assessor,
                pair=pair_name(*one[:2]),
            )
            remedy = Message("import these as judgments under their own names, or keep one grade")
            raise InputError.at(path, None, what, remedy)


def _refuse_contradictions(sheets: dict[Path, list[Judgment]], unsure: _Unsure) -> None:
    """Two files may give an assessor two grades for a pair only if their times tell the later."""
    files_of = Counter(name for read in sheets.values() for name in {one.assessor for one in read})
    if max(files_of.values(), default=0) < 2:
        return
    unsure_files = _files_of(unsure)
    earlier: dict[Key, tuple[Path, Judgment]] = {}
    for path, read in sheets.items():
        for key, last in {key_of(one): one for one in read if files_of[one.assessor] > 1}.items():
            other_path, other = earlier.setdefault(key, (path, last))
            is_unordered = None in (other.made_at, last.made_at) or key[:3] in unsure_files
            if other.grade != last.grade and is_unordered:
                raise _contradiction(path, last, other, other_path)


def _files_of(unsure: _Unsure) -> dict[tuple[str, str, str], Path]:
    return {_PAIR_AND_ASSESSOR(one): path for path, read in unsure.items() for one in read}


def _contradiction(path: Path, one: Judgment, other: Judgment, other_path: Path) -> InputError:
    what = Message(
        "{assessor!r} gives {pair} grade {one} here and {other} in {file}",
        assessor=one.assessor,
        one=one.grade,
        pair=pair_name(*one[:2]),
        other=other.grade,
        file=other_path,
    )
    remedy = Remedy("import the files one at a time, the newer last, and name the assessor of each")
    return InputError.at(path, None, what, remedy)


def _refuse_unsure_replacements(
    ledger: Ledger, rivals: Sequence[Judgment], unsure: _Unsure
) -> None:
    """Two people's files may both be called qrels.txt, and every anonymous export has a 1."""
    files = _files_of(unsure) if rivals else {}
    for judgment in rivals:
        path = files.get(_PAIR_AND_ASSESSOR(judgment))
        if path and (old := ledger.replaced_by(judgment)):
            what = Message(
                "this would replace the grades of {assessor!r}, such as the {grade} for "
                "{pair}, but the file does not say that it is the same person's",
                assessor=old.assessor,
                grade=old.grade,
                pair=pair_name(*old[:2]),
            )
            raise InputError.at(path, None, what, Remedy("name its assessor"))


def _remarks_on_overruled(overruled: Sequence[Judgment]) -> list[str]:
    if not overruled:
        return []
    first = overruled[0]
    remark = Message(
        "The campaign keeps a later judgment in place of {grades} given here, such as the "
        "{grade} by {assessor!r} for {pair}. To go back to such a grade, give its row "
        "the present time in a time column.",
        grades=counted(len(overruled), "grade"),
        grade=first.grade,
        assessor=first.assessor,
        pair=pair_name(*first[:2]),
    )
    return [remark]


def _in_present_rounds(store: Store, given: list[Judgment]) -> list[Judgment]:
    """Of a topic or pair that is being judged again, grades count in the new round.

    An assessor's are left out if they only repeat an earlier round, as an old file does.
    """
    reopened = rounds.reopened_topics(store)
    if not reopened:
        return given
    present = [
        one._replace(round=rounds.of_pair(store, one[:2])) if one.topic_id in reopened else one
        for one in given
    ]
    stored = (
        one for topic_id in reopened for one in stored_judgments(store, "topic_id = ?", (topic_id,))
    )
    held = {one[:4] for one in stored if one.round < rounds.of_pair(store, one[:2])}
    afresh = {(one.topic_id, one.assessor, one.round) for one in present if one[:4] not in held}
    return [one for one in present if (one.topic_id, one.assessor, one.round) in afresh]
