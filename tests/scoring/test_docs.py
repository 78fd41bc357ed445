import doctest
import re

import workbench
from tests.support.paths import ROOT
from workbench.scoring.registry import DEFINITIONS
from workbench.scoring.trec_names import TREC_MEASURES


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def measure_rows():
    for name, definition in DEFINITIONS.items():
        trec = [f"`{key}`" for key, known in TREC_MEASURES.items() if known and known.name == name]
        parameters = [f"`{parameter}`" for parameter in definition.parameters if parameter != "rel"]
        cells = [
            f"`{name}{definition.at.value}`",
            definition.about,
            *map(", ".join, (parameters, trec)),
        ]
        yield f"| {' | '.join(cells)} |"


def test_the_table_of_measures_is_the_registry():
    table = page("measures.md").partition("| Measure |")[2].partition("\n\n")[0]
    assert sorted(table.splitlines()[2:]) == sorted(measure_rows())


def test_the_commands_for_scoring_work(cli, files, write):
    write("teams.tsv", "run\tteam\ngood\tA\n")
    commands = re.findall(r"^workbench (.+)$", page("measures.md"), re.MULTILINE)
    assert commands and all(cli(command).stdout for command in commands)


def test_the_python_examples_give_what_they_show(files):
    text = page("python.md")
    examples = doctest.DocTestParser().get_doctest(
        text.replace("```", ""), {}, "python.md", None, 0
    )
    failed, tried = doctest.DocTestRunner().run(examples)
    assert tried and not failed
    methods = [name for name in vars(workbench.Campaign) if not name.startswith("_")]
    assert [name for name in [*workbench.__all__, *methods] if f"`{name}" not in text] == []
