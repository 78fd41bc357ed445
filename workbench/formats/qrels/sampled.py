"""NIST's sampled qrels: topic, 0, document, stratum and grade, which is -1 if not drawn."""

from collections.abc import Iterable

from workbench.formats.qrels.qrels_text import format_qrels
from workbench.rankings import Qrels


def format_sampled(qrels: Qrels, strata: Iterable[int]) -> str:
    """`strata` has a number for each row of the qrels."""
    plain = (line.rpartition(" ") for line in format_qrels(qrels, "trec").splitlines())
    return "".join(
        f"{pair} {stratum} {grade}\n"
        for (pair, _, grade), stratum in zip(plain, strata, strict=True)
    )
