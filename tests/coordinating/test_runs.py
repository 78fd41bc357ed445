from tests.coordinating.pages import form_of, text_of
from workbench.campaign import runs

FORM = "//form[@action='/runs?page=1']"


def test_only_what_was_edited_is_saved(pooled, coordinator, open_store):
    pooled()
    boss, store = coordinator(), open_store()
    form = form_of(boss.get("/runs"), FORM)
    runs.set_priority(store, "one", 3)  # as its team might, while the page is open
    boss.post("/runs", data=form | {"team-1": "서울대"})
    run = runs.named(store, "one")
    assert (run.team, run.priority) == ("서울대", 3)


def test_a_refused_priority_saves_nothing_and_keeps_the_typing(pooled, coordinator, open_store):
    pooled()
    boss = coordinator()
    form = form_of(boss.get("/runs"), FORM) | {"team-1": ["red"], "priority-1": ["0"]}
    reply = boss.post("/runs", data=form)
    assert "The priority of 'one' cannot be '0'" in text_of(reply)
    assert form_of(reply, FORM) == form
    assert runs.named(open_store(), "one").team == "one"


def test_withdrawing_and_restoring(pooled, coordinator, open_store):
    pooled()
    boss = coordinator()
    boss.post("/runs/withdrawn", data={"withdraw": "one"})
    assert runs.listing(open_store()) == []
    boss.post("/runs/withdrawn", data={"restore": "one"})
    assert len(runs.listing(open_store())) == 1
