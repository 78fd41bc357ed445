"""What the runs and a model's labels say about each pair, as the columns of a regression."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from workbench.arrays import Indices, Values, ratio
from workbench.forecasting.priors import OWN, SHARED, Prior
from workbench.forecasting.regression import Group

VOTING_DEPTH = 100  # a run's opinion of a pair counts this far down, even if the measure stops
FEW_RUNS = 40
_LABEL_BANDS = 6
_FUSION_WEIGHT = 0.45

Columns = dict[str, Values | csr_array]  # by the name of their prior


class Results(NamedTuple):
    """Where the runs rank the pairs: a row for each result."""

    pair: Indices
    run: Indices
    rank: Indices
    run_count: int


@dataclass(frozen=True, eq=False)
class Features:
    """A row for each pair, in order of topic."""

    topic: Indices
    topic_count: int
    offset: Values  # the prediction before any grade is seen
    shared: csr_array
    shared_groups: list[Group]
    own: csr_array
    own_groups: list[Group]

    @classmethod
    def of(
        cls,
        offsets: Indices,
        results: Results,
        depth: int,
        topics_with: Indices,
        labels: Values | None = None,
    ) -> "Features":
        """Each pair is in the top `depth` of some run, and has its document in `topics_with`
        topics. A missing label is NaN."""
        topic = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        pair, run, rank, run_count = results

        def by_run(values: NDArray[np.floating]) -> csr_array:
            table = csr_array((values, (pair, run)), shape=(len(topic), run_count))
            table.eliminate_zeros()
            return table

        def unit_length(values: NDArray[np.floating]) -> Values:
            # At unit length, votes say which runs agree on a document, not how many.
            return ratio(values, np.sqrt(np.bincount(pair, values**2))[pair])

        vote = 1 - np.log(rank) / np.log(5 * max(depth, VOTING_DEPTH))
        votes, pattern = by_run(vote), by_run(unit_length(vote))
        weights = _run_weights(votes)
        fusion = _centred(np.log(votes @ weights))
        best = np.full(len(topic), rank.max())
        np.minimum.at(best, pair, rank)
        traits = [
            fusion,
            3 * (votes @ weights),
            3 * (by_run(rank**-0.5) @ weights),
            np.log(best) / 2,
            np.exp(-best / 3),
            np.log(topics_with),
        ]
        level = np.ones((len(topic), 1))
        shared: Columns = {
            "level": level,
            "traits": _centred(np.column_stack(traits)),
            "run patterns": pattern,
            "run votes": votes / np.sqrt(run_count),
        }
        own: Columns = {"level": level, "fusion": fusion[:, None], "run patterns": pattern}
        label = None
        if labels is not None and len(np.unique(labels[~np.isnan(labels)])) > 1:
            label = _standardised(labels)
            shared["label"] = own["label"] = label[:, None]
            shared["label bands"] = _bands(labels)
            shared["no label"] = np.isnan(labels)[:, None] * 1.0
            topic_means = ratio(np.bincount(topic, label), np.bincount(topic))
            shared["topic label"] = topic_means[topic, None]
        if run_count <= FEW_RUNS:
            # A score is a sum over what its run ranks in the top `depth`, so an error common to
            # just those pairs would go straight into it. These columns let the model doubt that.
            read = unit_length((rank <= depth) * 1.0)
            shared["run tops"] = by_run(read)
            shared["run slopes"] = by_run(read * (np.log(depth / rank) - 1))
            if label is not None:
                shared["run labels"] = by_run(read * label[pair])
        offset = 0.4 - 0.3 * np.log(depth) + _FUSION_WEIGHT * fusion
        return cls(topic, len(offsets) - 1, offset, *_joined(shared, SHARED), *_joined(own, OWN))


def _run_weights(votes: csr_array) -> Values:
    """Shares of one vote, in which runs that resemble each other count for little more than one."""
    products = (votes.T @ votes).toarray()
    lengths = np.sqrt(np.diag(products))
    weights = ratio(1, (ratio(products, np.outer(lengths, lengths)) ** 4).sum(axis=1))
    return np.asarray(weights / weights.sum())


def _centred(values: Values) -> Values:
    return np.asarray(values - values.mean(axis=0))


def _standardised(labels: Values) -> Values:
    """Whatever their scale. Going by their order keeps a stray label from dwarfing the rest."""
    known = ~np.isnan(labels)
    place = np.unique(labels[known], return_inverse=True)[1]
    standard = np.zeros(len(labels))
    standard[known] = (place - place.mean()) / place.std()
    return standard


def _bands(labels: Values) -> csr_array:
    """A column for each label, or on a wide scale each band of them."""
    known = np.flatnonzero(~np.isnan(labels))
    values, place = np.unique(labels[known], return_inverse=True)
    bands = min(len(values), _LABEL_BANDS)
    cells = (known, place * bands // len(values))
    return csr_array((np.ones(len(known)), cells), shape=(len(labels), bands))


def _joined(blocks: Columns, priors: dict[str, Prior]) -> tuple[csr_array, list[Group]]:
    columns = hstack([csr_array(block) for block in blocks.values()], format="csr")
    return columns, [Group(block.shape[1], priors[name]) for name, block in blocks.items()]
