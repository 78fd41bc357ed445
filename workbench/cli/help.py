"""Help that puts a command's everyday options first."""

from collections.abc import Callable
from typing import Any

import click


class _EverydayFirst(click.Command):
    def __init__(self, *arguments: Any, everyday: list[str], **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.everyday = everyday

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = (one for one in self.get_params(ctx) if isinstance(one, click.Option))
        rows = {one: row for one in options if (row := one.get_help_record(ctx))}
        by_flag = {flag: one for one in rows for flag in one.opts}
        with formatter.section("Options"):
            formatter.write_dl([rows.pop(by_flag[flag]) for flag in self.everyday])
        with formatter.section("More options"):
            formatter.write_dl(list(rows.values()))


def command(everyday: str) -> Callable[[Callable[..., Any]], click.Command]:
    """Like `click.command`. `everyday` has the flags to explain first, with spaces between."""
    return click.command(cls=_EverydayFirst, everyday=everyday.split())
