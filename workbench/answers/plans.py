"""What would a pool cost?"""

from workbench.answers.brief import Answer, Written, trimmed
from workbench.messages import Message, counted
from workbench.pooling.plan import LEARNED_OFFER, Cost, Plan, duration
from workbench.tables import Table

_USUAL_DEPTH = 10


def sentence(plan: Plan) -> str:
    """On the budget if there is one, or else on the greatest depth asked for."""
    if verdict := plan.verdict():
        return verdict
    cost = plan.cost(max(plan.request.depths, default=min(_USUAL_DEPTH, plan.deepest or 1)))
    if cost.judgments:
        text = "A pool of depth {depth} has {pairs}, and needs {judgments}: about {time}."
    else:
        text = "A pool of depth {depth} has {pairs}, and needs no more judgments."
    return Message(
        text,
        depth=cost.depth,
        pairs=counted(cost.pairs, "pair"),
        judgments=counted(cost.judgments, "judgment"),
        time=duration(cost.hours),
    )


def answer(plan: Plan) -> Answer:
    rows = [cost._replace(hours=Written(cost.hours, f"{cost.hours:.1f}")) for cost in plan.costs()]
    notes = [note for note in plan.as_table().notes if note not in (plan.verdict(), LEARNED_OFFER)]
    return Answer(sentence(plan), trimmed(Table(Cost._fields, rows, notes), keep=["judgments"]))
