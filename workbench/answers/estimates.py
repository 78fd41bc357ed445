"""How many relevant documents are there, and what precision and recall do the runs truly have?"""

from workbench.analysis.estimates import Estimates
from workbench.answers.brief import Answer
from workbench.messages import Message, joined
from workbench.tables import Table


def sentence(found: Estimates) -> Message:
    total, low, high = found.relevant.at(0)
    return Message(
        "The runs' top {depth:,} hold about {total:,.0f} relevant documents (95% interval "
        "{low:,.0f} to {high:,.0f}), and the sample found {found:,} of them.",
        depth=found.candidates,
        total=total,
        low=low,
        high=high,
        found=found.found,
    )


def answer(found: Estimates) -> Answer:
    """A row for each run, the most precise first, with each interval beside its figure."""
    columns = [f"{name}@{at.cutoff}" for at in found.cutoffs for name in ("P", "SummedR")]
    first = found.cutoffs[0]
    order = sorted(
        range(len(found.runs)), key=lambda run: (first.outside[run], -first.precision.value[run])
    )
    rows = [
        [
            found.runs[index],
            *(
                None if at.outside[index] else _with_interval(*estimate.at(index))
                for at in found.cutoffs
                for estimate in (at.precision, at.recall)
            ),
        ]
        for index in order
    ]
    return Answer(sentence(found), Table(["run", *columns], rows, [joined(found.notes())]))


def _with_interval(value: float, low: float, high: float) -> str:
    return f"{value:.3f}" + (f" ({low:.3f}-{high:.3f})" if low < high else "")
