"""A run as the text of a file, with scores that read back exactly."""

import numpy as np
from msgspec import json

from workbench.rankings import Run
from workbench.tables import Table


def fits_trec(run: Run) -> bool:
    """Whether TREC's six fields can carry the run: white space would split them."""
    text = "".join([run.tag or run.name, *run.topics, run.documents.to_bytes().decode()])
    is_misread = any(topic.startswith(("#", "[", "{")) for topic in run.topics)  # comment or JSON
    return not is_misread and text.split(maxsplit=1) == [text]


def format_run(run: Run, as_trec: bool) -> str:
    """TREC's six fields, or else a table with tabs and a line of headings."""
    tag = run.tag or run.name
    # This writes the shortest exact form, as `repr` does, in a fifth of the time.
    scores = json.encode(run.scores.tolist())[1:-1].decode().split(",")[: len(run)]
    if not as_trec:
        rows = [(*pair, score, tag) for pair, score in zip(run.pairs(), scores, strict=True)]
        return Table(["topic", "document", "score", "run"], rows).to_tsv()
    sizes = np.diff(run.offsets)
    ranks = np.array([f" {rank} " for rank in range(sizes.max(initial=0) + 1)], object)
    # Each line's end goes with the next one's start, and no text is made for any single line.
    end = f" {tag}\n"
    starts = np.array([f"{end}{topic} Q0 " for topic in run.topics], object)
    fields = [end] * (4 * len(run) + 1)
    fields[:-1:4], fields[1::4] = starts.repeat(sizes).tolist(), run.documents.tolist()
    fields[2::4], fields[3::4] = ranks[run.ranks()].tolist(), scores
    fields[0] = fields[0].removeprefix(end)
    return "".join(fields)
