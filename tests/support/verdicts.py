"""A campaign with two runs to give a verdict on, and the grades that people would give."""

import json

import pytest

from tests.support import invented_runs
from workbench.formats.runs.run_text import format_run


class Contest:
    """`new` really is better than `old`, and `other` lies between them."""

    def __init__(self, write):
        made, self.truth = invented_runs.campaign(runs=5, topics=20, documents=60, depth=15)
        self.runs = dict(zip(("new", "other", "old"), made[::2], strict=True))
        self.write = write
        for name, run in self.runs.items():
            write(
                f"{name}.txt", format_run(run, as_trec=True).replace(f" {run.name}\n", f" {name}\n")
            )
        write("topics.tsv", "".join(f"{topic}\tTitle of {topic}\n" for topic in self.truth))

    def grade(self, pair):
        return self.truth[pair[0]][pair[1]]

    def top(self, *names):
        return sorted({pair for name in names for pair in self.runs[name].top(10).pairs()})

    def qrels(self, name, pairs, grade=None):
        lines = (f"{pair[0]} 0 {pair[1]} {(grade or self.grade)(pair)}\n" for pair in pairs)
        return self.write(name, "".join(lines))

    def documents(self, numbers, text="Text of {}".format):
        lines = (json.dumps({"id": f"d{n}", "text": text(n)}) + "\n" for n in numbers)
        return self.write("documents.jsonl", "".join(lines))


@pytest.fixture
def contest(write):
    """Only the files."""
    return Contest(write)


@pytest.fixture
def contested(contest, cli):
    """The same in campaign.db, with nothing pooled."""
    cli("init --scale graded")
    cli("add topics topics.tsv")
    cli("add runs new.txt other.txt old.txt")
    return contest
