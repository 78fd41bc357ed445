"""A query log's counts, which topics carry as a field: weights for the means, and a sample."""

import functools
import re
from collections.abc import Container, Iterable, Sequence

from workbench.errors import WorkbenchError
from workbench.formats.io.columns import candidates, plain
from workbench.messages import quoted
from workbench.records import Topic
from workbench.seeded import draw

COUNT = "count"
WEIGHT = "weight"  # the searches that a sampled topic stands for, its own among them
_COUNT_NAMES = (
    "counts? querycount searchcount frequency freq searches totalsearches searchvolume 검색수 횟수"
    " > volume impressions n"
)
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|all|합계|총계|총합계?|전체):?")
_WHOLE_NUMBER = re.compile(r"(\d{1,15}|\d{1,3}(,\d{3}){1,4})(\.0)?")
_NUMBER = re.compile(r"\d{1,15}(\.\d*)?(e-\d+)?")


@functools.lru_cache(maxsize=64)
def named(family: str, *names: str) -> list[str]:
    """Those of `names` that have the best claim, among a `family` of usual names."""
    return [names[at] for at in candidates(list(map(plain, names)), [family])]


def count_field(field_names: Iterable[str]) -> str | None:
    return next(iter(named(_COUNT_NAMES, *field_names)), None)


def has_count(field_names: Sequence[str]) -> bool:
    return WEIGHT in field_names or count_field(field_names) is not None


def searches_in(row: Topic) -> int | None:
    """A row of a log that has no counts is one search. None where its count is no number."""
    name = count_field(row.fields)
    text = "1" if name is None else str(row.fields[name]).strip()
    return int(text.replace(",", "").removesuffix(".0")) if _WHOLE_NUMBER.fullmatch(text) else None


def summed(*rows: Topic, without: Container[str] = ()) -> Topic:
    """The first row, with the count of all. A bad count is kept, and refused if it is ever used."""
    counts = list(map(searches_in, rows))
    id, title, fields = rows[counts.index(None) if None in counts else 0]
    name = count_field(fields) or COUNT
    kept = {key: it for key, it in fields.items() if key not in without or key in (name, WEIGHT)}
    total = {} if None in counts else {name: str(sum(filter(None, counts)))}
    return Topic(id, title, kept | total)


def without_total(topics: list[Topic]) -> list[Topic]:
    """Less a spreadsheet's last row of totals. Its count tells it from a search for that word."""
    *others, last = topics
    if not (others and count_field(last.fields) and _TOTAL.fullmatch(last.id)):
        return topics
    is_total = (searches_in(last) or 0) >= sum(searches_in(one) or 0 for one in others)
    return others if is_total else topics


def weights_of(topics: Iterable[Topic]) -> dict[str, float]:
    """Of the topics that have a weight or a count."""
    weights = {one.id: weight for one in topics if (weight := _weight(one)) is not None}
    if not weights:
        raise WorkbenchError(
            "no topic has a count; give topics from a query log, with a column called count or a "
            "row for each search"
        )
    return weights


def sample(topics: Sequence[Topic], size: int, seed: int) -> list[Topic]:
    """Priority sampling (Duffield, Lund and Thorup, 2007), whose weights give unbiased totals.

    A query's luck depends only on the seed and its id, so a later log draws mostly the same ones.
    """
    counts = {one.id: _weight(one) for one in topics}
    if all(count is None for count in counts.values()):
        counts = dict.fromkeys(counts, 1.0)
    priorities = {
        id: count / (1 - draw(seed, "topic sample", id)) for id, count in counts.items() if count
    }
    ranked = sorted(priorities, key=lambda id: (-priorities[id], id))
    drawn, threshold = set(ranked[:size]), priorities[ranked[size]] if ranked[size:] else 0.0
    return [with_weight(t, max(counts[t.id] or 0, threshold)) for t in topics if t.id in drawn]


def with_weight(topic: Topic, weight: float) -> Topic:
    return topic._replace(fields={**topic.fields, WEIGHT: repr(round(float(weight), 6))})


def _weight(topic: Topic) -> float | None:
    name = WEIGHT if WEIGHT in topic.fields else count_field(topic.fields)
    if name is None:
        return None
    text = str(topic.fields[name]).strip()
    if name == WEIGHT and _NUMBER.fullmatch(text):
        return float(text)
    if name != WEIGHT and (count := searches_in(topic)) is not None:
        return count
    what = "the {field} of topic {topic} is {value}; write a number such as 1200"
    raise WorkbenchError(what, field=name, topic=quoted(topic.id), value=quoted(text))
