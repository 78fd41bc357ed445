"""A request's fields as a command's options."""

import functools
from collections.abc import Collection
from typing import Any

import click

from workbench.agreement.qrels_choice import QrelsChoice
from workbench.cli.options import Command, Decorator, stacked
from workbench.requests import Option, Request, options_of


def request_options(
    kind: type[Request], name: str, only: Collection[str] = (), make: Command | None = None
) -> Decorator:
    """Add an option for each field, or for `only` some, and pass the request as `name`.

    A command that does not always need the request takes the given values with `make=dict`.
    """
    chosen = [one for one in options_of(kind) if not only or one.field in only]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_request(**given: Any) -> Any:
            values = {one.field: given.pop(one.field) for one in chosen}
            values = {field: value for field, value in values.items() if value not in (None, ())}
            return command(**{name: (make or kind)(**values)}, **given)

        return stacked(map(_click_option, chosen), with_request)

    return decorate


def qrels_options(command: Command) -> Command:
    """Pass the command a `choice` of qrels, which is None if the user made none."""

    def make(**given: Any) -> QrelsChoice | None:
        chosen = {name: value for name, value in given.items() if value}
        return QrelsChoice(**chosen) if chosen else None

    return request_options(QrelsChoice, "choice", make=make)(command)


def _click_option(one: Option) -> Decorator:
    flags = [*filter(None, [one.short]), f"--{one.name.replace('_', '-')}"]
    if one.is_switch:
        return click.option(*flags, one.field, is_flag=True, default=None, help=one.help)
    default = f"  [default: {one.default}]" if one.default else ""
    metavar = one.metavar or "|".join(map(str, one.choices))
    return click.option(
        *flags, one.field, multiple=one.is_repeated, metavar=metavar, help=one.help + default
    )
