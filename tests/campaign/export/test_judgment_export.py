"""Exported judgments give a new campaign the same qrels and disputes."""

import csv
import io
import json
import random
import time
from pathlib import Path

import pytest

from workbench.agreement.qrels_choice import QrelsChoice
from workbench.agreement.rules import RULES
from workbench.campaign.contents import edit_settings, people, topics
from workbench.campaign.export import freezing
from workbench.campaign.ingest import document_import
from workbench.campaign.judging import assignments, saving
from workbench.campaign.judging.preconditions import Preconditions
from workbench.campaign.pool import pool_steps
from workbench.campaign.qrels import releases, resolve, tracing
from workbench.campaign.state.store import Store
from workbench.records import Judgment, Purpose

TOPICS = ["007", "=1+1", "질문 2"]
DOCUMENTS = ["1.10", "NA", "seg#2", "보고서 3", "-5", "'@x", 'a,"b";c', " edge "]
ASSESSORS = ["zoe", "+ann", "김 민수", "1"]
NOTES = ["", '=HYPERLINK("x")', "두 줄\n'메모'", '\ttab, "quote"\r\n', "'=", "<b>x</b>\r"]


def live_at_random(store, chance):
    """A campaign in which everything that bears on the qrels happens, in any order."""
    texts = [{"id": id, "text": f"text {chance.randrange(5)}"} for id in DOCUMENTS]
    Path("documents.jsonl").write_text("\n".join(map(json.dumps, texts)))
    document_import.add(store, ["documents.jsonl"])
    edit_settings.change(store, seed=chance.randrange(1000), overlap=chance.randint(1, 3))
    pairs = [(topic, document) for topic in TOPICS for document in DOCUMENTS]
    pool_steps.extend(store, pool_steps.listed_step("file", pairs, "listed"))
    for name in ASSESSORS:
        people.invite(store, name)
    people.invite(store, "boss", people.Role.COORDINATOR)
    people.invite(store, "llm", is_model=True)
    popular = chance.sample(pairs, 12)

    def judge(name, grade, **more):
        late = time.time() - chance.random() if chance.random() < 0.15 else None
        one = Judgment(*chance.choice(popular), grade, "", late, chance.choice(NOTES), **more)
        saving.save(store, people.named(store, name), one)

    def asked_aside():
        (topic, document), name = chance.choice(popular), chance.choice(ASSESSORS)
        purpose = chance.choice([Purpose.SECOND_OPINION, Purpose.CHECK])
        sql = "REPLACE INTO queues (assessor, topic_id, doc_id, purpose, turn, handed_at)"
        store.execute(f"{sql} VALUES (?, ?, ?, ?, 0, 0)", (name, topic, document, purpose))
        saving.save(store, people.named(store, name), Judgment(topic, document, grade()))

    def grade():
        return chance.randrange(4)

    def anyone():
        return chance.choice(ASSESSORS)

    def assign():
        if not people.named(store, name := anyone()).excluded:
            assignments.assign(store, chance.choice(TOPICS[:2]), [name])

    events = {
        lambda: judge(anyone(), grade(), seconds=chance.random()): 40,
        lambda: judge(anyone(), None): 4,
        lambda: judge(anyone(), None, cannot_judge="broken, =link"): 4,
        lambda: judge("llm", grade()): 6,
        lambda: judge("boss", chance.choice([0, 2, None]), purpose=Purpose.ADJUDICATION): 4,
        asked_aside: 6,
        assign: 3,
        lambda: assignments.judge_again(store, chance.choice(TOPICS[:2])): 1,
        lambda: people.set_excluded(store, anyone(), chance.random() < 0.5): 1,
        lambda: topics.set_dropped(store, TOPICS[2], chance.random() < 0.5): 1,
    }
    for event in chance.choices(list(events), events.values(), k=90):
        event()


def outcome(store):
    choices = [QrelsChoice(rule, with_models) for rule in RULES for with_models in (False, True)]
    grades = {choice: resolve.resolved(store, choice).to_dict() for choice in choices}
    disputed = store.rows("SELECT topic_id, doc_id FROM live_pairs WHERE disputed ORDER BY 1, 2")
    return grades, list(map(tuple, disputed))


@pytest.mark.parametrize("seed", range(24))
def test_any_history_survives_the_round_trip(cli, seed):
    file, anonymous = f"out.{['tsv', 'csv', 'json'][seed % 3]}", "--anonymous" * (seed % 2)
    for name in ("campaign.db", "new.db"):
        cli(f"init --scale graded --db {name}")
    with Store.open(Path("campaign.db")) as old, Store.open(Path("new.db")) as new:
        old.execute("PRAGMA synchronous = OFF")
        live_at_random(old, random.Random(seed))
        cli(f"export judgments {anonymous} -o {file}")
        cli(f"add judgments {file} --db new.db")
        assert outcome(new) == outcome(old)
        again = cli("export judgments --db new.db").stdout_bytes
        assert again == cli(f"export judgments {anonymous}").stdout_bytes
        for name in ["new.db"] if anonymous else ["new.db", "campaign.db"]:
            assert "Added 0 judgments" in cli(f"add judgments {file} --db {name}").stderr

        # Every line of a release can be traced, to grades that include its own.
        for store in (old, new):
            asked = freezing.FreezeRequest(rule=list(RULES)[seed % 4], with_models=seed % 3 == 0)
            freezing.freeze(store, "first", asked)
            for topic, grades in releases.grades(store, "first").items():
                for document, grade in grades.items():
                    traced = tracing.trace(store, "first", topic, document).records()
                    assert grade in [row["grade"] for row in traced if row["part"] == "counted"]


def test_a_decision_that_was_undone_stays_undone(two_runs, graded, cli, rows, open_store):
    graded(ann="0", bob="2")
    cli("disputes --decide t1 t1-d1 2")
    graded(bob="1")
    cli("disputes --decide t1 t1-d1 3")
    store, earlier = open_store(), Judgment("t1", "t1-d1", 2, purpose=Purpose.ADJUDICATION)
    boss = people.console_person(store)
    saving.save(store, boss, earlier, preconditions=Preconditions(restores=True))
    cli("export judgments -o out.csv")
    cli("init --scale graded --db new.db")
    cli("add judgments out.csv --db new.db")
    for name in ("campaign.db", "new.db"):
        assert [row["state"] for row in rows(f"disputes --db {name}")] == ["reopened"]


def test_real_assessors_grades_survive_the_round_trip(cli, data):
    for name in ("campaign.db", "new.db"):
        cli(f"init --scale graded --db {name}")
    cli("add judgments", data / "labels" / "dl19-rejudged" / "main")
    cli("export judgments --anonymous -o out.csv")
    assert "Added 9,004 judgments" in cli("add judgments out.csv --db new.db").stderr
    assert cli("export qrels --db new.db").output == cli("export qrels").output


@pytest.fixture
def lived(cli, open_store):
    cli("init --scale graded")
    live_at_random(open_store(), random.Random(0))


def test_csv_is_safe_in_a_spreadsheet(lived, cli):
    cli("export judgments -o out.csv")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {"007", "'=1+1", "김 민수", "'+ann"} <= cells
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@\t\r"))]


def test_anonymous_names_nobody(lived, cli):
    text = cli("export judgments --anonymous").stdout
    assert not any(name in text for name in ("zoe", "+ann", "김 민수", "boss", "llm"))
    rows = csv.DictReader(io.StringIO(text), delimiter="\t")
    assert {row["assessor"] for row in rows} == set("123456")


def test_a_later_export_adds_only_what_is_new_and_undoes_nothing(pooled, cli, judge, exported):
    pooled()
    judge("ann", "t1 t1-d1 1", "t2 t2-d1 1")
    cli("export judgments -o z-early.tsv")
    judge("ann", "t1 t1-d1 0")
    cli("export judgments -o a-late.json")
    cli("init --db new.db")
    assert "Added 3 judgments" in cli("add judgments z-early.tsv a-late.json --db new.db").stderr
    cli("topics --drop t2 --db new.db")
    added = cli("add judgments - --db new.db", stdin=Path("z-early.tsv").read_bytes())
    assert "keeps its choices for 1 topic" in added.stderr
    assert exported("--db new.db") == {("t1", "t1-d1"): 0}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t1\tann", "\t3\tann", "out.tsv:2: the grade '3' cannot be read; this campaign's scale"),
        ("Z\tgrade", "Z\tguess", "out.tsv:2: the purpose 'guess'"),
        ("Z\tgrade\t1", "Z\tgrade\t0", "out.tsv:2: the round '0'"),
        ("\tann\t", "\tann\tx", "out.tsv:2: the time"),
    ],
)
def test_a_faulty_row_is_named_and_nothing_is_added(pooled, cli, judge, write, old, new, message):
    pooled()
    judge("ann", "t1 t1-d1 1", "t1 t1-d2 0")
    write("out.tsv", cli("export judgments").stdout.replace(old, new, 1))
    cli("init --db new.db")
    assert message in cli("add judgments out.tsv --db new.db", fails=True).stderr
    assert cli("export judgments --format json --db new.db").stdout == "[]\n"


def test_judgments_are_not_taken_for_qrels(pooled, cli, judge):
    pooled()
    judge("llm", "t1 t1-d1 1", options="--model")
    cli("export judgments -o out.tsv")
    assert "export qrels" in cli("score run.txt --qrels out.tsv", fails=True).stderr
