import re
import unicodedata
from pathlib import Path

import pytest

from tests.support.pages import form_of, import_sent, parts, run_text, send, text_of, upload
from workbench.campaign.contents import documents, people, runs, topics
from workbench.campaign.ingest import staging
from workbench.campaign.pool import pool_steps
from workbench.web.support import sent_files

KOREAN_RUN = "사용자,상품,점수\n김민수,007,0.9\n김민수,운동화,0.5\n".encode("cp949")
KOREAN_COLUMNS = {"column_topic": "사용자", "column_document": "상품", "column_score": "점수"}


def staged():
    return [path.name for path in Path("campaign.db-uploads").rglob("*") if path.is_file()]


def test_many_runs_with_their_teams(coordinator, open_store):
    files = {f"r{n}.txt": run_text(f"tag{n}", f"d{n}", "d") for n in range(143)}
    teams = {"teams.csv": "run,team,priority\nr0.txt,서울대,2\n".encode("cp949")}
    state, report = upload(coordinator(), "runs", files, teams, teams_encoding="cp949")
    assert (state, report[0]) == ("done", "Added 143 runs.")
    first = runs.named(open_store(), "tag0")
    assert (first.team, first.priority) == ("서울대", 2)
    assert staged() == []


def test_an_upload_may_pass_the_limit_of_other_requests(coordinator):
    big = {"big.jsonl": '{"id": "d", "text": "%s"}' % ("word " * 400_000)}
    assert upload(coordinator(), "documents", big)[1][0] == "Added 1 document."


def test_an_upload_may_have_more_parts_than_other_forms(coordinator):
    send(coordinator(), "documents", {f"{n}.txt": "Text" for n in range(1100)})
    assert len(staged()) == 1100


def test_too_many_files_are_refused_in_words(coordinator, monkeypatch):
    monkeypatch.setattr(sent_files, "MOST_FILES", 1)
    files = parts({f"r{n}": "x" for n in range(30)})
    reply = coordinator().post("/upload", data={"kind": "runs", "files": files})
    assert reply.status_code == 400
    assert "send them in parts" in text_of(reply)


def test_a_korean_spreadsheet_is_previewed_and_imported(coordinator, open_store):
    boss = coordinator()
    sent = send(boss, "runs", {unicodedata.normalize("NFD", "협업 필터링.csv"): KOREAN_RUN})
    unread = text_of(boss.get("/upload/review", query_string=sent))
    assert "협업 필터링.csv:1: the text is not utf-8; save it as UTF-8, or choose its" in unread
    chosen = {"encoding": "cp949", **KOREAN_COLUMNS}
    shown = text_of(boss.get("/upload/review", query_string=sent | chosen))
    assert "사용자 topic 상품 document 점수 score 김민수0070.9" in shown
    assert import_sent(boss, sent, **chosen)[0] == "done"
    (run,) = runs.load(open_store())
    assert (run.name, run.documents.tolist()) == ("협업 필터링", ["007", "운동화"])


def test_a_recommenders_own_korean_columns_need_no_choosing(coordinator, open_store):
    rows = "추천모델,회원,추천상품코드,추천순위,추천점수\n인기순,7,가,2,0.1\n인기순,7,나,1,0.9\n"
    assert upload(coordinator(), "runs", {"추천.csv": rows})[0] == "done"
    (run,) = runs.load(open_store())
    assert (run.name, run.documents.tolist()) == ("인기순", ["나", "가"])


def test_a_failed_import_changes_nothing_and_can_be_tried_again(coordinator, open_store):
    boss = coordinator()
    backwards = "t1 Q0 a 1 0.1 dist\nt1 Q0 b 2 0.9 dist\n"
    sent = send(boss, "runs", {"good.txt": run_text("good", "a"), "거리.txt": backwards})
    state, report = import_sent(boss, sent)
    assert (state, report[0]) == ("failed", "Nothing was imported.")
    assert report[1].startswith("거리.txt:1: the scores of 'dist' run against the ranks")
    assert runs.listing(open_store()) == []
    assert import_sent(boss, sent, order="rank")[1][0] == "Added 2 runs."


@pytest.mark.parametrize(
    ("kind", "files", "choices"),
    [
        ("runs", {"a.csv": KOREAN_RUN}, {}),
        ("runs", {"a.csv": KOREAN_RUN}, {"encoding": "cp949"}),
        ("runs", {"a.csv": KOREAN_RUN}, {"encoding": "none"}),
        ("runs", {"a.csv": "topic,user,doc,score\n1,2,3,4\n"}, {}),
        ("runs", {"a.csv": "topic,doc,score,run\n1,2,3,r\n"}, {"column_run": "absent"}),
        ("runs", {"a.txt": "t1 a 0.5\nt1 b 0.2\n"}, {}),
        ("runs", {"a.txt": "t1 Q0 a 1 1 x\nt1 Q0 b 2 1 x\n", "b.txt": "t1 Q0 a 1 1 y\n"}, {}),
        ("runs", {"a.txt": run_text("x", "a"), "b.txt": run_text("y", "a")}, {}),
        ("topics", {"a.jsonl": '{"name": "x"}\n'}, {}),
        ("topics", {"a.tsv": "t1\tAnother title\n"}, {}),
        ("documents", {"a.jsonl": '{"id": "t1-d1", "text": "Another"}\n'}, {}),
        ("judgments", {"a.txt": "t1 0 d 5\n"}, {}),
        ("judgments", {"a.txt": "t1 0 d 1\n", "b.txt": "t1 0 d 0\n"}, {"assessor": "ann"}),
    ],
)
def test_reports_name_no_flag_and_no_folder(pooled, coordinator, kind, files, choices):
    pooled()
    report = "\n".join(upload(coordinator(), kind, files, **choices)[1])
    assert re.search(r"^[ab]\.\w+:", report, re.M)
    assert "--" not in report
    assert "uploads" not in report


def test_runs_with_one_tag_are_never_named_after_a_folder(coordinator, open_store):
    boss = coordinator()
    for document in "abcd":
        upload(boss, "runs", {"run.txt": run_text("run", document)})
    assert [run.name for run in runs.listing(open_store())] == ["run", "run-2", "run-3", "run.txt"]


@pytest.mark.parametrize("name", ["../../../out.txt", "..\\..\\out.txt", "sub/out.txt"])
def test_a_file_stays_in_the_staging_folder(write, name):
    ((content, _),) = parts({name: "x"})
    held = staging.stage(Path("campaign.db"), [(name, content)])
    assert list(Path().rglob("out.txt")) == [held.files_folder / "out.txt"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"..": "x"}, "cannot be a file's name"),
        ({"a/x": "1", "b/x": "2"}, "Two of the files are called 'x'"),
        ({"x" * 300: "1"}, "could not store"),
        ({}, "No file was sent"),
    ],
)
def test_unusable_files_are_refused(coordinator, files, message):
    reply = coordinator().post("/upload", data={"kind": "topics", "files": parts(files)})
    assert reply.status_code == 400
    assert message in text_of(reply)
    assert staged() == []


def test_only_an_upload_can_be_discarded(coordinator):
    boss = coordinator()
    sent = send(boss, "topics", {"a.tsv": "t1\tOne\n"})
    assert boss.post("/upload/discard", data={"upload": ".."}).status_code == 404
    assert staged() == ["a.tsv"]
    boss.post("/upload/discard", data=sent)
    assert staged() == []


def test_files_are_imported_by_one_job_at_a_time(coordinator):
    boss = coordinator()
    sent = send(boss, "runs", {"a.txt": run_text("a", "d")})
    with staging.find(Path("campaign.db"), sent["upload"]).in_use():
        state, report = import_sent(boss, sent)
    assert state == "failed"
    assert "another import has taken these files" in report[1]


def test_every_other_kind_with_its_choices(coordinator, open_store, exported):
    boss, store = coordinator(), open_store()
    upload(boss, "pool", {"pool.tsv": "t1\ta\nt1\tb\n"})
    upload(boss, "topics", {"t.tsv": "t1\tOld\n"})
    upload(boss, "topics", {"t.tsv": "t1\tNew\n"}, replace="on")
    upload(boss, "documents", {"a.txt": "First.", "z.txt": "Not pooled."}, only="pooled")
    upload(boss, "judgments", {"이서연.txt": "t1 0 a 5\n"}, map="5=1, 4=1")
    upload(boss, "judgments", {"labels.txt": "t1 0 b 1\n"}, assessor="llm", model="on")
    assert upload(boss, "known", {"k.txt": "t1 0 b 0\n"})[1][0] == "Added 1 known grade."
    assert list(pool_steps.each_pair(store)) == [("t1", "a"), ("t1", "b")]
    assert topics.get(store, "t1").title == "New"
    assert (documents.count(store), documents.get(store, "a").text) == (1, "First.")
    assert exported() == {("t1", "a"): 1}
    assert not people.named(store, "이서연").is_model
    assert people.named(store, "llm").is_model


def test_a_refused_choice_keeps_the_others(coordinator):
    boss = coordinator()
    sent = send(boss, "judgments", {"a.txt": "t1 0 d 1\n"})
    reply = boss.post("/upload/review", data=sent | {"map": "five", "assessor": "Ann"})
    assert reply.status_code == 400
    assert "'five' converts no grade" in text_of(reply)
    assert 'value="Ann"' in reply.text


@pytest.mark.parametrize(
    ("kind", "content", "is_table"),
    [
        ("runs", run_text("a", "d1", "d2"), False),
        ("runs", "t1\td1\t1\nt1\td2\t2\n", False),
        ("topics", "q1\tFirst\nq2\tSecond\n", False),
        ("documents", '{"id": "a", "text": "b,c"}\n', False),
        ("documents", "", False),
        ("documents", "sku,name\n1,Shoe\n", True),
    ],
)
def test_only_a_file_with_a_header_is_shown_as_a_table(coordinator, kind, content, is_table):
    boss = coordinator()
    reply = boss.get("/upload/review", query_string=send(boss, kind, {"file": content}))
    assert reply.status_code == 200
    assert ("<table" in reply.text) == is_table


def review(boss, sent, **choices):
    return boss.get("/upload/review", query_string=sent | choices)


def test_the_preview_shows_the_reading_and_any_question(coordinator):
    boss = coordinator()
    sent = send(boss, "runs", {"r.csv": "user,item,rank,variant\n9,a,1,knn\n9,b,1,svd\n"})
    shown = text_of(review(boss, sent))
    assert "Read as a table, starting with topic 9, document a, rank 1." in shown
    assert "r.csv:3: the ranks start again" in shown
    assert "--" not in shown
    assert "start again" not in text_of(review(boss, sent, column_run="variant"))


def test_assessors_columns_and_words_are_chosen_on_the_page(coordinator, open_store):
    boss = coordinator()
    sent = send(boss, "judgments", {"s.csv": "query,doc,Mina,Jo\nlamp,a,Very good,0.5\n"})
    choices = {"column_grade": ["", "Mina", "Jo"], "map": "very good=1, 0.5=0"}
    form = form_of(review(boss, sent, **choices), "//form[@id='review']")
    assert import_sent(boss, form)[0] == "done"
    held = open_store().rows("SELECT assessor, grade FROM judgments")
    assert list(map(tuple, held)) == [("Mina", 1), ("Jo", 0)]


@pytest.mark.parametrize("shown", ["a.csv", "b.csv"])
def test_column_choices_outlast_a_file_that_lacks_them(coordinator, shown):
    boss = coordinator()
    sent = send(boss, "runs", {"a.csv": KOREAN_RUN, "b.csv": "user,item,score\n1,2,3\n"})
    reply = review(boss, sent, file=shown, column_document="sku")
    assert form_of(reply, "//form[@id='review']")["column_document"] == ["sku"]


@pytest.mark.parametrize(
    ("choices", "team"), [({"teams_column_team": "lab"}, "Owls"), ({"without_teams": "1"}, "a")]
)
def test_a_table_of_teams_has_its_columns_chosen_or_is_left_out(
    coordinator, open_store, choices, team
):
    boss = coordinator()
    sent = send(boss, "runs", {"a.txt": run_text("a", "d")}, {"teams.csv": "run,lab\na,Owls\n"})
    assert 'name="teams_column_team"' in review(boss, sent).text
    assert import_sent(boss, sent, **choices)[0] == "done"
    assert runs.named(open_store(), "a").team == team


def test_files_that_are_gone_are_said_to_be(coordinator):
    sent = {"upload": "0" * 24, "kind": "runs"}
    reply = coordinator().get("/upload/review", query_string=sent, follow_redirects=True)
    assert "no longer on the server" in text_of(reply)


def test_korean_pages_offer_korean_excels_encoding_at_once(cli, client):
    cli("init")
    boss = client("boss", "coordinator")
    boss.get("/language/ko")
    assert send(boss, "runs", {"a.csv": KOREAN_RUN})["encoding"] == "cp949"
    mixed = {"a.csv": KOREAN_RUN.decode("cp949"), "b.csv": KOREAN_RUN}
    state, report = upload(boss, "runs", mixed)
    assert state == "done", report


def test_the_last_encoding_is_offered_for_files_that_are_not_utf8(cli, client, open_store):
    cli("init")
    boss = client("boss", "coordinator")
    assert "encoding" not in send(boss, "runs", {"a.csv": KOREAN_RUN})
    upload(boss, "runs", {"a.csv": KOREAN_RUN}, encoding="cp949", **KOREAN_COLUMNS)
    upload(boss, "topics", {"a.csv": "id,title\nt1,가나\n"})
    upload(boss, "topics", {"b.csv": "id,title\nt2,운동화\n".encode("cp949")})
    assert [topics.get(open_store(), id).title for id in ("t1", "t2")] == ["가나", "운동화"]
    sent = send(boss, "runs", {"b.csv": KOREAN_RUN}, {"teams.csv": "run,team\nb,가나\n"})
    assert (sent["encoding"], sent.get("teams_encoding")) == ("cp949", None)
