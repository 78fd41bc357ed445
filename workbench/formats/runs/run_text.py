"""A run as the text of a file, with scores that read back exactly."""

import re

from workbench.rankings import Run
from workbench.tables import Table


def fits_trec(run: Run) -> bool:
    """Whether TREC's six fields can carry the run: white space would split them."""
    texts = [run.tag or run.name, *run.topics, run.documents.to_bytes().decode()]
    is_misread = any(topic.startswith(("#", "[", "{")) for topic in run.topics)  # comment or JSON
    return not is_misread and re.search(r"\s", "".join(texts)) is None


def format_run(run: Run, as_trec: bool) -> str:
    """TREC's six fields, or else a table with tabs."""
    tag = run.tag or run.name
    results = zip(run.pairs(), run.ranks().tolist(), run.scores.tolist(), strict=True)
    if as_trec:
        return "".join([f"{t} Q0 {d} {rank} {score} {tag}\n" for (t, d), rank, score in results])
    rows = [(*pair, repr(score), tag) for pair, _, score in results]
    return Table(["topic", "document", "score", "run"], rows).to_tsv()
