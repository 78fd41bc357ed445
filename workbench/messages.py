"""Messages as data: a template and its values, which each front end words for its own user."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from gettext import NullTranslations
from numbers import Integral, Real
from pathlib import PurePath
from typing import Any, Self

_NAMES_SHOWN = 5
_LONGEST_QUOTED = 60


class Message(str):
    """Its text is the English that a Python caller reads; other front ends use a `Wording`.

    The template is a literal for gettext to find, with `str.format` fields if there are values.
    A value may be another message. Joining a message to other text, as with an
    f-string, gives plain text that can no longer be worded.
    """

    template: str
    values: dict[str, Any]

    def __new__(cls, template: str, /, **values: Any) -> Self:
        if isinstance(template, cls):
            return template
        message = super().__new__(cls, template.format(**values) if values else template)
        message.template, message.values = template, values
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.template,), self.values


class Remedy(Message):
    """What to do about a problem, where a front end may have a more exact way to say it."""


class Plural(Message):
    """A message whose words agree with `count`, which is one of its values."""

    forms: tuple[str, str]


class Wording:
    """How one front end words messages: with its own remedies, and in its user's language."""

    def __init__(
        self,
        remedies: Mapping[str, str],
        translations: Callable[[], NullTranslations] = NullTranslations,
    ) -> None:
        """`remedies` goes from the template of a `Remedy` to the one to use in its place."""
        self._remedies, self._translations = remedies, translations

    def __call__(self, text: Any) -> Any:
        """Anything but a message, such as a user's own text, is left as it is."""
        message = text.message if hasattr(type(text), "message") else text  # errors and problems
        if not isinstance(message, Message):
            return text
        template = self.template(message)
        values = {name: self(value) for name, value in message.values.items()}
        return template.format(**values) if values else template

    def template(self, message: Message) -> str:
        if isinstance(message, Plural):
            return self._translations().ngettext(*message.forms, int(message.values["count"]))
        template = message.template
        if isinstance(message, Remedy):
            template = self._remedies.get(template, template)
        return template and self._translations().gettext(template)


def ngettext(singular: str, plural: str, count: int, /, **values: Any) -> Message:
    message = Plural(singular if count == 1 else plural, count=count, **values)
    message.forms = singular, plural
    return message


def counted(count: int, noun: str) -> Message:
    """As in: 1,200 pairs. The noun is a literal, for gettext to find."""
    return ngettext(*counted_forms(noun), count)


def counted_forms(noun: str) -> tuple[str, str]:
    return f"{{count:,}} {noun}", f"{{count:,}} {noun}s"


def joined(parts: Iterable[str], separator: str = " ") -> Message:
    """One message from several, each of which can still be worded."""
    values = {f"part{number}": part for number, part in enumerate(parts)}
    return Message(separator.join(f"{{{name}}}" for name in values), **values)


def lines_of(text: str) -> list[str]:
    """The parts of a message that were `joined` by line breaks."""
    if isinstance(text, Message) and "\n" in text.template:
        return [line for part in text.values.values() for line in lines_of(part)]
    return [text]


def chained(template: str, parts: Iterable[str]) -> str:
    """The parts, with the template's words between them: as in "{one} or {other}"."""
    return reduce(lambda one, other: Message(template, one=one, other=other), parts)


def without(text: str | PurePath, unwanted: str) -> str:
    """Take something out of a text, or out of a message's values so that it stays a message."""
    if not isinstance(text, Message):
        return str(text).replace(unwanted, "")
    values = {
        name: without(value, unwanted) if isinstance(value, str | PurePath) else value
        for name, value in text.values.items()
    }
    shorter = type(text)(text.template, **values)
    vars(shorter).update(vars(text), values=values)
    return shorter


def as_data(value: Any) -> Any:
    """A message as JSON holds it, so that what is stored can later be worded for any reader."""
    value = getattr(value, "message", value)
    if isinstance(value, Message):
        values = {name: as_data(one) for name, one in value.values.items()}
        forms = value.forms if isinstance(value, Plural) else [value.template]
        return {"forms": forms, "values": values, "is_remedy": isinstance(value, Remedy)}
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    return str(value)


def from_data(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    values = {name: from_data(one) for name, one in data["values"].items()}
    if len(data["forms"]) == 2:
        return ngettext(data["forms"][0], data["forms"][1], values.pop("count"), **values)
    return (Remedy if data["is_remedy"] else Message)(data["forms"][0], **values)


def first_few(names: Sequence[str]) -> Message:
    shown, more = joined(names[:_NAMES_SHOWN], ", "), len(names) - _NAMES_SHOWN
    return Message("{shown} and {more:,} more", shown=shown, more=more) if more > 0 else shown


def quoted(text: str) -> str:
    """A user's text, fit for a message: in quotes, cut short, with control codes shown."""
    return repr(text if len(text) <= _LONGEST_QUOTED else f"{text[: _LONGEST_QUOTED - 3]}...")
