"""Random choices that depend only on a seed and on what is being chosen."""

from hashlib import blake2b


def draw(seed: int, *names: str) -> float:
    """A number in [0, 1) that is the same on every machine, whatever else has been drawn."""
    digest = blake2b("\0".join((str(seed), *names)).encode(), digest_size=6).digest()
    return int.from_bytes(digest) / 2**48
