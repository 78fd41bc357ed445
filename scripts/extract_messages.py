"""Finds the templates of messages for Babel, as babel.cfg asks.

Babel's own extractor misses calls inside other calls, and takes one template from each call.
"""

import ast
import re
from collections.abc import Iterator
from typing import IO

from workbench.messages import counted_forms

# For each call, as a pattern, the positions of the arguments that are templates.
_TEMPLATES = {
    r"Message|Remedy|(Workbench|Request|NotFound|Conflict|Storage|Reply|Temporary)Error": [0],
    r"counted|option": [1],
    r"file_error|InputError\.at": [2, 3],
    r".*report\.(error|warning)": [1, 2],
    r".*report\.errors": [3],
    r"unmatched_ids": [0, 1, 3],
}


def templates(module: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    """Each expression that may be a template, with the name of the call that takes it."""
    for definition in module.body:
        nodes = list(ast.walk(definition))
        assignments = [one for one in (*module.body, *nodes) if isinstance(one, ast.Assign)]
        for call in (one for one in nodes if isinstance(one, ast.Call)):
            name = ast.unparse(call.func)
            for argument in _template_arguments(name, call):
                yield from ((name, one) for one in _alternatives(argument, assignments))


def _template_arguments(name: str, call: ast.Call) -> list[ast.expr]:
    for pattern, positions in _TEMPLATES.items():
        if re.fullmatch(pattern, name):
            return [call.args[at] for at in positions if at < len(call.args)]
    return []


def _alternatives(node: ast.expr, assignments: list[ast.Assign]) -> list[ast.expr]:
    """A template may be chosen by a condition, or given a name first."""
    match node:
        case ast.IfExp():
            choices = [node.body, node.orelse]
        case ast.BoolOp():
            choices = node.values
        case ast.Name():
            choices = [one.value for one in assignments if ast.unparse(one.targets[0]) == node.id]
            assignments = []  # A name may be defined in terms of itself.
        case _:
            return [node]
    return [one for choice in choices for one in _alternatives(choice, assignments)]


def extract(
    file: IO[bytes], *_: object, **__: object
) -> Iterator[tuple[int, str, tuple[str, ...], list[str]]]:
    for name, node in templates(ast.parse(file.read())):
        if isinstance(node, ast.Constant) and isinstance(text := node.value, str) and text:
            if name == "counted":
                yield node.lineno, "ngettext", counted_forms(text), []
            else:
                yield node.lineno, "gettext", (text,), []
