"""What would a budget have bought?"""

from workbench.answers.brief import Answer
from workbench.messages import Message
from workbench.tables import Table


def answer(table: Table) -> Answer:
    """From the table of a strategy's progress, of its fairness, or of a sample's estimates."""
    rows = table.records()
    if "share_found" in table.columns:
        text = "A budget of {budget:,} a topic finds {share:.0%} of the relevant documents."
        last = rows[-1]
        return Answer(Message(text, budget=last["budget"], share=last["share_found"] or 0), table)
    if "truth" in table.columns:
        text = "The sample puts the relevant documents at {estimate:,.0f}; there are {truth:,.0f}."
        return Answer(Message(text, **rows[0]), table)
    by_drop = sorted(table.rows, key=lambda row: -int(row[1] or 0))
    text = "The largest fall in rank of a team that is left out of the pool is {places}."
    return Answer(Message(text, places=by_drop[0][1]), Table(table.columns, by_drop, table.notes))
