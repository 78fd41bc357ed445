"""JSON with nothing lost: numbers stay text as they were spelled, and no key hides another."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from workbench.errors import InputError
from workbench.formats.source import MAX_JSON_DEPTH

Objects = Callable[[list[tuple[str, Any]]], Any]

# Escapes are matched whole, so that an escaped backslash is never taken for the start of one.
_ESCAPE = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)", re.I)
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


class _RepeatedKeyError(Exception):
    pass


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            if members[key] != value:
                raise _RepeatedKeyError(key)
    return members


def parse_json(text: str, path: object, objects: Objects = _unique) -> Any:
    """`objects` builds each object from its (key, value) pairs.

    By default that is a dict, and a key with two different values is an error.
    """
    with _json_errors(text, path, 1):
        value = _decoder(objects).decode(text)
        _check_depth(value)
    if _SURROGATE_ESCAPE.search(text):
        for escape in _ESCAPE.finditer(text):
            if escape[1]:
                line = 1 + text.count("\n", 0, escape.start())
                raise InputError.at(path, line, f"{escape[0]} is half a character", "remove it")
    return value


def _decoder(objects: Objects) -> json.JSONDecoder:
    return json.JSONDecoder(
        object_pairs_hook=objects, parse_int=str, parse_float=str, parse_constant=str, strict=False
    )


def _check_depth(value: Any, depth: int = 1) -> None:
    if isinstance(value, dict | list | tuple):
        if depth > MAX_JSON_DEPTH:
            raise RecursionError
        for member in value.values() if isinstance(value, dict) else value:
            if type(member) is not str:
                # A tuple is a (key, value) pair that `objects` kept, and no level of its own.
                _check_depth(member, depth + (not isinstance(member, tuple)))


@contextmanager
def _json_errors(text: str, path: object, line: int) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        what = f"this is not valid JSON ({error.msg.removesuffix(' at')}, column {error.colno})"
        raise InputError.at(path, line + error.lineno - 1, what, "mend it there") from None
    except RecursionError:
        what = f"the JSON is nested deeper than the limit of {MAX_JSON_DEPTH}"
        raise InputError.at(path, line, what, "flatten it") from None
    except _RepeatedKeyError as error:
        what = f"the key {error.args[0]!r} has two different values in one object"
        raise InputError.at(path, None, what, "keep one") from None
