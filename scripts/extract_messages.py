"""Finds the templates of messages in Python, Jinja and JavaScript.

Babel's own extractors miss calls inside other calls, take one template from each call, and do not
know `counted`.
"""

import ast
import json
import re
from collections.abc import Iterator

from jinja2 import Environment, nodes

from workbench.messages import counted_forms

MessageId = str | tuple[str, str]  # a template, or its singular and plural

# For each call, as a pattern, the positions of the arguments that are templates.
_TEMPLATES = {
    r"Message|Remedy|(Workbench|Request|NotFound|Conflict|Storage|Reply|Temporary)Error": [0],
    r"chained|Added|_some|_warning": [0],
    r"ngettext": [0, 1],
    r"counted|measure|empty_file|read_table|_listed|topic_import\.write_changed": [1],
    r"Grade": [1, 2],
    r"too_long": [2],
    r"file_error|InputError\.at": [2, 3],
    r".*report\.(error|warning)": [1, 2],
    r".*report\.errors": [3],
    r"unmatched_ids": [0, 1, 3],
}
_TAKE_A_NOUN = ("counted", "Added", "_some", "_listed", "topic_import.write_changed")
_STRING = r'("(?:[^"\\]|\\.)*")'
_SCRIPT_CALL = re.compile(
    rf"\b_(?:nodes)?\(\s*{_STRING}|\bngettext\(\s*{_STRING},\s*{_STRING}"
    rf'|\bcounted\([^"`\n]*, {_STRING}\)'
)


def in_python(text: str) -> Iterator[MessageId]:
    literals = (
        (name, node.value)
        for name, node in templates(ast.parse(text))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value
    )
    for name, literal in literals:
        if name == "ngettext":
            yield literal, next(literals)[1]
        else:
            yield counted_forms(literal) if name in _TAKE_A_NOUN else literal


def in_template(text: str) -> Iterator[MessageId]:
    for call in Environment().parse(text).find_all((nodes.Call, nodes.Filter)):
        match call:
            case nodes.Call(node=nodes.Name(name="_"), args=[nodes.Const(value=template)]):
                yield template
            case nodes.Call(node=nodes.Name(name="ngettext"), args=[singular, plural, _]):
                yield singular.as_const(), plural.as_const()
            case nodes.Filter(name="counted", args=[nodes.Const(value=noun)]):
                yield counted_forms(noun)


def in_script(text: str) -> Iterator[MessageId]:
    for call in _SCRIPT_CALL.finditer(text):
        template, singular, plural, noun = (json.loads(one or '""') for one in call.groups())
        yield counted_forms(noun) if noun else template or (singular, plural)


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
