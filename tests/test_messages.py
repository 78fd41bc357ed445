"""Messages are data, which each front end words for its own user."""

import ast
import copy
import json
import pickle
import re
from gettext import NullTranslations

import numpy as np
import pytest

from scripts.extract_messages import in_python, in_script, in_template, templates
from tests.support.paths import ROOT
from workbench.cli import wording as command_wording
from workbench.errors import InputError, NotFoundError
from workbench.messages import (
    Message,
    Remedy,
    Wording,
    as_data,
    counted,
    first_few,
    from_data,
    joined,
    lines_of,
)
from workbench.web.support import wording as page_wording

RUNS = ("{count:,} run", "{count:,} runs")
SOURCES = {
    path.relative_to(ROOT / "workbench"): ast.parse(path.read_text(encoding="utf-8"))
    for path in sorted((ROOT / "workbench").rglob("*.py"))
}


def calls(pattern):
    for path, tree in SOURCES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and re.fullmatch(pattern, ast.unparse(node.func)):
                yield path, node


class Brackets(NullTranslations):
    def gettext(self, message):
        return f"[{message}]"

    def ngettext(self, singular, plural, count):
        return f"<{singular}>"


def test_a_front_end_words_the_remedy_and_leaves_users_text_alone():
    name = "check the run's name {name} --order rank"
    remedy = Remedy("check the run's name")
    error = NotFoundError("there is no run {name}; {remedy}", name=name, remedy=remedy)
    assert str(error) == page_wording.worded(error) == f"there is no run {name}; {remedy}"
    assert command_wording.worded(error) == f"there is no run {name}; `workbench runs` lists them"


def test_templates_and_plurals_are_translated_and_values_are_not():
    message = Message("Added {runs}: {names}", runs=counted(1200, "run"), names="a {b}")
    assert message == "Added 1,200 runs: a {b}"
    assert Wording({}, Brackets)(message) == "[Added <1,200 run>: a {b}]"


def test_lists_stay_data():
    assert first_few([f"{{{n}}}" for n in range(7)]) == "{0}, {1}, {2}, {3}, {4} and 2 more"
    both = joined([Remedy("a"), "a"], "; ")
    assert Wording({"a": "b"})(both) == "b; a"


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_errors_survive_copying(clone):
    what = Message("{text} is odd", text="{x}")
    for error in (InputError.at("f", 3, what, Remedy("draw one")), NotFoundError(what)):
        assert command_wording.worded(clone(error)) == command_wording.worded(error)


def test_a_stored_message_is_worded_as_a_fresh_one_is():
    what = Message("{runs} in {file}: {mean:.1f}", runs=counted(2, "run"), file=ROOT, mean=0.25)
    fresh = InputError.at("{f}", np.int64(3), what, Remedy("draw one")).message
    stored = from_data(json.loads(json.dumps(as_data(fresh))))
    for worded in (str, command_wording.worded, Wording({}, Brackets)):
        assert worded(stored) == worded(fresh)
    assert lines_of(joined(["a", joined([what, "b"], "\n")], "\n")) == ["a", what, "b"]


def test_no_field_looks_inside_its_value():
    # A stored message keeps only the text of such a value.
    found = [
        str(node.value)
        for tree in SOURCES.values()
        for _, node in templates(tree)
        if isinstance(node, ast.Constant)
    ]
    assert [text for text in found if re.search(r"\{\w+[.[]", text)] == []


def test_every_remedy_has_a_commands_wording_and_none_is_left_over():
    remedies = {node.args[0].value for _, node in calls("Remedy")}
    assert remedies == set(command_wording._REMEDIES)
    assert remedies >= set(page_wording._REMEDIES)


def test_no_template_is_built_from_its_values():
    built = [
        f"{path}:{node.lineno}"
        for path, tree in SOURCES.items()
        for name, node in templates(tree)
        if isinstance(node, ast.JoinedStr | ast.BinOp) and name != "Grade"  # a label is stored
    ]
    assert built == []


def test_the_templates_of_every_kind_of_call_are_found():
    code = """
P = measure("name", "about")
def read(report, runs):
    text = "named" if runs else "other"
    Message(text, value="value", runs=counted(len(runs), "run"), remedy=str(Remedy("remedy")))
    report.error(1, "error", "fix error")
    self.report.warning(1, "warning", "fix warning")
    _log.error("log", "log")
    raise file_error("file", 1, "what", "fix file") from NotFoundError("missing")
def unrelated():
    text = "unrelated"
    return ngettext("one is", "some are", 2)
"""
    assert set(in_python(code)) == {
        *("about", "named", "other", RUNS, "remedy", "error", "fix error"),
        *("warning", "fix warning", "what", "fix file", "missing", ("one is", "some are")),
    }


@pytest.mark.parametrize(
    ("find", "text"),
    [
        (in_template, '{{ f(_("a {n}", n=x | counted("run"))) }} {{ ngettext("b", "c", 2) }} d'),
        (
            in_script,
            'f(_("a {n}", { n: counted(g(x, 2), "run") })); ngettext(\n"b", "c", 2); h_("d")',
        ),
    ],
)
def test_the_templates_in_pages_and_scripts_are_found(find, text):
    assert list(find(text)) == ["a {n}", RUNS, ("b", "c")]


def test_the_extractor_knows_every_error_that_takes_a_template():
    errors = {
        node.name
        for tree in SOURCES.values()
        for node in ast.walk(tree)
        if isinstance(node, ast.ClassDef) and re.fullmatch(r"[A-Z]\w+Error", node.name)
    }
    assert {name for name in errors if not any(templates(ast.parse(f"{name}('a')")))} == {
        "InputError"  # It takes problems.
    }


def test_only_the_commands_name_flags():
    # A team's pack holds the commands that reproduce its scores, whoever made the pack.
    exempt = re.compile(r"cli/|campaign/export/packs")
    named = [
        f"{path}:{node.lineno}"
        for path, tree in SOURCES.items()
        if not exempt.match(path.as_posix())
        for parent in ast.walk(tree)
        if not isinstance(parent, ast.Expr)  # a docstring
        for node in ast.iter_child_nodes(parent)
        if isinstance(node, ast.Constant)
        and re.search(r"(^|[ (])--[a-z]|`workbench ", str(node.value))
    ]
    assert named == []
