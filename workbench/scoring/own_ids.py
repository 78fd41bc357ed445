"""Results whose id is their topic's. trec_eval scores them like any other, and BEIR drops them."""

import numpy as np

from workbench.ids import Ids
from workbench.rankings import Run


def topics_retrieving_own_id(run: Run) -> list[str]:
    # The join needs the documents' hashes too, so comparing them first costs next to nothing.
    topics = Ids.of(run.topics)
    alike = run.documents.hashes() == np.repeat(topics.hashes(), np.diff(run.offsets))
    rows = np.flatnonzero(alike)
    if not len(rows):
        return []
    suspects = topics[np.searchsorted(run.offsets, rows, side="right") - 1]
    return suspects[suspects.equals(run.documents[rows])].tolist()
