import math
import random
from decimal import Decimal

import numpy as np
import pytest

from workbench.formats.io.decimals import parse_decimals
from workbench.ids import Ids


def parse(texts):
    return parse_decimals(Ids.of(texts))


def python_float(text):
    try:
        return float(text)
    except ValueError:
        return math.nan


def nearly_half_way(rng):
    low = rng.uniform(1, 2) * 2.0 ** rng.randrange(-20, 55)
    middle = (Decimal(low) + Decimal(math.nextafter(low, math.inf))) / 2
    return f"{middle:.{rng.randrange(16, 20)}g}"


def near_a_power_of_two(rng):
    return f"{2.0 ** rng.randrange(-20, 60) * (1 + rng.randrange(-24, 24) * 2.0**-53):.18g}"


@pytest.mark.parametrize(
    "spell",
    [
        lambda rng: str(rng.randrange(-1000, 1000)),
        lambda rng: str(rng.randrange(10 ** rng.randrange(1, 22))),
        lambda rng: f"{rng.uniform(-50, 50):.6f}",
        lambda rng: repr(rng.uniform(-1, 1) * 10 ** rng.randrange(-12, 18)),
        lambda rng: f"{rng.random() * 10 ** rng.randrange(-9, 9):.{rng.randrange(25)}f}",
        lambda rng: f"{rng.random() * 10 ** rng.randrange(-30, 3):.{rng.randrange(19)}E}",
        lambda rng: "".join(rng.choices("000123456789" * 2 + ".-+e", k=rng.randrange(1, 27))),
        lambda rng: "".join(rng.choices("01.-e", k=rng.randrange(1, 8))),
        nearly_half_way,
        near_a_power_of_two,
    ],
)
def test_every_bit_is_pythons(spell):
    rng = random.Random(1)
    texts = [spell(rng) for _ in range(20_000)]
    # One rare form sends a whole column to float(), so some are also read alone.
    found = np.concatenate([parse(texts[300:]), *(parse([text]) for text in texts[:300])])
    texts = texts[300:] + texts[:300]
    wrong = found.view(np.int64) != np.array(list(map(python_float, texts))).view(np.int64)
    assert [texts[row] for row in np.flatnonzero(wrong)] == []


@pytest.mark.parametrize(
    "text", ["", ".", "-", "1.2.3", "1,5", "1]", "null", "1\x11", "1_0", "１", "0x10", "e-05", "1e"]
)
def test_what_is_no_number(text):
    assert str(parse(["2", text, "3"]).tolist()) == "[2.0, nan, 3.0]"
