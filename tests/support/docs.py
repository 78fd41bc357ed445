"""Reading the docs, and listing what they must describe."""

import re

import click

from tests.support.paths import ROOT
from workbench.cli import workbench


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def commands(group=workbench, path=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        is_group = isinstance(command, click.Group)
        yield from commands(command, f"{name} ") if is_group else [(path + name, command)]
