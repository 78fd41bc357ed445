"""Measures from their names, as ir_measures or trec_eval writes them."""

import ast
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from workbench.errors import WorkbenchError
from workbench.messages import Message
from workbench.scoring import trec_names
from workbench.scoring.measures import Measure
from workbench.scoring.registry import DEFINITIONS, At, Definition

ALIASES = {"MAP": "AP", "MRR": "RR", "NDCG": "nDCG", "Recall": "R", "Precision": "P"}
_NAMES = {name.lower(): name for name in DEFINITIONS} | {a.lower(): n for a, n in ALIASES.items()}
_NAME = re.compile(r"(\w+)(?:\((.{0,300})\))?(?:@([0-9.]{1,12}))?")
_USUALLY_CUT = ("nDCG", "Judged")
_LARGEST = 10**12


def parse_measure(text: str) -> Measure:
    measures = parse_measures([text])
    if len(measures) != 1:
        raise WorkbenchError(
            "{text} stands for several measures; name one, such as {measure}",
            text=text,
            measure=measures[0],
        )
    return measures[0]


def parse_measures(texts: Iterable[str]) -> list[Measure]:
    """Each measure once. One of trec_eval's names, such as `P.5,10`, may stand for several."""
    return list(dict.fromkeys(measure for text in texts for measure in _parse(text.strip())))


def with_cutoff(texts: Sequence[str], cutoff: int) -> list[str]:
    """Gives the cutoff to the names that need one, and to nDCG and Judged among those."""
    bare = {
        text: DEFINITIONS[_NAMES[match[1].lower()]]
        for text in texts
        if (match := _NAME.fullmatch(text)) and match[1].lower() in _NAMES and not match[3]
        if text in DEFINITIONS or not trec_names.measures_named(text)
    }
    cut = [text for text, definition in bare.items() if definition.at is At.CUTOFF]
    cut += [text for text, definition in bare.items() if cut and definition.name in _USUALLY_CUT]
    return [f"{text}@{cutoff}" if text in cut else text for text in texts]


def checked(measure: Measure) -> Measure:
    definition = measure.definition
    _check_at(definition, measure.at)
    allowed = dict.fromkeys(["rel", "judged_only", *definition.parameters])
    for name, value in measure.parameters:
        which = {"measure": measure.name, "name": name, "choices": ", ".join(allowed)}
        if name not in allowed:
            raise WorkbenchError("{measure} has no parameter {name}; it takes {choices}", **which)
        is_valid, what = _PARAMETERS[name]
        if not is_valid(value):
            raise WorkbenchError(
                "{measure} cannot take that {name}; give {what}", what=what, **which
            )
    return measure


def _parse(text: str) -> list[Measure]:
    if text not in DEFINITIONS and (measures := trec_names.measures_named(text)):
        return [checked(measure) for measure in measures]
    match = _NAME.fullmatch(text)
    if not match or match[1].lower() not in _NAMES:
        choices = ", ".join(f"{name}{d.at.value}" for name, d in DEFINITIONS.items())
        raise WorkbenchError(
            "{text!r} is not a measure; choose from {choices}", text=text, choices=choices
        )
    definition = DEFINITIONS[_NAMES[match[1].lower()]]
    try:
        at = (float if definition.at is At.LEVEL else int)(match[3]) if match[3] else None
        parameters = _parameters(match[2] or "")
    except (SyntaxError, ValueError, TypeError):
        raise WorkbenchError(
            "cannot read the measure {text}; write it like P(rel=2)@10", text=text
        ) from None
    return [checked(Measure(definition.name, at, parameters))]


def _parameters(text: str) -> tuple[tuple[str, Any], ...]:
    call = ast.parse(f"measure({text})", mode="eval").body
    if not isinstance(call, ast.Call) or call.args or not isinstance(call.func, ast.Name):
        raise ValueError(text)
    given = {str(word.arg): ast.literal_eval(word.value) for word in call.keywords}
    return tuple((name, _frozen(value)) for name, value in given.items())


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return tuple(sorted(value.items()))
    return tuple(value) if isinstance(value, list) else value


def _check_at(definition: Definition, at: float | None) -> None:
    name = definition.name
    if definition.at is At.NOTHING and at is not None:
        raise WorkbenchError("{name} takes no cutoff; write {name}", name=name)
    if definition.at is At.LEVEL:
        if not _is_number(at, 0):
            raise WorkbenchError("{name} needs a level; write it like {name}@0.5", name=name)
    elif (at is not None or definition.at is At.CUTOFF) and not _is_number(at, 1):
        raise WorkbenchError(
            "{name} needs a cutoff of 1 or more; write it like {name}@10", name=name
        )


def _is_number(value: Any, least: float = -_LARGEST) -> bool:
    return type(value) in (int, float) and least <= value < _LARGEST


def _is_whole(value: Any) -> bool:
    return isinstance(value, int) and _is_number(value, 0)


def _is_gain(pair: Any) -> bool:
    return _all(pair, _is_number) and len(pair) == 2 and _is_whole(pair[0])


def _all(values: Any, is_valid: Callable[[Any], bool]) -> bool:
    return isinstance(values, tuple) and bool(values) and all(map(is_valid, values))


_SWITCH = (lambda value: isinstance(value, bool), Message("True or False"))
_PARAMETERS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "rel": (_is_whole, Message("the lowest relevant grade")),
    "judged_only": _SWITCH,
    "relative": _SWITCH,
    "beta": (lambda value: _is_number(value, 0), Message("a number of 0 or more")),
    "p": (lambda value: _is_number(value, 0) and value < 1, Message("a number from 0 to below 1")),
    "dcg": (lambda value: value in ("log2", "exp-log2"), Message("'log2' or 'exp-log2'")),
    "gains": (
        lambda value: _all(value, _is_gain),
        Message("grades and their gains, such as {1:1,2:3}"),
    ),
    "levels": (
        lambda value: _all(value, _is_number),
        Message("recall levels, such as (0.2,0.5,0.8)"),
    ),
    "weights": (lambda value: _all(value, _is_number) and len(value) == 4, Message("four numbers")),
    "collection": (_is_whole, Message("the number of documents")),
}
