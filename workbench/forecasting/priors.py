"""How large each group of the model's weights is thought to be before any grade is seen.

These are only starting points, in standard deviations of the noise. The grades overrule them.
`features` makes the columns that they are named for.
"""

from typing import NamedTuple


class Prior(NamedTuple):
    spread: float  # the standard deviation of the weights
    firmness: float  # how many well-measured weights that guess counts for
    # The more the labels are trusted, the more it matters if they favour a run. Such a group's
    # spread grows by this share of the labels' own weight.
    of_label: float = 0.0
    has_outliers: bool = False  # whether one weight may be far larger than the rest


# Weights that all topics share. Those named for runs have one weight for each run.
SHARED = {
    "level": Prior(0.7, 5),
    "steps": Prior(0.4, 2),
    "traits": Prior(0.15, 4),
    "run patterns": Prior(0.17, 3),
    "run votes": Prior(0.25, 12),
    "run contrasts": Prior(0.06, 3),
    "run tops": Prior(0.14, 12),
    "run slopes": Prior(0.07, 12),
    "label": Prior(0.7, 1),
    "label bands": Prior(0.12, 2),
    "no label": Prior(1.0, 2),
    "runs with no label": Prior(0.05, 3, 0.2),
    "topic label": Prior(0.15, 4),
    "run labels": Prior(0.05, 3, 0.03),
    "label bias": Prior(0.02, 2, 0.1, has_outliers=True),
    "label claim": Prior(0.2, 3, 0.6),
    "holes": Prior(0.6, 1),
    "run holes": Prior(0.3, 1),
    "step traits": Prior(0.08, 3, 0.06),
}
# Weights that each topic has for itself.
OWN = {
    "level": Prior(0.55, 8),
    "steps": Prior(0.7, 8),
    "fusion": Prior(0.25, 6),
    "run patterns": Prior(0.55, 20),
    "label": Prior(0.2, 6),
    "no label": Prior(0.3, 6, 0.6),
    "runs with no label": Prior(0.1, 6, 0.5),
}
