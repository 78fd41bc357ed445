"""Results whose id is their topic's. trec_eval scores them like any other, and BEIR drops them."""

import numpy as np

from workbench.ids import Ids
from workbench.rankings import Rankings


def topics_retrieving_own_id(ranked: Rankings) -> list[list[str]]:
    """For each run."""
    # The join needs the documents' hashes too, so comparing them first costs next to nothing.
    topics = Ids.of(ranked.topics)
    alike = ranked.documents.hashes() == np.repeat(topics.hashes(), np.diff(ranked.offsets))
    rows = np.flatnonzero(alike)
    suspects = np.searchsorted(ranked.offsets, rows, side="right") - 1
    return ranked.topics_by_run(suspects[topics[suspects].equals(ranked.documents[rows])])
