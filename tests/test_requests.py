from dataclasses import dataclass
from typing import Literal

import numpy as np
import pytest

from workbench.errors import RequestError
from workbench.requests import Amount, Count, Request, option


@dataclass(frozen=True)
class Example(Request):
    depth: Count | None = option(None, "How deep.")
    hours: Amount = option(1.0, "How long.")
    cutoffs: tuple[Count, ...] = option((), "Where to cut.", name="cutoff")
    version: Literal[9, 10] = option(10, "Which version.")
    dry_run: bool = option(False, "Only count.")
    name: str = option("", "What to call it.")


def test_text_and_python_values_make_the_same_request():
    typed = Example("05", ".5", ["1", "2"], "9", "on", "null")
    assert typed == Example(np.int64(5), 0.5, (1, 2), 9, True, "null")
    assert Example(cutoffs=3).cutoffs == Example(cutoffs="3").cutoffs == (3,)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"depth": 0}, "depth cannot be '0'; give a whole number from 1 to 1,000,000,000"),
        ({"depth": 2.5}, "depth cannot be '2.5'"),
        ({"depth": True}, "depth cannot be 'True'"),
        ({"depth": "null"}, "depth cannot be 'null'"),
        ({"hours": "nan"}, "hours cannot be 'nan'; give a number from 0.001"),
        ({"hours": "inf"}, "hours cannot be 'inf'"),
        ({"hours": None}, "hours cannot be 'None'"),
        ({"cutoffs": [1, "x"]}, "cutoff cannot be 'x'"),
        ({"version": 8}, "version cannot be '8'; give one of 9, 10"),
        ({"dry_run": "perhaps"}, "dry run cannot be 'perhaps'; give true or false"),
    ],
)
def test_a_bad_value_is_refused_with_its_limits(given, message):
    with pytest.raises(RequestError, match=message):
        Example(**given)
