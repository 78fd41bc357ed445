"""Random choices that depend only on a seed and on what is being chosen."""

from collections.abc import Iterable
from hashlib import blake2b


def draw(seed: int, *names: str) -> float:
    """A number in [0, 1) that is the same on every machine, whatever else has been drawn."""
    digest = blake2b("\0".join((str(seed), *names)).encode(), digest_size=6).digest()
    return int.from_bytes(digest) / 2**48


def draws(seed: int, *names: str, lasts: Iterable[str]) -> list[float]:
    """What `draw` gives with each of `lasts` after the names, in half the time."""
    begun, number, drawn = (
        blake2b("\0".join((str(seed), *names, "")).encode(), digest_size=6),
        int.from_bytes,
        [],
    )
    for last in lasts:
        whole = begun.copy()
        whole.update(last.encode())
        drawn.append(number(whole.digest()) / 2**48)
    return drawn
