"""Judgments and known grades that come from files."""

import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from workbench.campaign import history_import, pairs, people
from workbench.campaign.imports import importing
from workbench.campaign.reports import Added, OnProgress
from workbench.campaign.standings import JUDGMENT_COLUMNS, history, newest
from workbench.campaign.store import Store
from workbench.errors import InputError, WorkbenchError
from workbench.formats.history import Entry, is_history, read_history
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.pair_files import PairFile
from workbench.formats.qrels import judgments_in
from workbench.formats.source import expand, stem
from workbench.records import Judgment, Purpose

_JUDGMENTS_IN_A_BATCH = 1000
_INSERT = (
    f"INSERT INTO judgment_rows ({JUDGMENT_COLUMNS}, import_id) "
    f"VALUES ({'?, ' * len(Judgment._fields)}?)"
)

_Key = tuple[str, str, str, int, bool]


def add(
    store: Store,
    paths: Iterable[Path | str],
    options: ReadOptions = DEFAULTS,
    *,
    assessor: str | None = None,
    is_model: bool = False,
    on_progress: OnProgress | None = None,
) -> Added:
    """Each judgment is `assessor`'s, else that of its assessor column, else of its file's name."""
    scale = store.settings.scale
    given, histories = _read(store, paths, options, assessor)
    entries = [entry for in_file in histories for entry in in_file]
    if entries and (assessor or is_model):
        raise WorkbenchError(
            "a campaign's exported judgments say who made each, and which are a model's; "
            "leave out --assessor and --model"
        )
    names = sorted({judgment.assessor for judgment in given})
    for name in {*names, *(entry.judgment.assessor for entry in entries)}:
        people.check_name(name)
    new = history_import.not_yet_held(store, histories) if entries else []
    new += _not_yet_held(store, _in_present_rounds(store, given))
    now, remarks = time.time(), []
    with importing(store) as this:
        for start in range(0, len(new), _JUDGMENTS_IN_A_BATCH):
            batch = new[start : start + _JUDGMENTS_IN_A_BATCH]
            rows = [(*one._replace(made_at=min(one.made_at or now, now)), this.id) for one in batch]
            with this.batch():
                store.execute_many(_INSERT, rows)
            if on_progress:
                on_progress((start + len(batch)) / len(new))
        with this.last_commit():
            if store.settings.scale != scale:
                raise WorkbenchError("the scale changed during the import; run it again")
            if entries:
                remarks = history_import.adopt_facts(store, entries, this.id)
            for name in names:
                history_import.enrol_judge(store, name, is_model)
            pairs.mark_stale(store, {judgment.topic_id for judgment in new})
    pairs.catch_up(store)
    return Added("judgment", len(new), len(given) + len(entries) - len(new), remarks=remarks)


def add_known_grades(
    store: Store, paths: Iterable[Path | str], options: ReadOptions = DEFAULTS
) -> Added:
    """Pairs to mix in unmarked, to check assessors. These grades never enter the qrels."""
    judgments, histories = _read(store, paths, options, "known")
    if histories:
        raise WorkbenchError("known grades are one for each pair; give qrels, not judgments")
    given = {(one.topic_id, one.doc_id): one.grade for one in judgments}
    with store.transaction():
        held = {(t, d): grade for t, d, grade in store.execute("SELECT * FROM known_grades")}
        new = [
            (*pair, grade) for pair, grade in given.items() if grade not in (None, held.get(pair))
        ]
        pairs.mark_stale(store, {topic_id for topic_id, *_ in new})
        store.execute_many("INSERT OR REPLACE INTO known_grades VALUES (?, ?, ?)", new)
    pairs.catch_up(store)
    return Added("known grade", len(new), len(given) - len(new))


def _read(
    store: Store, paths: Iterable[Path | str], options: ReadOptions, assessor: str | None
) -> tuple[list[Judgment], list[list[Entry]]]:
    """The judgments of plain files, and each file that is another campaign's whole history."""
    judgments: list[Judgment] = []
    histories = []
    earlier: dict[_Key, tuple[Path, Judgment]] = {}
    for path in sorted(expand(paths)):
        name, file = stem(path), PairFile(path, options)
        if is_history(file):
            histories.append(read_history(file, options, store.settings.scale))
            continue
        in_file = [
            judgment._replace(assessor=assessor or judgment.assessor or name)
            for judgment in judgments_in(file, options, store.settings.scale)
        ]
        for key, last in {_key(judgment): judgment for judgment in in_file}.items():
            other_path, other = earlier.setdefault(key, (path, last))
            if other.grade != last.grade and None in (other.made_at, last.made_at):
                what = (
                    f"{last.assessor!r} gives document {last.doc_id!r} of topic {last.topic_id!r} "
                    f"grade {last.grade} here and {other.grade} in {other_path}"
                )
                remedy = "import the files one at a time, the newer last, or name each --assessor"
                raise InputError.at(path, None, what, remedy)
        judgments += in_file
    # The latest export has the last word, whatever the files are called.
    histories.sort(key=lambda entries: max((e.judgment.made_at or 0 for e in entries), default=0))
    return judgments, histories


def _in_present_rounds(store: Store, given: list[Judgment]) -> list[Judgment]:
    """Of a topic that is being judged again, grades count in the new round.

    An assessor's are left out if they only repeat an earlier round, as an old file does.
    """
    rounds = {row[0]: row[1] for row in store.rows("SELECT id, round FROM topics WHERE round > 1")}
    if not rounds:
        return given
    earlier = (history(store, "topic_id = ? AND round < ?", present) for present in rounds.items())
    held = {one[:4] for of_topic in earlier for one in of_topic}
    afresh = {(one.topic_id, one.assessor) for one in given if one[:4] not in held}
    return [
        one._replace(round=rounds[one.topic_id]) if one.topic_id in rounds else one
        for one in given
        if (one.topic_id, one.assessor) in afresh
    ]


def _not_yet_held(store: Store, given: list[Judgment]) -> list[Judgment]:
    """Adding a file twice changes nothing."""
    held, in_files = defaultdict(list), defaultdict(list)
    for name in {judgment.assessor for judgment in given}:
        for judgment in history(store, "assessor = ?", (name,)):
            held[_key(judgment)].append(judgment)
    if not held:
        return given
    for judgment in given:
        in_files[_key(judgment)].append(judgment)
    changed = {key for key, mine in in_files.items() if _is_news(mine, held[key])}
    return [judgment for judgment in given if _key(judgment) in changed]


def _is_news(given: list[Judgment], held: list[Judgment]) -> bool:
    if given[-1].made_at is not None:
        return any(judgment not in held for judgment in given)
    latest = newest(held)
    return latest is None or latest._replace(made_at=None) != given[-1]


def _key(judgment: Judgment) -> _Key:
    is_decision = judgment.purpose == Purpose.ADJUDICATION
    return judgment.topic_id, judgment.doc_id, judgment.assessor, judgment.round, is_decision
