"""How far is the judging?"""

from workbench.campaign.status.progress import Status
from workbench.messages import Message, counted


def sentence(now: Status) -> Message:
    pooled, finished, graded = map(now.total, ("pooled", "finished", "graded"))
    if pooled and graded:
        text = "Judging is {percent}% done ({finished:,} of {pooled}), and has found {relevant}."
    elif pooled:
        text = "Judging is {percent}% done ({finished:,} of {pooled})."
    elif graded:
        text = "Nothing is pooled, but the qrels hold {graded} and {relevant}."
    else:
        text = "Nothing is pooled or judged yet; the campaign has {runs} and {topics}."
    return Message(
        text,
        percent=100 * finished // max(pooled, 1),  # rounded down, so that 100% means all
        finished=finished,
        pooled=counted(pooled, "pooled pair"),
        graded=counted(graded, "judged pair"),
        relevant=counted(now.total("relevant"), "relevant document"),
        runs=counted(now.runs, "run"),
        topics=counted(now.total("topics"), "topic"),
    )
