"""When the judging will be finished."""

import math
import time
from typing import NamedTuple

from workbench.campaign.pool import planning, settling
from workbench.campaign.state.store import Store
from workbench.messages import Message, counted, joined
from workbench.pooling.plan import duration
from workbench.records import Purpose

_DAY = 24 * 3600
_RECENT_DAYS = 7


class TimeLeft(NamedTuple):
    judgments: int  # still needed
    seconds_each: float
    pace_source: str
    each_day: float | None  # None until there is a recent day of judging to go by

    @property
    def hours(self) -> float:
        return self.judgments * self.seconds_each / 3600

    @property
    def days(self) -> int | None:
        return math.ceil(self.judgments / self.each_day) if self.each_day else None

    @property
    def message(self) -> Message:
        values = {
            "time": duration(self.hours),
            "seconds": self.seconds_each,
            "source": self.pace_source,
        }
        work = Message(
            "About {time} of judging to go, at {seconds:g} s a judgment ({source}).", **values
        )
        if not (self.days and self.each_day):
            return work
        rate = f"{self.each_day:.1f}" if self.each_day < 10 else f"{self.each_day:,.0f}"
        values = {"rate": rate, "days": counted(self.days, "day")}
        return joined(
            [work, Message("At the recent rate of {rate} a day, that is {days}.", **values)]
        )


def verdicts_to_come(store: Store) -> list[settling.SettlingStep]:
    """The pool holds only the present round of each, so its figures understate their work."""
    return [step for step in settling.active_steps(store) if step.to_go]


def estimate(store: Store, missing: int) -> TimeLeft | None:
    if not missing:
        return None
    judgments = max([missing, *(step.to_go for step in verdicts_to_come(store))])
    pace = planning.pace(store)
    return TimeLeft(judgments, pace.seconds, pace.source, _each_day(store))


def _each_day(store: Store) -> float | None:
    """People's grades at the desk in the last week. Less than a day would leave out the nights."""
    now = time.time()
    ((recent, first),) = store.rows(
        "SELECT count(*) FILTER (WHERE made_at > ?), min(made_at) FROM judgment_rows "
        "WHERE import_id IS NULL AND purpose = ? AND grade NOT NULL "
        "AND assessor NOT IN (SELECT name FROM people WHERE is_model OR excluded)",
        (now - _RECENT_DAYS * _DAY, Purpose.GRADE),
    )
    if not recent or now - first < _DAY:
        return None
    return float(recent / min((now - first) / _DAY, _RECENT_DAYS))
