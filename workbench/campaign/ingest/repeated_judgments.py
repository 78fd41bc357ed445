"""Telling which rows of a sheet or qrels file are news, so that an old file undoes nothing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from workbench.campaign.state.pair_judgments import JUDGMENT_COLUMNS, is_no_older, newest
from workbench.campaign.state.store import Store
from workbench.records import Judgment, Purpose

Key = tuple[str, str, str, int, bool]

_FURTHEST_AHEAD = 14 * 3600  # of any time zone
_JUST_BEFORE = 0.001


class Held(NamedTuple):
    judgment: Judgment
    stated_at: float | None  # the time in its file, which may have been ahead of the import's
    is_imported: bool


class Ledger:
    """All that some assessors have said so far, against which an import's rows are set."""

    def __init__(self, store: Store, assessors: Iterable[str], now: float) -> None:
        self.now = now
        self._held: defaultdict[Key, list[Held]] = defaultdict(list)
        sql = f"SELECT {JUDGMENT_COLUMNS}, stated_at, import_id FROM judgments WHERE assessor = ?"
        for name in assessors:
            for *fields, stated_at, import_id in store.execute(f"{sql} ORDER BY id", (name,)):
                judgment = Judgment._make(fields)
                self._held[key_of(judgment)].append(Held(judgment, stated_at, bool(import_id)))

    def news(self, given: list[Judgment]) -> list[Judgment]:
        """The rows that were never said before, even if something else has been said since."""
        if self._held:
            given = [one for one in given if not any(_repeats(one, old) for old in self._of(one))]
        # Times that are ahead all count as now, so the order saved must tell them apart.
        ahead = [one for one in given if one.made_at and one.made_at > self.now]
        others = [one for one in given if not one.made_at or one.made_at <= self.now]
        return others + sorted(ahead, key=lambda one: one.made_at or 0)

    def time_of(self, given: Judgment) -> float:
        """A time that is ahead counts as now, but never as later than a row that it precedes."""
        if (stated_at := given.made_at) is None:
            return self.now
        made_at = min(stated_at, self.now)
        for held in self._of(given):
            if held.stated_at is not None and stated_at <= held.stated_at:
                gap = _JUST_BEFORE if stated_at < held.stated_at else 0
                made_at = min(made_at, (held.judgment.made_at or 0) - gap)
        if stated_at > self.now and (rival := self._perhaps_later(given, stated_at)):
            made_at = min(made_at, (rival.made_at or 0) - _JUST_BEFORE)
        return made_at

    def rivals(self, new: Sequence[Judgment]) -> list[Judgment]:
        """Those of a pair on which their assessor has said something already, as they count."""
        if not self._held:
            return []
        return [one._replace(made_at=self.time_of(one)) for one in new if self._of(one)]

    def latest(self, given: Judgment) -> Judgment | None:
        """The same assessor's judgment of the pair that counts now."""
        return newest(held.judgment for held in self._of(given))

    def replaced_by(self, new: Judgment) -> Judgment | None:
        """The grade that counts now, if this judgment would put another in its place."""
        latest = self.latest(new)
        is_changed = latest and latest.grade not in (None, new.grade) and is_no_older(new, latest)
        return latest if is_changed else None

    def overruled(self, given: Sequence[Judgment], rivals: Sequence[Judgment]) -> list[Judgment]:
        """The rows whose grades will not count, because the campaign holds later ones."""
        if not self._held:
            return []
        counting = {key_of(one) for one in rivals if is_no_older(one, self.latest(one))}
        last = {key_of(one): one for one in given if self._of(one)}
        return [
            one
            for key, one in last.items()
            if key not in counting and (latest := self.latest(one)) and latest.grade != one.grade
        ]

    def _perhaps_later(self, given: Judgment, stated_at: float) -> Judgment | None:
        """A judgment at the desk that may be newer than a row whose time zone is not known.

        Once the pair has been imported, a row with a later time than that one's is a correction.
        """
        latest = self.latest(given)
        if latest is None or any(held.is_imported for held in self._of(given)):
            return None
        return latest if (latest.made_at or 0) > stated_at - _FURTHEST_AHEAD else None

    def _of(self, given: Judgment) -> Sequence[Held]:
        return self._held.get(key_of(given), ())


def key_of(judgment: Judgment) -> Key:
    """Of judgments with the same key, only the latest counts."""
    is_decision = judgment.purpose == Purpose.ADJUDICATION
    return judgment.topic_id, judgment.doc_id, judgment.assessor, judgment.round, is_decision


def _repeats(given: Judgment, held: Held) -> bool:
    is_alike = (given.grade, given.purpose) == (held.judgment.grade, held.judgment.purpose)
    if not is_alike or given.note not in ("", held.judgment.note):
        return False
    if given.made_at is None:
        return True
    made_at = held.judgment.made_at or 0
    if held.is_imported and held.stated_at is None:
        # Format 1 kept only the time of the import, where the file's was ahead of it.
        return 0 <= given.made_at - made_at <= _FURTHEST_AHEAD
    # A spreadsheet that saves the file again may drop the seconds.
    times = (made_at, held.stated_at or made_at)
    return any(given.made_at in (time, time // 1, time // 60 * 60) for time in times)
