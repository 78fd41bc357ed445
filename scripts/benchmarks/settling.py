"""What judging until settled costs in a campaign, beside batches of 20 chosen in Python.

One assessor gives the official grades through the judging API, and the step is advanced after
every grade, as a server does it.
"""

import random
import tempfile
from dataclasses import replace
from itertools import groupby, permutations
from pathlib import Path

from scipy.stats import ttest_rel

import workbench
from workbench.campaign.contents import people
from workbench.campaign.pool import settling
from workbench.campaign.state.store import Store
from workbench.formats.runs.run_text import format_run
from workbench.records import Pair
from workbench.web.app import create_app
from workbench.web.support import connections

from .forecasting import BATCH, CAMPAIGNS, CLOSE, CONTESTS, MEASURE, Campaign
from .measuring import report


def main(data: Path) -> None:
    rows = [row for folder in CAMPAIGNS for row in measure(Campaign.read(data, folder))]
    report(["campaign", "dealing", "cost", "wrong (reversed)", "pairs in a visit"], rows)


def measure(campaign: Campaign) -> list[list[str]]:
    means = {name: scores.mean() for name, scores in campaign.truth().items()}
    close = [
        replace(campaign, runs=[first, second])
        for first, second in permutations(campaign.runs, 2)
        if abs(means[first.name] - means[second.name]) < CLOSE
    ]
    contests = random.Random(0).sample(close, min(CONTESTS, len(close)))
    pool = sum(len(contest.pool()) for contest in contests)
    rows = []
    for dealing, play in (("batches", in_batches), ("live", live)):
        spent = visits = wrong = backward = 0
        for contest in contests:
            verdict, judged = play(contest)
            truth = contest.truth()
            first, second = (truth[run.name] for run in contest.runs)
            test = ttest_rel(first, second)
            is_backward = verdict == ("worse" if test.statistic > 0 else "better")
            is_clear = verdict != "no clear difference"
            missed = not test.pvalue < 0.10 if is_clear else test.pvalue < 0.02
            spent += len(judged)
            visits += len(list(groupby(topic for topic, _ in judged)))
            wrong += bool(missed or is_backward or verdict == "undecided")
            backward += is_backward
        errors = f"{wrong} ({backward}) of {len(contests)}"
        rows.append(
            [campaign.name, dealing, f"{spent / pool:.3f}", errors, f"{spent / visits:.1f}"]
        )
    return rows


def in_batches(contest: Campaign) -> tuple[str, list[Pair]]:
    """Each batch is sorted by topic, which is the best that could be done with it."""
    names = [run.name for run in contest.runs]
    judged: list[Pair] = []
    while (verdict := (forecast := contest.forecast(judged)).verdict(*names)) == "undecided":
        judged += sorted(forecast.to_judge(BATCH))
    return verdict, judged


def live(contest: Campaign) -> tuple[str, list[Pair]]:
    with tempfile.TemporaryDirectory() as name:
        path, judged = _set_up(contest, Path(name)), []
        app = create_app(path)
        with Store.open(path) as store, workbench.Campaign.open(path) as campaign:
            client = app.test_client()
            client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {people.invite(store, 'a')}"
            campaign.verdict("new", "old", MEASURE, judge=True)
            while items := client.get("/api/next?limit=1&text=no").get_json()["items"]:
                judged.append(pair := (items[0]["topic_id"], items[0]["doc_id"]))
                client.post("/api/judgments", json=items[0] | {"grade": contest.grade(pair)})
                settling.advance(store)
            verdict = campaign.verdict("new", "old", MEASURE).verdict
        connections.close_all(app)
    return verdict, judged


def _set_up(contest: Campaign, folder: Path) -> Path:
    def write(name: str, text: str) -> Path:
        (folder / name).write_text(text, encoding="utf-8")
        return folder / name

    grades = "".join(f"{grade}\tGrade {grade}\n" for grade in contest.scale if grade >= 0)
    scale = write("scale.tsv", f"grade\tlabel\n{grades}")
    with workbench.Campaign.create(folder / "campaign.db", scale=scale) as campaign:
        campaign.add_topics(write("topics.tsv", "".join(f"{t}\tText\n" for t in contest.official)))
        for name, run in zip(("new", "old"), contest.runs, strict=True):
            text = format_run(replace(run, name=name, tag=name), as_trec=True)
            campaign.add_runs(write(f"{name}.txt", text))
    return folder / "campaign.db"
