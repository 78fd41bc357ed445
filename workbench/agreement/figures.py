"""Tables of agreement figures. In a `_binary` figure, grades count as relevant or not."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.agreement import coefficients
from workbench.agreement.coefficients import Distance, Figure, SharedPairs, Undefined
from workbench.agreement.confusion import Confusion, overlapping
from workbench.agreement.matrix import GradeMatrix
from workbench.arrays import Mask, Values
from workbench.errors import NotFoundError
from workbench.messages import Message, quoted
from workbench.tables import Table

BINARY = "_binary"
MOST_OVERLAPS = 200
Row = dict[str, str | int | Figure]

_ALONE = Undefined(Message("agreement and leniency need a pair that someone else has graded too"))
_UNTIMED = Undefined(Message("pace needs the time spent, and these judgments came without it"))
_UNCHECKED = Undefined(Message("accuracy needs a judgment of a pair with a known grade"))


@dataclass(frozen=True)
class Figures:
    """A table in which a figure may be undefined, for a reason."""

    columns: Sequence[str]
    rows: Sequence[Row]
    notes: Sequence[str] = ()

    @classmethod
    def listing(cls, statistics: Row, notes: Sequence[str] = ()) -> "Figures":
        rows: list[Row] = [{"statistic": name, "value": statistics[name]} for name in statistics]
        return cls(["statistic", "value"], rows, notes)

    def as_table(self) -> Table:
        names: dict[str, dict[str, None]] = defaultdict(dict)
        for row in self.rows:
            for column, cell in row.items():
                if isinstance(cell, Undefined):
                    names[cell.reason][str(row.get("statistic", column))] = None
        reasons = [
            Message("Undefined ({names}): {reason}.", names=", ".join(names[one]), reason=one)
            for one in names
        ]
        cells = [[row[column] for column in self.columns] for row in self.rows]
        rows = [[None if isinstance(one, Undefined) else one for one in row] for row in cells]
        return Table(self.columns, rows, [*reasons, *self.notes])


class AssessorActivity(NamedTuple):
    """What is known of one assessor besides the grades that count for agreement."""

    seconds: float | None = None  # the median
    known: Mapping[tuple[int, int], int] = {}  # pairs, by their grade and the known one


def overall(matrix: GradeMatrix, shared: SharedPairs, relevant_from: int, seed: int) -> Row:
    def figures(pairs: SharedPairs, **alphas: Distance) -> Row:
        found: Row = {"raw_agreement": coefficients.raw_agreements(*pairs.in_all)[0]}
        for name, distance in alphas.items():
            low, high = coefficients.alpha_interval(pairs, distance, seed)
            (found[name],) = coefficients.alphas(*pairs.in_all, distance)
            found |= {f"{name}_low": low, f"{name}_high": high}
        return found | {"fleiss_kappa": coefficients.fleiss_kappa(pairs)}

    binary = shared.binary(np.array(matrix.grades) >= relevant_from)
    return {
        "assessors": len(matrix.assessors),
        "judgments": int(matrix.times[matrix.pair].sum()),
        "graded_pairs": int(matrix.times @ matrix.counts.any(axis=1)),
        "shared_pairs": int(shared.times.sum()),
        **figures(shared, alpha_nominal="nominal", alpha_ordinal="ordinal"),
        # With only two values, both distances give the same alpha.
        **_binary(figures(binary, alpha="nominal")),
    }


def by_topic(shared: SharedPairs, is_relevant: Mask, topics: Sequence[str]) -> Figures:
    """`is_relevant` is by grade, and `topics` are all those that `shared` numbers."""
    graded, binary = shared.by_topic, shared.binary(is_relevant).by_topic
    columns = {
        "topic": [topics[number] for number in np.unique(shared.topic).tolist()],
        "shared_pairs": graded[1].sum(axis=1).tolist(),
        "raw_agreement": coefficients.raw_agreements(*graded),
        "alpha_nominal": coefficients.alphas(*graded, "nominal"),
        "alpha_ordinal": coefficients.alphas(*graded, "ordinal"),
        "raw_agreement_binary": coefficients.raw_agreements(*binary),
        "alpha_binary": coefficients.alphas(*binary, "nominal"),
    }
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    left_out = len(topics) - len(rows)
    note = Message("Topics with no shared pair are left out: {count:,}.", count=left_out)
    return Figures([*columns], rows, [note] if left_out else [])


def by_assessor(
    matrix: GradeMatrix, relevant_from: int, work: Mapping[str, AssessorActivity]
) -> Figures:
    graded, binary = _against_others(matrix), _against_others(matrix.binary(relevant_from))
    entries = dict(zip(matrix.assessors, _sums(matrix, 1).tolist(), strict=True))
    shared = dict(zip(matrix.assessors, _sums(matrix, matrix.others > 0).tolist(), strict=True))
    alone: Row = {"raw_agreement": _ALONE, "leniency": _ALONE}

    def row(name: str, done: AssessorActivity) -> Row:
        known = Confusion.of(done.known, matrix.grades)
        accuracy, binary_accuracy = (
            one.raw_agreement() if done.known else _UNCHECKED
            for one in (known, known.binary(relevant_from))
        )
        return {
            "assessor": name,
            "judgments": int(entries.get(name, 0)),
            "shared_pairs": int(shared.get(name, 0)),
            "known_pairs": known.pairs,
            "median_seconds": _UNTIMED if done.seconds is None else done.seconds,
            **graded.get(name, alone),
            "accuracy": accuracy,
            **_binary(binary.get(name, alone) | {"accuracy": binary_accuracy}),
        }

    return Figures([*row("", AssessorActivity())], [row(name, work[name]) for name in sorted(work)])


def by_two_assessors(matrix: GradeMatrix, relevant_from: int, only: str | None = None) -> Figures:
    """Those who share most come first. A crowd has far too many to list, except for `only` one."""
    both, notes = overlapping(matrix), []
    if only is not None:
        if only not in matrix.assessors:
            raise NotFoundError(
                "{name} has no grades that count; name another assessor", name=quoted(only)
            )
        index = matrix.assessors.index(only)
        others = both[(both == index).any(axis=1)].sum(axis=1) - index
        both = np.column_stack([np.full_like(others, index), others])
    elif len(both) > MOST_OVERLAPS:
        note = Message(
            "Of {count:,} combinations of two assessors, only the {most} that share "
            "most pairs are compared; choose an assessor to see all of theirs.",
            count=len(both),
            most=MOST_OVERLAPS,
        )
        both, notes = both[:MOST_OVERLAPS], [note]
    rows = [
        {"first": matrix.assessors[first], "second": matrix.assessors[second]}
        | of_two(Confusion.between(matrix, first, second), relevant_from)
        for first, second in both.tolist()
    ]
    return Figures(["first", "second", *_columns_of_two()], rows, notes)


def by_model(confusions: Mapping[str, Confusion], relevant_from: int) -> Figures:
    rows = [{"model": name} | of_two(confusions[name], relevant_from) for name in confusions]
    return Figures(["model", *_columns_of_two()], rows)


def of_two(confusion: Confusion, relevant_from: int) -> Row:
    def figures(one: Confusion, **weighted: Figure) -> Row:
        plain: Row = {"raw_agreement": one.raw_agreement(), "kappa": one.kappa()}
        return {**plain, **weighted, "leniency": one.leniency()}

    return {
        "shared_pairs": confusion.pairs,
        **figures(confusion, kappa_linear=confusion.kappa(1), kappa_quadratic=confusion.kappa(2)),
        **_binary(figures(confusion.binary(relevant_from))),
    }


def _columns_of_two() -> list[str]:
    return [*of_two(Confusion.of({}, [0, 1]), 1)]


def _against_others(matrix: GradeMatrix) -> dict[str, Row]:
    """Each assessor's mean agreement with the others who graded the same pairs, and leniency."""
    others, given = np.maximum(matrix.others, 1), matrix.given
    agreeing = (matrix.counts[matrix.pair, matrix.level] - 1) / others
    their_mean = ((matrix.counts @ np.array(matrix.grades))[matrix.pair] - given) / others
    is_shared = matrix.others > 0
    sums = (_sums(matrix, one * is_shared).tolist() for one in (1, agreeing, given - their_mean))
    return {
        name: {"raw_agreement": agreed / pairs, "leniency": surplus / pairs}
        for name, pairs, agreed, surplus in zip(matrix.assessors, *sums, strict=True)
        if pairs
    }


def _sums(matrix: GradeMatrix, values: NDArray[Any] | int) -> Values:
    return np.bincount(matrix.assessor, matrix.times[matrix.pair] * values).astype(np.float64)


def _binary(row: Row) -> Row:
    return {name + BINARY: cell for name, cell in row.items()}
