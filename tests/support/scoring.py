import json

import pytest

# Relevant: a, b, c and d for topic 1; e for topic 2. No run finds d, and nobody judged u.
QRELS = "1 0 a 2\n1 0 b 1\n1 0 c 1\n1 0 d 1\n1 0 n 0\n2 0 e 2\n2 0 m 0\n"
RANKINGS = {
    "good": {"1": "abcn", "2": "em"},
    "fair": {"1": "aunb", "2": "me"},
    "poor": {"1": "nc"},
}


@pytest.fixture
def files(write):
    """qrels.txt, and three runs in the folder runs."""
    write("qrels.txt", QRELS)
    for name, rankings in RANKINGS.items():
        lines = [
            f"{topic} Q0 {document} {rank} {-rank} {name}\n"
            for topic, documents in rankings.items()
            for rank, document in enumerate(documents, 1)
        ]
        write(f"runs/{name}", "".join(lines))


@pytest.fixture
def campaign(cli, files):
    """The same, in campaign.db."""
    for command in ("init --scale graded", "add runs runs", "add judgments qrels.txt"):
        cli(command)


@pytest.fixture
def means(cli):
    """`means(arguments)` is what `score` prints, by run and measure."""

    def score(arguments):
        rows = json.loads(cli(f"score --format json {arguments}").stdout)
        return {(row["run"], row["measure"]): row["value"] for row in rows}

    return score
