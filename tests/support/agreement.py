import json

import pytest


@pytest.fixture
def rows(cli):
    """`rows(command)` is the table that it prints."""
    return lambda command: json.loads(cli(f"{command} --format json").stdout)


@pytest.fixture
def statistics(rows):
    return lambda options="": {
        row["statistic"]: row["value"] for row in rows(f"agreement {options}")
    }


@pytest.fixture
def graded(cli, write):
    """`graded(ann="0 1 - 2")` imports ann's grades of t1-d1, t1-d2...; a dash is no grade."""

    def add(options="", **by_assessor):
        for name, grades in by_assessor.items():
            given = [(n, grade) for n, grade in enumerate(grades.split(), 1) if grade != "-"]
            write("grades.txt", "".join(f"t1 0 t1-d{n} {grade}\n" for n, grade in given))
            cli(f"add judgments grades.txt --assessor {name} {options}")

    return add


@pytest.fixture
def two_runs(pooled, cli, write):
    """Run `one` ranks t1-d1 to t1-d4 in that order, and run `two` the other way round."""
    pooled("--scale graded", topics=1, documents=4)
    write("two.txt", "".join(f"t1 Q0 t1-d{n} {5 - n} {n} two\n" for n in (4, 3, 2, 1)))
    cli("add runs two.txt")
