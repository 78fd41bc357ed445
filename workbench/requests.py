"""What a use case is asked to do, declared once for the command, the form, JSON and Python.

A request is a frozen dataclass that derives from `Request`. Each field has a type, which carries
its limits, and an `option`, which carries its help. However a request is made, its values are
converted and checked in the same way, so front ends pass on what they were given unread.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import Field, dataclass, field, fields
from functools import cache
from pathlib import PurePath
from typing import Annotated, Any, NamedTuple, TypeVar, get_args, get_origin

import msgspec
from msgspec import Meta, inspect

from workbench.errors import RequestError
from workbench.messages import Message, quoted

T = TypeVar("T")

LARGEST = 10**9
Count = Annotated[int, Meta(ge=1, le=LARGEST)]
Amount = Annotated[float, Meta(ge=0.001, le=LARGEST)]
Share = Annotated[float, Meta(ge=0, le=1)]
Seed = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]

_SWITCH_WORDS = {"on": True, "yes": True, "off": False, "no": False}


def option(
    default: T, help: str, metavar: str = "", *, name: str = "", short: str = "", label: str = ""
) -> T:
    """A field of a request. Users type its `name`, and errors say its `label`, if those differ."""
    return field(default=default, metadata={"option": (name, label, help, metavar, short)})


class Option(NamedTuple):
    """One field of a request, as a front end needs to know it."""

    field: str
    name: str
    label: str
    help: str
    metavar: str
    short: str
    default: Any
    annotation: Any  # of one value, without None or the tuple around it
    item: inspect.Type  # the same, as msgspec describes it
    is_repeated: bool

    @property
    def is_switch(self) -> bool:
        return isinstance(self.item, inspect.BoolType)

    @property
    def is_whole(self) -> bool:
        return isinstance(self.item, inspect.IntType)

    @property
    def choices(self) -> Sequence[object]:
        return self.item.values if isinstance(self.item, inspect.LiteralType) else ()

    def checked(self, value: Any) -> Any:
        if not self.is_repeated:
            return self._converted(value)
        is_several = isinstance(value, Iterable) and not isinstance(value, str)
        return tuple(map(self._converted, value if is_several else [value]))

    def _converted(self, value: Any) -> Any:
        try:
            return msgspec.convert(self._plain(value), self.annotation, strict=False)
        except msgspec.ValidationError:
            raise RequestError(
                "{name} cannot be {value}; give {expected}",
                name=self.label or self.name.replace("_", " "),
                value=quoted(str(value)),
                expected=self._expected(),
            ) from None

    def _plain(self, value: Any) -> Any:
        """msgspec takes numbers only as JSON writes them, and none of numpy's."""
        if isinstance(value, str) and self.is_switch:
            return _SWITCH_WORDS.get(value.lower(), value)
        if isinstance(value, str) and isinstance(self.item, inspect.IntType | inspect.FloatType):
            with suppress(ValueError):
                return int(value) if self.is_whole else float(value)
        if isinstance(value, PurePath):
            return str(value)
        return value.item() if hasattr(value, "item") else value

    def _expected(self) -> Message:
        match self.item:
            case inspect.IntType(ge=int(least), le=int(most)):
                return Message("a whole number from {least:,} to {most:,}", least=least, most=most)
            case inspect.FloatType(ge=least, le=most):
                return Message("a number from {least:,} to {most:,}", least=least, most=most)
            case inspect.LiteralType(values=values):
                return Message("one of {choices}", choices=", ".join(map(str, values)))
        return Message("true or false") if self.is_switch else Message("text")


@dataclass(frozen=True)
class Request:
    def __post_init__(self) -> None:
        for one in options_of(type(self)):
            if (value := getattr(self, one.field)) is not one.default:
                object.__setattr__(self, one.field, one.checked(value))
        self.check()

    def check(self) -> None:
        """Raise a RequestError for values that do not go together."""

    @classmethod
    def option_named(cls, name: str) -> Option:
        return {one.name: one for one in options_of(cls)}[name]


def options_of(request: type[Request]) -> list[Option]:
    """Fields that have no `option` hold objects, which are the front end's to supply."""
    return [_described(one) for one in fields(request) if one.metadata]


@cache
def _described(one: Field[Any]) -> Option:
    is_repeated = get_origin(one.type) is tuple
    is_optional = type(None) in get_args(one.type)
    annotation = get_args(one.type)[0] if is_repeated or is_optional else one.type
    name, label, help, metavar, short = one.metadata["option"]
    item = inspect.type_info(annotation)
    texts = (name or one.name, label, help, metavar, short)
    return Option(one.name, *texts, one.default, annotation, item, is_repeated)
