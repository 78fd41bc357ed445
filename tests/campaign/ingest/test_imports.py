"""Imports are all or nothing, and can be repeated."""

import csv
import json

import pytest

from workbench.campaign.contents import batched_import, documents
from workbench.campaign.ingest import document_import
from workbench.campaign.state import pairs
from workbench.errors import WorkbenchError

GOOD = {
    "runs": "7 Q0 a 1 2 s\n",
    "topics": "7\ttides\n",
    "documents": "a\tSome text\n",
    "judgments": "7 0 a 1\n",
    "pool": "7\ta\n",
}
BAD = {
    "runs": "8 Q0 a 1 2 t\n8 Q0 b 2 t\n",
    "topics": '{"id": "8", "title": "x"}\n{"id": \n',
    "documents": '{"id": "b", "text": "x"}\n{"id": \n',
    "judgments": "8 0 a 1\n8 0 b 2\n",
    "pool": "8\ta\n8\n",
}


@pytest.fixture
def figures(cli):
    cli("init")
    return lambda: {r["figure"]: r["value"] for r in json.loads(cli("status --format json").stdout)}


@pytest.mark.parametrize("kind", GOOD)
def test_a_bad_line_is_named_and_nothing_is_imported(kind, cli, write, figures):
    before = figures()
    files = write("a.txt", GOOD[kind]), write("b.txt", BAD[kind])
    said = cli(f"add {kind}", *files, fails=True).stderr
    assert said.startswith("b.txt:2: ") and "; " in said
    assert figures() == before


@pytest.mark.parametrize("kind", GOOD)
def test_adding_a_file_twice_changes_nothing(kind, cli, write, figures):
    empty = figures()
    cli(f"add {kind}", write("a.txt", GOOD[kind]))
    once = figures()
    cli(f"add {kind} a.txt")
    assert figures() == once != empty


@pytest.mark.parametrize("kind", ["topics", "documents"])
def test_another_text_for_an_id_needs_replace(kind, cli, write, figures):
    cli(f"add {kind}", write("old.tsv", "7\tOld text\n"))
    assert "--replace" in cli(f"add {kind}", write("new.tsv", "7\tNew\n"), fails=True).stderr
    assert "Added 1" in cli(f"add {kind} new.tsv --replace").stderr
    assert "Added 0" in cli(f"add {kind} new.tsv").stderr
    assert figures()[kind] == 1


def test_a_late_failure_clears_the_batches_already_committed(cli, write, figures, open_store):
    lines = "".join(f"d{number}\tText {number}\n" for number in range(5000))
    said = cli("add documents", write("big.tsv", lines + "d999\tOther\n"), fails=True).stderr
    assert "big.tsv:5001" in said
    assert open_store().value("SELECT count(*) FROM document_rows") == 0


def test_rows_of_a_killed_import_are_unseen_and_later_cleared(
    cli, write, figures, open_store, monkeypatch
):
    store = open_store()
    killed = store.insert("imports", active_at=0)
    store.execute(
        "INSERT INTO document_rows VALUES ('a', ?, x'01', '', '', '{}', 'Half')", [killed]
    )
    assert documents.get(store, "a").text == ""
    cli("add documents", write("d.tsv", "a\tWhole\n"))
    assert store.column("SELECT text FROM document_rows") == ["Whole"]
    with (
        pytest.raises(WorkbenchError, match="given up"),
        batched_import.Import(store, killed).batch(),
    ):
        pass


def test_two_imports_at_once_cannot_give_an_id_two_texts(write, figures, open_store, monkeypatch):
    monkeypatch.setattr(document_import, "_SORTED_TOGETHER", 1_000_000)

    def rival_finishes_first(_):
        document_import.add(open_store(), [write("rival.tsv", "d0\tAnother text\n")])

    mine = write("mine.tsv", "".join(f"d{n}\t{'Text ' * 400}\n" for n in range(9000)))
    store = open_store()

    def once_under_way(share):
        if store.value("SELECT count(*) FROM document_rows") and not documents.count(store):
            rival_finishes_first(share)

    with pytest.raises(WorkbenchError, match="another import"):
        document_import.add(store, [mine], on_progress=once_under_way)
    assert documents.count(store) == 1


def test_a_kill_between_the_last_commit_and_deriving_loses_nothing(
    cli, write, figures, exported, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(pairs, "catch_up", lambda store, only: None)
        cli("add judgments", write("q", "7 0 a 1\n"))
    assert exported() == {("7", "a"): 1}


def test_only_keeps_the_pooled_or_the_retrieved(cli, write, figures):
    write("all.tsv", "a\tOne\nb\tTwo\nc\tThree\n")
    assert "build the pool" in cli("add documents all.tsv --only pooled", fails=True).stderr
    cli("add runs", write("run", "7 Q0 a 1 2 s\n7 Q0 b 2 1 s\n"))
    cli("pool --depth 1")
    for only, count in (("pooled", 1), ("retrieved", 2)):
        cli(f"add documents all.tsv --only {only}")
        assert figures()["documents"] == count


def test_files_that_contradict_one_assessor_are_refused(cli, write, figures):
    files = write("one/q", "7 0 a 1\n"), write("two/q", "7 0 a 0\n")
    assert "one at a time" in cli("add judgments", *files, fails=True).stderr


def test_a_file_counts_in_the_round_under_way_unless_it_is_an_old_one(pooled, cli, write, exported):
    pooled(topics=1, documents=2)
    cli("add judgments", write("ann", "t1 0 t1-d1 0\nt1 0 t1-d2 0\n"))
    cli("topics --judge-again t1")
    assert "Added 0" in cli("add judgments ann").stderr
    write("ann", "t1 0 t1-d1 1\nt1 0 t1-d2 0\n")
    assert ["Added 2" in cli("add judgments ann").stderr for _ in range(2)] == [True, False]
    assert list(exported().values()) == [1, 0]
    assert "judgments to go\t0" in cli("status --format tsv").stdout


def test_topics_added_after_histories_keep_them(cli, write, figures):
    cli("add histories", write("chosen.csv", "user,item,date\nu1,tent,May\nu1,pan,\n"))
    for text, option in (("Camps", ""), ("Cooks", "--replace")):
        cli(f"add topics {option}", write("users.tsv", f"u1\t{text}\n"))
        (topic,) = json.loads(cli("export topics --format json").stdout)
        assert (topic["title"], topic["history"]) == (text, "tent · May\npan")


def test_a_model_cannot_take_a_persons_name(cli, write, figures, exported):
    cli("add judgments", write("ann", "7 0 a 1\n"))
    cli("add judgments --model --assessor ann", write("m", "7 0 a 0\n"), fails=True)
    assert exported() == {("7", "a"): 1}


def test_runs_that_share_a_tag_stay_apart_under_names_that_never_change(data, cli, figures):
    clef = data / "campaigns" / "clef-ehealth2016"
    for _ in range(2):
        cli("add runs", clef / "runs", "--teams", clef / "teams.tsv")
    with (clef / "teams.tsv").open() as lines:
        teams = {row["run"]: row["team"] for row in csv.DictReader(lines, delimiter="\t")}
    stored = json.loads(cli("runs --format json").stdout)
    assert {run["file"].removesuffix(".gz"): run["team"] for run in stored} == teams
    assert len({run["run"] for run in stored}) == len(stored) == 16


def test_every_specimen_imports_with_its_count(data, cli, write):
    wide = write("scale.tsv", "grade\tlabel\n" + "".join(f"{g}\tG{g}\n" for g in range(17)))
    kinds = {"docs": "documents", "qrels": "judgments", "runs": "runs", "topics": "topics"}
    with (data / "formats" / "COUNTS.tsv").open() as lines:
        specimens = list(csv.DictReader(lines, delimiter="\t"))
    for number, specimen in enumerate(specimens):
        kind, db = kinds[specimen["file"].split("/")[0]], f"--db {number}.db"
        cli(f"{db} init --scale {wide}")
        path = data / "formats" / specimen["file"]
        said = cli(f"{db} add {kind}", path, fails=not specimen["count"]).stderr
        if kind == "runs":
            (run,) = json.loads(cli(f"{db} runs --format json").stdout)
            assert run["results"] == int(specimen["count"])
        elif specimen["count"]:
            assert f"Added {int(specimen['count']):,} " in said, path


def test_ids_with_spaces_are_exported_only_where_they_fit(data, cli, write, figures):
    korean = data / "collections" / "korean"
    assert "Added 720" in cli("add documents", korean / "corpus.jsonl").stderr
    cli("add judgments", korean / "qrels" / "test.tsv")
    assert "--format tsv" in cli("export qrels -o out", fails=True).stderr
    original = (korean / "qrels" / "test.tsv").read_text(encoding="utf-8").splitlines()
    assert sorted(cli("export qrels --format tsv").stdout.splitlines()) == sorted(original)
