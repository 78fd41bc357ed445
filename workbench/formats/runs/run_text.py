"""A run as the text of a file, with scores that read back exactly."""

from collections.abc import Iterator

import numpy as np
from msgspec import json

from workbench.ids import Ids
from workbench.rankings import Run
from workbench.tables import Table

_BYTES_AT_ONCE = 1 << 18  # of ids, so that one long id does not widen every line


def fits_trec(run: Run) -> bool:
    """Whether TREC's six fields can carry the run: white space would split them."""
    text = "".join([run.tag or run.name, *run.topics, run.documents.to_bytes().decode()])
    is_misread = any(topic.startswith(("#", "[", "{")) for topic in run.topics)  # comment or JSON
    return not is_misread and text.split(maxsplit=1) == [text]


def format_run(run: Run, as_trec: bool) -> str:
    """TREC's six fields, or else a table with tabs and a line of headings."""
    tag = run.tag or run.name
    # This writes the shortest exact form, as `repr` does, in a fifth of the time.
    listed = json.encode(run.scores.tolist())[1:-1] + b","
    scores = Ids.from_bytes(listed.replace(b",", b"\0"))[: len(run)]
    if as_trec:
        return "".join(_lines(run, scores, tag))
    rows = [(*pair, one, tag) for pair, one in zip(run.pairs(), scores.tolist(), strict=True)]
    return Table(["topic", "document", "score", "run"], rows).to_tsv()


def _lines(run: Run, scores: Ids, tag: str) -> Iterator[str]:
    """Many are laid out as a table, which then loses its padding. No line becomes a string."""
    topics, ranks = run.topic_index(), run.ranks()
    starts = Ids.of(f"{topic} Q0 " for topic in run.topics).fixed_width()
    middles = Ids.of(f" {rank} " for rank in range(ranks.max(initial=0) + 1)).fixed_width()
    step = 1 + _BYTES_AT_ONCE // (starts.itemsize + int(run.documents.lengths.max(initial=0)))
    for first in range(0, len(run), step):
        rows = slice(first, first + step)
        fields = np.broadcast_arrays(
            starts[topics[rows]],
            run.documents[rows].fixed_width(),
            middles[ranks[rows]],
            scores[rows].fixed_width(),
            f" {tag}\n".encode(),
        )
        yield np.rec.fromarrays(fields).tobytes().replace(b"\0", b"").decode()
