import pytest

from tests.support.pages import form_of, run_text, text_of, upload
from workbench.campaign.contents import documents, past_imports, runs, topics
from workbench.campaign.results import scores
from workbench.errors import WorkbenchError
from workbench.scoring.measures import Measure


@pytest.fixture
def add(cli, write):
    cli("init")
    return lambda kind, content, flags="": cli(f"add {kind} {flags}", write("file", content))


def take_back_last(store):
    return past_imports.take_back(store, past_imports.listing(store)[0].id)


def test_a_corpus_imported_as_topics_leaves_no_trace(add, cli, open_store):
    add("topics", "t1\tOwls\n")
    add("topics", "t1\tA passage\nd2\tAnother\n", "--replace")
    assert "2 topics ('d2'...)" in cli("imports").stdout
    assert "take that back first" in cli("imports --take-back 1", fails=True).stderr
    assert cli("imports --take-back 2").stderr == "Took back 2 topics ('d2'...).\n"
    assert list(map(tuple, open_store().rows("SELECT id, title FROM topics"))) == [("t1", "Owls")]
    assert "there is no import 2" in cli("imports --take-back 2", fails=True).stderr


def test_a_topic_edited_since_keeps_its_text(add, open_store):
    add("topics", "t1\tOwls\n")
    store = open_store()
    topics.edit(store, topics.get(store, "t1")._replace(title="Barn owls"))
    assert "edited since" in take_back_last(store)[1]
    assert topics.get(store, "t1").title == "Barn owls"


def test_replaced_documents_get_their_old_text_back(add, open_store):
    add("documents", "d1\tOld\n")
    add("documents", "d1\tNew\nd2\tMore\n", "--replace")
    store = open_store()
    take_back_last(store)
    assert (documents.count(store), documents.get(store, "d1").text) == (1, "Old")
    assert store.column("SELECT id FROM document_rows") == ["d1"]


def test_a_run_can_come_again_under_its_name(add, open_store):
    add("runs", run_text("mine", "d1"))
    store = open_store()
    take_back_last(store)
    add("runs", run_text("mine", "d2"))
    assert [(run.name, run.documents.tolist()) for run in runs.load(store)] == [("mine", ["d2"])]


def test_judgments_stop_counting_and_stay_in_the_file(add, cli, open_store):
    add("runs", run_text("mine", "d1"))
    add("judgments", "t1 0 d1 0\nmina 0 d1 1\n")
    store = open_store()
    assert scores.evaluation(store).values(Measure("NumRel"))[0].tolist() == [1, 0]
    take_back_last(store)
    assert store.column("SELECT id FROM topics WHERE id = 'mina'") == []
    add("judgments", "t1 0 d1 1\nmina 0 d1 0\n")
    assert scores.evaluation(store).values(Measure("NumRel"))[0].tolist() == [0, 1]
    assert cli("export qrels").stdout == "mina 0 d1 0\nt1 0 d1 1\n"
    with store.transaction():
        store.execute("UPDATE imports SET active_at = 0")
    add("documents", "d1\tAn import clears what others abandoned long ago\n")
    assert store.value("SELECT count(*) FROM judgment_rows") == 4


def test_known_grades_go_back_to_what_they_were(add, open_store):
    add("known", "t1 0 d1 0\n")
    add("known", "t1 0 d1 1\nt2 0 d2 1\n")
    store = open_store()
    take_back_last(store)
    assert list(map(tuple, store.rows("SELECT * FROM known_grades"))) == [("t1", "d1", 0)]


def test_what_judgments_or_a_release_rest_on_stays(add, cli, open_store):
    add("topics", "t1\tOwls\n")
    add("documents", "d1\tHoot\n")
    add("runs", run_text("mine", "d1"))
    cli("pool --depth 1")
    add("judgments", "t1 0 d1 1\n")
    store = open_store()
    judgments, *others = before = past_imports.listing(store)
    for past in others:
        with pytest.raises(WorkbenchError, match=r"judgments depend on .* 'd1' for topic 't1'"):
            past_imports.take_back(store, past.id)
    cli("release first")
    with pytest.raises(WorkbenchError, match="release 'first' rests on"):
        past_imports.take_back(store, judgments.id)
    assert past_imports.listing(store) == before


def test_on_the_page(coordinator, open_store):
    boss = coordinator()
    upload(boss, "topics", {"corpus.tsv": "d1\tA passage\n"})
    form = form_of(boss.get("/upload"), "//form[contains(@action, 'take-back')]")
    (past,) = past_imports.listing(open_store())
    for _ in range(2):  # a double click
        reply = boss.post("/upload/take-back", data=form | {"import": past.id})
        assert reply.status_code == 303
    assert "Took back 1 topic ('d1')." in text_of(boss.get("/upload"))
    assert topics.with_text(open_store()) == []
