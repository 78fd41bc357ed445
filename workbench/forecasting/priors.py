"""How large each group of the model's weights is thought to be before any grade is seen.

These are only starting points, in standard deviations of the noise. The grades overrule them.
"""

from typing import NamedTuple


class Prior(NamedTuple):
    spread: float  # the standard deviation of the weights
    firmness: float  # how many well-measured weights that guess counts for


# Weights that all topics share. Those named for runs have one weight for each run.
SHARED = {
    "level": Prior(1.0, 10),
    "steps": Prior(0.6, 2),
    "traits": Prior(0.25, 4),
    "run patterns": Prior(0.25, 3),
    "run votes": Prior(0.5, 3),
    "run tops": Prior(0.2, 3),
    "run slopes": Prior(0.1, 3),
    "label": Prior(0.7, 1),
    "label bands": Prior(0.2, 2),
    "no label": Prior(1.0, 2),
    "topic label": Prior(0.25, 4),
    "run labels": Prior(0.1, 3),
}
# Weights that each topic has for itself.
OWN = {
    "level": Prior(0.7, 6),
    "steps": Prior(0.4, 6),
    "fusion": Prior(0.25, 6),
    "run patterns": Prior(0.5, 6),
    "label": Prior(0.2, 6),
}
