"""Which run would lead after full judging? For two runs, a `VerdictReport` has the sentence."""

from workbench.answers.brief import Answer, trimmed
from workbench.messages import Message
from workbench.tables import Table


def sentence(leaderboard: Table) -> Message:
    first = leaderboard.records()[0]
    match first["against_next"]:
        case None:
            text = "{run} is forecast to score {forecast:.4f} by {measure}."
        case "better":
            text = "{run} is forecast to lead with {forecast:.4f} by {measure}, clear of the next."
        case "undecided":
            text = "{run} is forecast to lead with {forecast:.4f} by {measure}, as yet undecided."
        case _:
            text = "{run} is forecast to lead with {forecast:.4f} by {measure}, but not clearly."
    return Message(text, **first)


def answer(leaderboard: Table) -> Answer:
    return Answer(sentence(leaderboard), trimmed(leaderboard, without=["measure"]))
