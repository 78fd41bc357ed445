"""The same request has the same outcome as a command, on a page and from Python."""

import html
import json
import re
import subprocess
import sys

import pytest

import workbench
from workbench.campaign.pool import pool_steps
from workbench.pooling.registry import STRATEGIES

RANKINGS = {"one": "abcdef", "two": "badcfe", "three": "fcagbh"}
PAGES = {"score": "/leaderboard", "pool": "/pool/count", "plan": "/pool"}


@pytest.fixture
def campaign(cli, write):
    for name, order in RANKINGS.items():
        rows = [(topic, doc, rank) for topic in "12" for rank, doc in enumerate(order, 1)]
        write(f"runs/{name}", "".join(f"{t} Q0 {d} {r} {-r} {name}\n" for t, d, r in rows))
    write("qrels", "1 0 a 2\n1 0 b 1\n1 0 f 0\n2 0 a 0\n2 0 b 2\n2 0 f 1\n")
    with workbench.Campaign.create("campaign.db", scale="graded") as made:
        made.add_runs("runs")
        made.add_judgments("qrels", assessor="ann")
        yield made


def flags(values):
    return " ".join(f"--{name.replace('_', '-')}={value}" for name, value in values.items())


def from_python(campaign, command, values):
    """A call on files and one on the campaign, for the use cases that Python has."""
    return {
        "pool": [lambda: workbench.pool("runs", **values), lambda: campaign.pool(**values)],
        "score": [
            lambda: workbench.evaluate("qrels", "runs", **values),
            lambda: campaign.evaluate(**values),
        ],
        "compare": [
            lambda: workbench.compare("qrels", "runs", **values),
            lambda: campaign.compare(**values),
        ],
    }.get(command, [])


@pytest.mark.parametrize(
    ("command", "values", "reason"),
    [
        ("pool", {"depth": -1}, "depth cannot be '-1'; give a whole number from 1"),
        ("pool", {"depth": 2.5}, "depth cannot be '2.5'"),
        ("pool", {"budget": 10**9 + 1}, "budget cannot be '1000000001'"),
        ("pool", {}, "say how much to pool"),
        ("pool", {"strategy": "rbp", "depth": 2}, "rbp needs a budget"),
        ("pool", {"strategy": "best", "budget": 2}, "there is no strategy 'best'"),
        ("pool", {"depth": 2, "candidates": 5}, "give a budget too"),
        ("pool", {"budget": 2, "seed": 5}, "leave out the seed"),
        ("plan", {"hours": "nan"}, "hours cannot be 'nan'"),
        ("plan", {"overlap": 0}, "overlap cannot be '0'"),
        ("score", {"relevant_from": 0}, "relevant from cannot be '0'"),
        ("score", {"trec_eval": 8}, "the version of trec_eval cannot be '8'; give one of 9, 10"),
        ("score", {"depth": 5}, "depth applies to a reference or a consensus"),
        ("score", {"consensus": 2, "relevant_from": 2}, "consensus takes the place of grades"),
        ("compare", {"permutations": 0}, "permutations cannot be '0'"),
        ("compare", {"seed": -1}, "seed cannot be '-1'"),
        ("audit", {"cutoff": 0}, "cutoff cannot be '0'"),
        ("audit", {"cutoff": "ten"}, "cutoff cannot be 'ten'"),
        ("estimate", {"cutoff": 0}, "cutoff cannot be '0'"),
    ],
)
def test_a_bad_request_is_refused_alike(campaign, cli, coordinator, command, values, reason):
    for files in ("", "runs --qrels qrels"):
        assert reason in cli(f"{command} {files} {flags(values)}", fails=True).stderr
    address = PAGES.get(command, "/audit" if command == "estimate" else f"/{command}")
    reply = coordinator().get(address, query_string=values)
    assert reply.status_code == 400 and reason in html.unescape(reply.text).lower()
    for call in from_python(campaign, command, values):
        with pytest.raises(workbench.WorkbenchError, match=re.escape(reason)):
            call()


@pytest.mark.parametrize(
    ("values", "mean"),
    [
        ({}, 0.75),  # run one has a and b on top: both are relevant in topic 1, and b in topic 2
        ({"relevant_from": 2, "trec_eval": 9}, 0.5),
        ({"reference": "three", "depth": 3}, 0.75),
    ],
)
def test_a_good_request_scores_alike(campaign, cli, coordinator, values, mean):
    command = f"score -m P@2 -m R@2 --format json {flags(values)}"
    page = coordinator().get("/api/scores", query_string={"m": "P@2 R@2", **values})
    scores = campaign.evaluate(["P@2", "R@2"], **values)
    assert scores.mean("P@2", "one") == mean
    assert (
        json.loads(scores.table().to_json())
        == json.loads(
            workbench.evaluate("qrels", "runs", ["P@2", "R@2"], **values).table().to_json()
        )
        == json.loads(cli(command).stdout)
        == json.loads(cli(f"{command} runs --qrels qrels").stdout)
        == json.loads(page.text)
    )


@pytest.mark.parametrize("strategy", [*STRATEGIES, "sample"])
def test_a_good_request_pools_alike(campaign, cli, coordinator, open_store, strategy):
    values = {"strategy": strategy, "budget": 3} | ({"seed": 7} if strategy == "sample" else {})
    chosen = workbench.pool("runs", qrels="qrels", **values)
    pairs = {(topic, document) for topic, documents in chosen.items() for document in documents}
    printed = cli(f"pool runs --qrels qrels {flags(values)}").stdout
    assert pairs and pairs == {tuple(line.split()) for line in printed.splitlines()}

    counted = campaign.pool(dry_run=True, **values)
    assert counted.pool_size == 6 and str(counted) in cli(f"pool --dry-run {flags(values)}").stderr
    assert "Add 6 pairs to the pool?" in coordinator().get("/pool/count", query_string=values).text
    campaign.pool(**values)
    judged = {(topic, document) for topic in "12" for document in "abf"}
    assert set(pool_steps.each_pair(open_store())) - judged == pairs


@pytest.mark.parametrize("command", ["score", "compare", "audit", "plan", "pool --depth 2"])
def test_a_command_on_files_loads_no_campaign(campaign, command):
    program = (
        "import sys; from workbench.cli import workbench; workbench(standalone_mode=False); "
        "sys.exit('workbench.campaign.state.store' in sys.modules)"
    )
    arguments = [*command.split(), "runs", "--qrels", "qrels"]
    subprocess.run([sys.executable, "-c", program, *arguments], check=True, capture_output=True)
