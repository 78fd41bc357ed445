"""However the topics are divided into blocks, every analysis gives the same result."""

import json
import random
import re

import pytest

from workbench.campaign.contents import blocks
from workbench.pooling import candidates

TOPICS = [f"t{number}" for number in range(9)]
COMMANDS = [
    "agreement",
    *(f"agreement --by {by}" for by in ("topic", "assessor", "two-assessors", "model", "run")),
    "agreement --matters -m gm_map",
    "agreement --by run -m infAP",
    "disputes -m AP",
    *(
        f"audit --next 20 --show {table}"
        for table in ("findings", "teams", "runs", "topics", "next")
    ),
    "estimate",
    "plan --overlap 3",
    "export qrels --resolve dawid-skene --with-models",
    "export qrels --release first",
]


@pytest.fixture
def campaign(cli, write):
    """Two people share some topics, a third has one alone, and one topic is not judged."""
    chance = random.Random(0)
    for run in range(4):
        ranked = ((t, chance.sample(range(30), 12)) for t in TOPICS)
        lines = (
            f"{t} Q0 d{d} {r} {-r} run{run}\n" for t, docs in ranked for r, d in enumerate(docs)
        )
        write(f"runs/{run}", "".join(lines))
    for name, topics in {"ann": TOPICS[:7], "bob": TOPICS[2:6], "cat": TOPICS[5:8]}.items():
        lines = (
            f"{t} 0 d{d} {chance.choice([0, 0, 0, 1, 2, 3])}\n" for t in topics for d in range(30)
        )
        write(f"people/{name}.txt", "".join(lines))
    write(
        "late.txt", "".join(f"{t} Q0 d{25 + r} {r} {-r} run4\n" for t in TOPICS for r in range(9))
    )
    write("model.txt", "".join(f"{t} 0 d{d} {d % 4}\n" for t in TOPICS for d in range(9)))
    for command in (
        "init --scale graded --relevant-from 2",
        "add runs runs",
        "add judgments people",
        "add judgments --model model.txt",
        "topics --drop t8",
        "pool --strategy sample --budget 14",
        "add runs late.txt",
        "release first --keep-unfinished",
    ):
        cli(command)


def test_results_do_not_depend_on_the_blocks(campaign, cli, monkeypatch):
    def results():
        texts = [cli(f"{command} --format json").stdout for command in COMMANDS]
        rounded = [json.loads(text, parse_float=lambda x: round(float(x), 10)) for text in texts]
        return rounded, cli("export qrels --format tsv").stdout

    monkeypatch.setattr(blocks, "FEWEST_BLOCKS", 1)
    whole = results()
    assert all(whole[0])
    for topics in (1, 4):
        monkeypatch.setattr(blocks, "TOPICS_IN_A_BLOCK", topics)
        assert results() == whole


@pytest.mark.parametrize("options", ["--depth 3", "--strategy rrf --budget 5"])
def test_a_pool_taken_in_groups_is_that_of_the_whole_files(campaign, cli, monkeypatch, options):
    for command in ("init", "add runs runs"):
        cli(f"{command} --db other.db")
    expected = cli(f"pool runs {options}")
    monkeypatch.setattr(candidates, "RESULTS_IN_A_GROUP", 30)
    monkeypatch.setattr(blocks, "TOPICS_IN_A_BLOCK", 1)
    cli(f"pool --db other.db {options}")
    assert cli("export pool --db other.db").stdout == expected.stdout


@pytest.mark.parametrize("name", ["ann", "cat"])
def test_the_order_without_an_assessor_is_that_of_excluding_them(campaign, cli, client, name):
    cli("disputes --decide t5 d1 3")
    page = client("boss", "coordinator").get(f"/agreement/ranks?measure=AP&without={name}").text
    cli(f"people --exclude {name}")
    shown = {
        run: cells
        for run, row in re.findall(r"<bdi>(run\d)</bdi></th>(.*?)</tr>", page, re.S)
        if (cells := re.findall(r">([\d.]+)</td>", row))
    }
    scores = json.loads(cli("score -m AP --format json").stdout)
    excluded = {row["run"]: row["value"] for row in scores}
    assert len(excluded) == len(shown) == 5
    for run, score in excluded.items():
        place = 1 + sum(other > score for other in excluded.values())
        assert shown[run][-2:] == [str(place), f"{score:.4f}"]
