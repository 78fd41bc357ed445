import gzip
import re
from pathlib import Path

import pytest
from lxml import html

from tests.support.campaigns import Client
from tests.support.pages import form_of, parts, run_text, text_of
from workbench.campaign.contents import edit_settings, runs
from workbench.campaign.qrels import releases
from workbench.web.app import create_app
from workbench.web.support import connections


@pytest.fixture
def team(cli, client):
    cli("init")
    return client("red", "team")


def submit(who, files, **fields):
    return who.post("/api/runs", data={"files": parts(files), **fields})


def documents_of(store):
    return {run.name: run.documents.tolist() for run in runs.load(store)}


def test_a_raw_body_is_a_run_and_a_retry_is_harmless(team, open_store):
    body = gzip.compress(run_text("bm25", "a", "b").encode())
    form = "application/x-www-form-urlencoded"  # what curl calls any body
    first, second = (team.post("/api/runs", data=body, content_type=form) for _ in range(2))
    assert (first.status_code, first.json["added"]) == (201, 1)
    assert (second.status_code, second.json["unchanged"]) == (200, 1)
    assert [run["run"] for run in second.json["runs"]] == ["bm25"]
    assert documents_of(open_store()) == {"red/bm25": ["a", "b"]}
    assert list(Path("campaign.db-uploads").iterdir()) == []


def test_errors_come_with_file_and_line(team, open_store):
    reply = submit(team, {"ok.txt": run_text("a", "d"), "실험.txt": run_text("b", "d", "d")})
    assert reply.status_code == 400
    (problem,) = reply.json["problems"]
    assert (problem["file"], problem["line"], problem["is_error"]) == ("실험.txt", 2, True)
    assert reply.json["error"].startswith("실험.txt:2: ")
    assert documents_of(open_store()) == {}


def test_a_second_run_with_the_same_tag_replaces_nothing(team, open_store):
    submit(team, {"first.txt": run_text("x", "a")})
    submit(team, {"second.txt": run_text("x", "b")})
    assert documents_of(open_store()) == {"red/x": ["a"], "red/second": ["b"]}


def test_a_replacement_keeps_the_priority_and_a_failed_one_the_old_run(team, open_store):
    store = open_store()
    submit(team, {"x.txt": run_text("x", "a")})
    form = form_of(team.get("/team"), "//form[@action='/team/priorities']")
    team.post("/team/priorities", data=form | {"priority-x": "2"})
    for faulty in ({"x.txt": "rubbish"}, {"1": run_text("y", "a"), "2": run_text("z", "b")}):
        assert submit(team, faulty, replace="x").status_code == 400
        assert documents_of(store) == {"red/x": ["a"]}
    assert submit(team, {"x.txt": run_text("x", "b")}, replace="x").status_code == 201
    assert documents_of(store) == {"red/x": ["b"]}
    assert runs.named(store, "red/x").priority == 2


def test_withdrawing_and_restoring(team, open_store):
    submit(team, {"x.txt": run_text("x", "a")})
    team.post("/team/withdrawn", data={"withdraw": "x"})
    assert documents_of(open_store()) == {}
    team.post("/team/withdrawn", data={"restore": "x"})
    assert documents_of(open_store()) == {"red/x": ["a"]}


def test_nothing_changes_once_submissions_close(team, coordinator, open_store):
    boss = coordinator()
    submit(team, {"x.txt": run_text("x", "a")})
    before = runs.listing(open_store())
    boss.post("/runs/submissions", data={"submissions": "closed"})
    for reply in (
        submit(team, {"y.txt": run_text("y", "b")}),
        team.post("/team/withdrawn", data={"withdraw": "x"}),
        team.post("/team/priorities", data={"priority-x": "1"}),
    ):
        assert reply.status_code == 400
        assert "submissions are closed" in reply.text.lower()
    assert runs.listing(open_store()) == before
    assert submit(boss, {"late.txt": run_text("late", "c")}, team="red").status_code == 201
    assert "late.txt" in text_of(team.get("/team"))


def test_closing_during_a_replacement_leaves_the_old_run(team, open_store, monkeypatch):
    submit(team, {"x.txt": run_text("x", "a")})
    stage = runs.stage

    def close_then_stage(*arguments):
        edit_settings.change(open_store(), submissions_open=False)
        return stage(*arguments)

    monkeypatch.setattr(runs, "stage", close_then_stage)
    assert submit(team, {"x.txt": run_text("x", "b")}, replace="x").status_code == 400
    assert documents_of(open_store()) == {"red/x": ["a"]}


def test_a_team_sees_the_same_whatever_others_have_submitted(
    cli, write, invite, monkeypatch, tmp_path
):
    def replies(folder, with_rivals):
        (tmp_path / folder).mkdir()
        monkeypatch.chdir(tmp_path / folder)
        cli("init")
        write("teams.csv", "run,team\nsent.txt,red\nrival.txt,blue\n")
        if with_rivals:
            cli("add runs --teams teams.csv", write("rival.txt", run_text("bm25", "a", "b")))
            cli("add runs", write("other.txt", run_text("dense", "c")))
            cli("add documents --only retrieved", write("texts.tsv", "a\tA\nb\tB\nz\tZ\n"))
        cli("add runs --teams teams.csv", write("sent.txt", run_text("dense", "z")))
        app = create_app(Path("campaign.db"))
        red = Client(app, invite("red", "team"))
        seen = [
            submit(red, {"mine.txt": run_text("bm25", "a", "b")}),
            submit(red, {"more.txt": run_text("more", "a", "z")}),
            submit(red, {"again.txt": run_text("again", "q")}, replace="other"),
            red.post("/team/withdrawn", data={"withdraw": "sent"}),
            red.post("/team", data={"files": parts({"rival.txt": run_text("bm25", "z")})}),
            red.get("/team"),
        ]
        connections.close_all(app)
        unique = rf'{folder}|name="request_id" value="\w+"'
        return [(reply.status_code, re.sub(unique, "", reply.text)) for reply in seen]

    alone = replies("folder-1", with_rivals=False)
    assert [status for status, _ in alone] == [201, 201, 404, 404, 200, 200]
    assert replies("folder-2", with_rivals=True) == alone


def test_a_team_acts_only_for_itself(team, client, open_store):
    blue = client("blue", "team")
    submit(blue, {"x.txt": run_text("x", "a")})
    assert submit(team, {"y.txt": run_text("y", "b")}, team="blue").status_code == 400
    for name in ("x", "blue/x"):
        assert team.post("/team/withdrawn", data={"withdraw": name}).status_code == 404
    assert documents_of(open_store()) == {"blue/x": ["a"]}
    assert team.get("/api/progress").status_code == 403
    assert submit(client("ann"), {"y.txt": run_text("y", "b")}).status_code == 403


def test_a_team_is_warned_of_its_own_duplicate(team):
    submit(team, {"x.txt": run_text("x", "a")})
    (problem,) = submit(team, {"y.txt": run_text("y", "a")}).json["problems"]
    assert "duplicate of the campaign's run 'x'" in problem["what"]


def test_the_pack_is_offered_once_a_release_is_published(team, cli, write, open_store):
    submit(team, {"x.txt": run_text("x", "a")})
    cli("add judgments", write("ann.txt", "t1 0 a 1\n"))
    cli("release final")
    assert "final" not in team.get("/team").text
    releases.set_published(open_store(), "final", True)
    (link,) = html.fromstring(team.get("/team").text).xpath("//a[.='Download your pack']/@href")
    with team.get(link) as pack:
        assert pack.data.startswith(b"PK")


def test_a_team_cannot_bring_back_what_the_coordinator_withdrew(team, cli, open_store):
    submit(team, {"x.txt": run_text("x", "a")})
    team.post("/team/withdrawn", data={"withdraw": "x"})
    cli("runs --restore red/x")
    cli("runs --withdraw red/x")
    for reply in (
        team.post("/team/withdrawn", data={"withdraw": "x"}),
        team.post("/team/withdrawn", data={"restore": "x"}),
        submit(team, {"x.txt": run_text("x", "a")}),
        submit(team, {"y.txt": run_text("y", "a")}),
        submit(team, {"x.txt": run_text("x", "b")}, replace="x"),
    ):
        assert reply.status_code == 400 and "coordinator withdrew" in reply.text
    assert documents_of(open_store()) == {}
    page = text_of(team.get("/team"))
    assert "withdrawn by the coordinator" in page and "Restore" not in page


def test_a_teams_old_tab_leaves_a_replacement_alone(team, open_store):
    submit(team, {"x.txt": run_text("x", "a")})
    page = team.get("/team")
    table, upload = (form_of(page, f"//form[@action='/team{to}']") for to in ("/priorities", ""))
    submit(team, {"x.txt": run_text("x", "b")}, replace="x")
    before = runs.listing(open_store())
    files = parts({"x.txt": run_text("x", "c")})
    for path, form in {
        "/team/priorities": table | {"priority-x": "1"},
        "/team/withdrawn": table | {"withdraw": "x"},
        "/team": upload | {"replace": "x", "files": files},
    }.items():
        assert team.post(path, data=form).status_code == 409
    assert runs.listing(open_store()) == before


def test_withdrawing_saves_the_priorities_too(team, open_store):
    submit(team, {"x.txt": run_text("x", "a"), "y.txt": run_text("y", "b")})
    form = form_of(team.get("/team"), "//form[@action='/team/priorities']")
    team.post("/team/withdrawn", data=form | {"priority-y": "1", "withdraw": "x"})
    assert [(run.name, run.priority) for run in runs.listing(open_store())] == [("red/y", 1)]


@pytest.mark.parametrize("is_invited_first", [True, False])
@pytest.mark.parametrize(("other_team", "seen"), [("blue", "one"), ("baseline", "two")])
def test_case_tells_teams_apart_only_where_both_spellings_have_runs(
    cli, write, app, is_invited_first, other_team, seen
):
    def link():
        return re.search(r"/invitation/\w+", cli("invite baseline --role team").stdout)[0]

    cli("init")
    address = is_invited_first and link()
    write("teams.csv", f"run,team\none,BASELINE\ntwo,{other_team}\n")
    files = [write(name, run_text(name, name)) for name in ("one", "two")]
    cli("add runs --teams teams.csv", *files)
    page = app().test_client().get(address or link(), follow_redirects=True)
    assert re.findall(r'name="withdraw" value="(\w+)"', page.text) == [seen]


def test_the_form_keeps_the_encoding_of_a_run_that_was_accepted(team):
    sent = {"files": parts({"a.txt": run_text("실험", "d").encode("cp949")}), "encoding": "cp949"}
    reply = team.post("/team", data=sent)
    assert "Accepted" in text_of(reply)
    assert form_of(reply, "//form[.//details[@open]]")["encoding"] == ["cp949"]
