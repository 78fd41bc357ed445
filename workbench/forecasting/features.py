"""What the runs and a model's labels say about each pair, as the columns of a regression."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from workbench.arrays import Indices, Mask, Values, ratio
from workbench.forecasting.priors import OWN, SHARED, Prior
from workbench.forecasting.regression import Group

VOTING_DEPTH = 100  # a run's opinion of a pair counts this far down, even if the measure stops
# With many runs, each is measured by the others too, and the finer columns cost more than they add.
FEW_RUNS, CONTRASTED_RUNS, VERY_FEW_RUNS = 64, 20, 4
_LABEL_BANDS = 6
# The traits' weights before any grade is seen, at which the model is plain rank fusion.
_TRAIT_WEIGHTS = np.array([0.5, 0.15, 0.18, 0, 0, 0])
# How much less relevant the pairs that another pool passed over are thought to be.
HOLE_SHIFT = -0.75

Columns = dict[str, Values | csr_array]  # by the name of their prior
T = TypeVar("T")


class Basis(dict[str, Any]):
    """The centres, scales and choices that the first topics given settle for all the others.

    Weights that were fitted to some topics hold for others only if the columns mean the same.
    """

    def fixed(self, name: str, compute: Callable[[], T]) -> T:
        found: T = self[name] if name in self else self.setdefault(name, compute())
        return found


class ResultRanks(NamedTuple):
    """Where the runs rank the pairs: a row for each result."""

    pair: Indices
    run: Indices
    rank: Indices
    pair_count: int
    run_count: int

    def by_run(self, values: NDArray[np.floating]) -> csr_array:
        """The results' values, with a row for each pair and a column for each run."""
        # Narrow indexes take less memory.
        cells = (self.pair.astype(np.int32), self.run.astype(np.int32))
        table = csr_array((values, cells), shape=(self.pair_count, self.run_count))
        table.eliminate_zeros()
        return table

    def at_unit_length(self, values: NDArray[np.floating]) -> Values:
        """Scaled for each pair, so that votes say which runs agree on it and not how many."""
        return ratio(values, np.sqrt(np.bincount(self.pair, values**2))[self.pair])


class Holes(NamedTuple):
    """What a pair's lack of a grade means in qrels that were pooled from other runs."""

    shift: Values  # how far it counts against the pair
    doubt: Values  # how far what the grades show of a run may not hold for the pair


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
    by_step: Values  # columns that have a shared weight for each step of the scale
    label_doubt: Values  # the variance of the guess that stands in for a missing label

    @classmethod
    def of(
        cls,
        offsets: Indices,
        results: ResultRanks,
        depth: int,
        topics_with: Indices,
        basis: Basis,
        labels: Values | None = None,
        holes: Holes | None = None,
        *,
        detailed: bool = True,
    ) -> "Features":
        """Each pair is in the top `depth` of some run. `topics_with` counts its document's topics.

        A missing label is NaN.
        The `detailed` columns make intervals honest, but do little for the likeliest grades.
        """
        topic = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        rank, run_count, by_run = results.rank, results.run_count, results.by_run
        vote = 1 - np.log(rank) / np.log(5 * max(depth, VOTING_DEPTH))
        votes, pattern = by_run(vote), by_run(results.at_unit_length(vote))
        weights = basis.fixed("run weights", lambda: _run_weights(votes))
        traits = _traits(results, votes @ weights, weights, topics_with)
        traits -= basis.fixed("mean traits", lambda: traits.mean(axis=0))
        level, fusion = np.ones((len(topic), 1)), traits[:, :1]
        offset = 0.4 - 0.3 * np.log(depth) + traits @ _TRAIT_WEIGHTS
        # A large field of runs differs more in quality than two that are worth comparing.
        variety = 2.4 - 2.8 / max(run_count, 2)
        if not detailed:  # Fewer columns have to carry as much.
            variety *= 1.5
        shared: Columns = {
            "level": level,
            "traits": traits,
            "run patterns": variety * pattern,
            "run votes": variety / np.sqrt(run_count) * votes,
        }
        own: Columns = {"level": level, "fusion": fusion, "run patterns": pattern}
        by_step = [level, fusion]

        # A score is a sum over what its run ranks in the top `depth`, so an error common to just
        # those pairs would go straight into it. Columns made from these allow for such errors.
        is_read = (rank <= depth) * 1.0
        read = results.at_unit_length(is_read)
        if detailed and run_count <= FEW_RUNS:
            shared["run tops"] = by_run(read)
            shared["run slopes"] = by_run(read * (np.log(depth / rank) - 1))
        if detailed and 1 < run_count <= CONTRASTED_RUNS:
            shared["run contrasts"] = variety**2 * _contrasts(votes, votes @ weights, basis)
        if detailed and run_count <= VERY_FEW_RUNS:
            by_step.append(by_run(read).toarray())
        if holes is not None:
            offset += HOLE_SHIFT * holes.shift
            shared["holes"] = holes.shift[:, None]
            shared["run holes"] = by_run(read * holes.doubt[results.pair])
        label_doubt = np.zeros(len(topic))
        if labels is not None and len(basis.fixed("labels", lambda: _distinct(labels))) > 1:
            is_missing = np.isnan(labels)
            # Going by the labels' order keeps a stray one from dwarfing the rest.
            place = np.searchsorted(basis["labels"][:-1], labels)
            label = place - basis.fixed("mean label", place[~is_missing].mean)
            label /= basis.fixed("label spread", place[~is_missing].std)
            # What a label would have told of the runs must not be lost where there is none.
            guess = _ridge(hstack([csr_array(traits), pattern]), label, ~is_missing, basis, "guess")
            label = np.where(is_missing, guess, label)
            label_doubt = is_missing * basis.fixed("doubt", (label - guess)[~is_missing].var)
            if basis.fixed("lacks labels", is_missing.any):
                unlabelled = read * is_missing[results.pair]
                shared["no label"] = own["no label"] = is_missing[:, None] * 1.0
                shared["runs with no label"] = own["runs with no label"] = by_run(unlabelled)
            shared["label"] = own["label"] = label[:, None]
            shared["label bands"] = _bands(place, ~is_missing, len(basis["labels"]))
            shared |= _label_columns(label, topic, by_run(is_read), basis)
            by_step.append(label[:, None])
            if run_count <= FEW_RUNS:
                shared["run labels"] = by_run(read * label[results.pair])
        columns = (*_joined(shared, SHARED), *_joined(own, OWN))
        return cls(topic, len(offsets) - 1, offset, *columns, np.hstack(by_step), label_doubt)


def _traits(
    results: ResultRanks, mean_vote: Values, weights: Values, topics_with: Indices
) -> Values:
    """What the runs say of each pair together. The first column is their fusion."""
    best = np.full(len(mean_vote), results.rank.max())
    np.minimum.at(best, results.pair, results.rank)
    return np.column_stack(
        [
            np.log(mean_vote),
            3 * mean_vote,
            3 * results.by_run(results.rank**-0.5) @ weights,
            np.log(best) / 2,
            np.exp(-best / 3),
            np.log(topics_with),
        ]
    )


def _label_columns(standard: Values, topic: Indices, tops: csr_array, basis: Basis) -> Columns:
    topic_means = ratio(np.bincount(topic, standard), np.bincount(topic))
    return {
        "topic label": topic_means[topic, None],
        "label bias": tops,
        # This is what the labels claim about the runs. With a weight of its own, the claim has to
        # be borne out by grades, however well the labels tell one run's documents from each other.
        "label claim": _ridge(tops, standard, np.ones(len(topic), np.bool_), basis, "claim")[
            :, None
        ],
    }


def _contrasts(votes: csr_array, mean_vote: Values, basis: Basis) -> Values:
    """Each run's vote less the mean, magnified so that small differences can tell much.

    A reranker may move few documents and still move the right ones.
    """
    differences = votes.toarray() - mean_vote[:, None]
    size = basis.fixed("contrast", lambda: np.sqrt(np.vecdot(differences, differences).mean()))
    return np.asarray(differences / (size + 0.02))


def _ridge(columns: csr_array, values: Values, known: Mask, basis: Basis, name: str) -> Values:
    """Every value as a ridge regression on the known ones predicts it."""
    design = hstack([columns, csr_array(np.ones((len(values), 1)))], format="csr")

    def fit() -> Values:
        seen = design[np.flatnonzero(known)]
        products = (seen.T @ seen).toarray() + np.eye(design.shape[1])
        return np.asarray(np.linalg.solve(products, seen.T @ values[known]))

    return np.asarray(design @ basis.fixed(name, fit))


def _run_weights(votes: csr_array) -> Values:
    """Shares of one vote, in which runs that resemble each other count for little more than one."""
    products = (votes.T @ votes).toarray()
    lengths = np.sqrt(np.diag(products))
    weights = ratio(1, (ratio(products, np.outer(lengths, lengths)) ** 4).sum(axis=1))
    return np.asarray(weights / weights.sum())


def _distinct(labels: Values) -> Values:
    return np.unique(labels[~np.isnan(labels)])


def _bands(place: Indices, known: Mask, count: int) -> csr_array:
    """A column for each of `count` labels, or on a wide scale each band of them."""
    rows, bands = np.flatnonzero(known), min(count, _LABEL_BANDS)
    cells = (rows, place[rows] * bands // count)
    return csr_array((np.ones(len(rows)), cells), shape=(len(place), bands))


def _joined(blocks: Columns, priors: dict[str, Prior]) -> tuple[csr_array, list[Group]]:
    columns = hstack([csr_array(block) for block in blocks.values()], format="csr")
    return columns, [Group(name, block.shape[1], priors[name]) for name, block in blocks.items()]
