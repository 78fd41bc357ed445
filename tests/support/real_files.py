"""Plain parsers, independent of the product's, for working out expected values."""

import gzip
from collections import defaultdict


def parse_qrels(text):
    qrels = defaultdict(dict)
    for topic, _, doc, grade in map(str.split, text.splitlines()):
        qrels[topic][doc] = int(grade)
    return dict(qrels)


def parse_run(path):
    """The tag and the scores of a gzipped TREC run."""
    run = defaultdict(dict)
    with gzip.open(path, "rt") as lines:
        rows = [line.split() for line in lines]
    for topic, _, doc, _, score, _ in rows:
        run[topic][doc] = float(score)
    return rows[0][5], dict(run)
