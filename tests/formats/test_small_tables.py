import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.text_strategies import ids, mangled
from workbench.errors import InputError, WorkbenchError
from workbench.formats.pairs.pools import format_pool, read_pool
from workbench.formats.qrels.scale import read_scale
from workbench.formats.runs.teams import read_teams
from workbench.records import Grade, Scale


def test_a_team_is_matched_by_file_name_then_tag(write):
    teams = read_teams(write("t", "Team,Run\nA,a.v1\nB,runs/b.txt\nC,tag\n"))
    assert teams.of("in/a.v1.txt.gz", "tag") == "A"
    assert teams.of("b.gz", "tag") == "B"
    assert teams.of("c.gz", "tag") == "C"
    assert teams.of("c.gz", None) is None


def test_every_real_run_has_its_team(data):
    tables = list(data.glob("campaigns/*/teams.tsv"))
    assert tables
    for table in tables:
        teams = read_teams(table)
        assert all(teams.of(run, None) for run in table.parent.glob("runs/*"))


def test_scale(write):
    path = write("s", "Label;Grade;Meaning\nYes;4,0;All of it\nNo;0;\n")
    assert read_scale(path, 2) == Scale((Grade(0, "No"), Grade(4, "Yes", "All of it")), 2)


@pytest.mark.parametrize(
    "content", ["7\ta\r\n\n7\ta\n", "7  a", "7 \t a \n", "7,a\n", "doc,x,topic\na,1,7\n"]
)
def test_pool_layouts(write, content):
    assert read_pool(write("p", content)) == [("7", "a")]


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_teams, "run,team\na,A\na,B\n", "f:3: the run 'a' is under both"),
        (read_teams, "run,team\na,\n", "f:2: the team id is empty"),
        (read_scale, "grade,label\n0,No\n1.5,Some\n", "f:3: .*not a whole number"),
        (read_scale, "grade,label\n-1,Spam\n1,Yes\n", "f:2: .*not a whole number"),
        (read_scale, "grade,label\n1,No\n1,Yes\n", "f:3: grade 1 is there twice"),
        (read_scale, "grade,label\n1,Yes\n", "at least two grades"),
        (read_pool, "7 a\n7 0 b 1\n", "f:2: the row has 4 cells, not 2"),
        (read_pool, "7\ta\0\n", "f:1: the document id .* NUL"),
    ],
)
def test_refusals(write, read, content, message):
    with pytest.raises(InputError, match=message):
        read(write("f", content))


@given(st.lists(st.tuples(ids, ids), min_size=1, max_size=5, unique=True))
def test_any_pool_comes_back(tmp_path_factory, pairs):
    path = tmp_path_factory.getbasetemp() / "pool"
    path.write_bytes(format_pool(pairs).encode())
    assert read_pool(path) == pairs


@pytest.mark.parametrize("read", [read_teams, read_scale, read_pool])
@given(content=mangled(['run,team,grade,label,topic,doc\na,"A",0,No,7,a\nb,B,1,Yes,7,b\n']))
def test_mangled_files_raise_only_our_error(tmp_path_factory, read, content):
    path = tmp_path_factory.getbasetemp() / "small"
    path.write_bytes(content)
    with contextlib.suppress(WorkbenchError):
        assert read(path)


def test_teams_as_pandas_and_web_pages_leave_them(write):
    teams = read_teams(write("f", "run,team,priority\na,Tide Lab,2.0\nb,Tide\xa0Lab,\n"))
    assert (teams.by_run, teams.priorities) == ({"a": "Tide Lab", "b": "Tide Lab"}, {"a": 2})
