"""Importing the same rows again undoes nothing, and nobody's grades replace another's unasked."""

from datetime import UTC, datetime, timedelta

import pytest

from workbench.records import Judgment

PAIR = ("t1", "t1-d1")


def hours_ahead(hours):
    return (datetime.now(UTC) + timedelta(hours=hours)).strftime("%Y-%m-%d %H:%M:%S")


def sheet(grade, time="", note=""):
    return f"topic,document,grade,assessor,time,note\nt1,t1-d1,{grade},ann,{time},{note}\n"


@pytest.fixture
def ann(pooled, client):
    pooled("--scale graded", topics=1)
    assessor = client("ann")
    assessor.next()
    return assessor


@pytest.mark.parametrize("hours", [8, -8, None])
@pytest.mark.parametrize("correction", [{"grade": 3}, {"undo": True}])
def test_a_sheet_imported_again_keeps_the_correction(ann, cli, write, exported, hours, correction):
    cli("add judgments", write("sheet.csv", sheet(1, hours_ahead(hours) if hours else "")))
    ann.judge(PAIR, **correction)
    said = cli("add judgments sheet.csv").stderr
    assert "Added 0 judgments; 1 unchanged" in said and "keeps a later judgment" in said
    assert exported().get(PAIR) == correction.get("grade")


def test_so_does_the_sheet_with_its_seconds_dropped_or_a_note_added(ann, cli, write, exported):
    time = hours_ahead(8)[:-2] + "30"
    cli("add judgments", write("sheet.csv", sheet(1, time)))
    ann.judge(PAIR, 3)
    for saved_again in (sheet(1, time[:-3]), sheet(1, time, "a note")):
        cli("add judgments", write("sheet.csv", saved_again))
        assert exported() == {PAIR: 3}
    cli("add judgments", write("sheet.csv", sheet(1, hours_ahead(9))))
    assert exported() == {PAIR: 1}


def test_a_first_import_from_a_zone_ahead_keeps_a_recent_desk_grade(ann, cli, write, exported):
    ann.judge(PAIR, 3)
    said = cli("add judgments", write("sheet.csv", sheet(1, hours_ahead(7)))).stderr
    assert "keeps a later judgment" in said and exported() == {PAIR: 3}
    cli("add judgments", write("sheet.csv", sheet(1, hours_ahead(8))))
    assert exported() == {PAIR: 1}


def test_but_replaces_one_that_is_older_in_every_zone(ann, cli, write, exported):
    ann.judge(PAIR, 3, made_at=(datetime.now(UTC) - timedelta(hours=8)).timestamp())
    cli("add judgments", write("sheet.csv", sheet(1, hours_ahead(7))))
    assert exported() == {PAIR: 1}


def test_an_old_file_does_not_undo_a_newer_one_unless_it_is_given_a_time(ann, cli, write, exported):
    for grade in (1, 2, 1):
        cli("add judgments", write("sheet.csv", sheet(grade)))
    assert exported() == {PAIR: 2}
    cli("add judgments", write("sheet.csv", sheet(1, hours_ahead(1))))
    assert exported() == {PAIR: 1}


@pytest.mark.parametrize("commands", [["a.csv b.csv"], ["a.csv", "b.csv"], ["b.csv", "a.csv"]])
def test_times_that_are_ahead_keep_their_order(ann, cli, write, exported, commands):
    write("a.csv", sheet(2, hours_ahead(8)))
    write("b.csv", sheet(1, hours_ahead(7)))
    for files in commands:
        cli(f"add judgments {files}")
    assert exported() == {PAIR: 2}


def test_a_sheet_first_imported_in_format_1_is_known_again(ann, cli, write, exported, open_store):
    store, now = open_store(), datetime.now(UTC).timestamp()
    import_id = store.insert("imports", active_at=now, finished_at=now)
    store.insert("judgment_rows", **Judgment(*PAIR, 1, "ann", now)._asdict(), import_id=import_id)
    ann.judge(PAIR, 3)
    cli("add judgments", write("sheet.csv", sheet(1, hours_ahead(8))))
    assert exported() == {PAIR: 3}


def test_an_export_from_a_fast_clock_is_imported_once(ann, cli, write, exported):
    header = "topic,document,grade,assessor,time,purpose,round,cannot_judge\n"
    cli("add judgments", write("out.csv", f"{header}t1,t1-d1,1,ann,{hours_ahead(2)},grade,1,\n"))
    ann.judge(PAIR, 3)
    assert "Added 0" in cli("add judgments out.csv").stderr
    assert exported() == {PAIR: 3}


def test_a_name_taken_from_the_file_replaces_no_grade(cli, write, exported):
    cli("init --scale graded")
    cli("add judgments", write("ann/qrels.txt", "1 0 a 3\n"))
    said = cli("add judgments", write("bo/qrels.txt", "1 0 b 1\n1 0 a 0\n"), fails=True).stderr
    assert said.startswith("bo/qrels.txt: ") and "--assessor" in said
    assert exported() == {("1", "a"): 3}
    cli("add judgments bo/qrels.txt --assessor qrels")
    assert exported() == {("1", "a"): 0, ("1", "b"): 1}


def test_nor_does_it_within_one_folder_where_the_rows_have_times(cli, write):
    cli("init")
    write("all/ann/q.csv", "topic,document,grade,time\n1,a,1,2024-03-01\n")
    write("all/bo/q.csv", "topic,document,grade,time\n1,a,0,2024-03-02\n")
    assert "--assessor" in cli("add judgments all", fails=True).stderr


def test_a_number_in_an_anonymous_export_replaces_only_its_own_grades(cli, write, exported):
    def export(lab, grade):
        cli(f"add judgments --db {lab}.db --assessor {lab}", write("q", f"1 0 a {grade}\n"))
        cli(f"export judgments --anonymous --db {lab}.db -o {lab}.tsv")
        return f"{lab}.tsv"

    for name in ("campaign", "east", "west"):
        cli(f"init --scale graded --db {name}.db")
    cli("add judgments", export("east", 3))
    cli("add judgments", export("east", 2))
    assert "--assessor" in cli("add judgments", export("west", 0), fails=True).stderr
    assert exported() == {("1", "a"): 2}
    cli("add judgments west.tsv --assessor west")
    assert "west 1" in cli("people").stdout
    assert exported("--resolve lenient") == {("1", "a"): 2}


@pytest.mark.parametrize(
    ("name", "text"), [("z.txt", "1 0 a 7\n"), ("red.txt", "1 0 a 1\n"), ("old.txt", "1 0 a 0\n")]
)
def test_a_folder_is_imported_whole_or_not_at_all(cli, write, name, text):
    cli("init")
    cli("invite red --role team")
    cli("add judgments", write("old.txt", "1 0 a 1\n"))
    before = [cli(command).stdout for command in ("export judgments", "people", "topics")]
    write("folder/ann.txt", "".join(f"2 0 d{number} 1\n" for number in range(1500)))
    write(f"folder/{name}", text)
    cli("add judgments folder", fails=True)
    assert [cli(command).stdout for command in ("export judgments", "people", "topics")] == before
