import pytest

from tests.support.pages import form_of, run_text, text_of
from workbench.campaign.contents import runs

FORM = "//form[@action='/runs']"


def test_only_what_was_edited_is_saved(pooled, coordinator, open_store):
    pooled()
    boss, store = coordinator(), open_store()
    form = form_of(boss.get("/runs?teams"), FORM)
    runs.set_priority(store, "one", 3)  # as its team might, while the page is open
    boss.post("/runs", data=form | {"team-one": "서울대"})
    run = runs.named(store, "one")
    assert (run.team, run.priority) == ("서울대", 3)


def test_a_refused_priority_saves_nothing_and_keeps_the_typing(pooled, coordinator, open_store):
    pooled()
    boss = coordinator()
    form = form_of(boss.get("/runs?teams"), FORM) | {"team-one": ["red"], "priority-one": ["0"]}
    reply = boss.post("/runs", data=form)
    assert "The run 'one': priority cannot be '0'" in text_of(reply)
    assert form_of(reply, FORM) | {"request_id": form["request_id"]} == form
    assert runs.named(open_store(), "one").team == "one"


def test_withdrawing_and_restoring(pooled, coordinator, open_store):
    pooled()
    boss = coordinator()
    boss.post("/runs/withdrawn", data={"withdraw": "one"})
    assert runs.listing(open_store()) == []
    boss.post("/runs/withdrawn", data={"restore": "one"})
    assert len(runs.listing(open_store())) == 1


def test_an_edit_to_what_has_changed_since_is_refused_once(pooled, coordinator, open_store):
    pooled()
    boss, store = coordinator(), open_store()
    form = form_of(boss.get("/runs?teams"), FORM)
    runs.set_priority(store, "one", 3)
    refused = boss.post("/runs", data=form | {"priority-one": "1"})
    assert (refused.status_code, runs.named(store, "one").priority) == (409, 3)
    boss.post("/runs", data=form_of(refused, FORM))
    assert runs.named(store, "one").priority == 1


def test_withdrawing_saves_the_edits_too(pooled, coordinator, open_store):
    pooled()
    boss = coordinator()
    form = form_of(boss.get("/runs?teams"), FORM) | {"team-one": "red", "withdraw": "one"}
    boss.post("/runs/withdrawn", data=form)
    run = runs.named(open_store(), "one")
    assert (run.team, run.withdrawn) == ("red", True)


@pytest.mark.parametrize("tag", ["x", "y"])
@pytest.mark.parametrize(
    ("path", "change"),
    [("/runs", {"priority-red/x": "1"}), ("/runs/withdrawn", {"withdraw": "red/x"})],
)
def test_an_old_tab_leaves_a_replacement_alone(coordinator, client, open_store, tag, path, change):
    boss, red = coordinator(), client("red", "team")
    red.post("/api/runs", data=run_text("x", "a"))
    form = form_of(boss.get("/runs?teams"), FORM)
    red.post("/api/runs?replace=x", data=run_text(tag, "b"))
    before = runs.listing(open_store())
    refused = boss.post(path, data=form | change)
    assert refused.status_code == 409 and "has been replaced" in text_of(refused)
    assert runs.listing(open_store()) == before


def test_an_identical_run_for_another_team_moves_nothing(coordinator, open_store):
    boss = coordinator()
    for team in ("red", "blue"):
        reply = boss.post(f"/api/runs?team={team}&file=run.txt", data=run_text("x", "a"))
    assert (reply.json["added"], reply.json["unchanged"]) == (1, 0)
    assert "stays with 'red'" in " ".join(reply.json["remarks"])
    assert {run.name: run.team for run in runs.listing(open_store())} == {"x": "red", "run": "blue"}


def test_a_table_gives_a_run_its_first_team_and_undoes_no_later_edit(cli, write, open_store):
    cli("init")
    cli("add runs", write("x.txt", run_text("x", "a")))
    write("teams.csv", "run,team\nx,red\n")
    assert "'x' now belongs to 'red'" in cli("add runs x.txt --teams teams.csv").stderr
    cli("runs --team x 'Red Lab'")
    cli("add runs x.txt --teams teams.csv")
    assert [run.team for run in runs.listing(open_store())] == ["Red Lab"]


def test_a_changed_run_under_its_tag_gets_a_remark(cli, write, client):
    cli("init")
    red = client("red", "team")
    for document, is_changed in (("a", False), ("a", False), ("b", True)):
        said = cli("add runs", write("x.txt", run_text("x", document))).stderr
        assert ("earlier run 'x' still stands" in said) == is_changed
        told = red.post("/api/runs", data=run_text("x", document)).json["remarks"]
        assert ("earlier run 'x' still stands" in " ".join(told)) == is_changed
