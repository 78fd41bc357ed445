from lxml import html

from tests.support.campaigns import Client
from tests.support.pages import text_of
from workbench.campaign.contents import people


def tokens_in(reply):
    shown = html.fromstring(reply.text).xpath("//input[@readonly]/@value")
    return [link.rpartition("/")[2] for link in shown]


def test_links_are_shown_once_and_in_no_header(coordinator, open_store):
    boss = coordinator()
    reply = boss.post("/people", data={"names": "김민수\r\n\r\n Lee, Ann \r\n김민수", "as": "team"})
    tokens = tokens_in(reply)
    invited = [people.with_token(open_store(), token)[:2] for token in tokens]
    assert invited == [("김민수", "team"), ("Lee, Ann", "team")]
    assert not {"Set-Cookie", "Location"} & set(reply.headers.keys())
    assert tokens[0] not in boss.get("/people").text


def test_a_model_is_given_its_token(coordinator, open_store):
    (token,) = tokens_in(coordinator().post("/people", data={"names": "llm", "as": "model"}))
    assert people.with_token(open_store(), token).is_model


def test_one_refused_name_invites_nobody_and_keeps_the_list(coordinator, open_store):
    reply = coordinator().post("/people", data={"names": "ann\nboss", "as": "coordinator"})
    assert reply.status_code == 400
    assert "'boss' already has a link" in text_of(reply)
    assert "--" not in text_of(reply)
    assert ">ann\nboss</textarea>" in reply.text
    assert people.find(open_store(), "ann") is None


def test_reloading_a_reissue_does_not_end_the_new_link(coordinator, client, app):
    boss, ann = coordinator(), client("ann")
    asked = {"name": "ann", "generation": "0"}
    (token,) = tokens_in(boss.post("/people/reissue", data=asked))
    assert boss.post("/people/reissue", data=asked).status_code == 400
    assert ann.get("/api/next").status_code == 401
    assert Client(app(), token).get("/api/next").status_code == 200


def test_a_coordinator_cannot_lock_themselves_out(coordinator, app):
    token, browser = coordinator().token, app().test_client()
    browser.get(f"/invitation/{token}")
    assert "lock you out" in text_of(browser.post("/people/revoke", data={"name": "boss"}))
    assert tokens_in(browser.post("/people/reissue", data={"name": "boss", "generation": "0"}))
    assert browser.get("/people").status_code == 200


def test_revoking_keeps_grades_and_excluding_sets_them_aside(pooled, coordinator, client, exported):
    pooled()
    boss, ann = coordinator(), client("ann")
    (pair,) = ann.judge_all(most=1)
    boss.post("/people/revoke", data={"name": "ann"})
    assert (ann.get("/api/next").status_code, exported()) == (401, {pair: 1})
    boss.post("/people/excluded", data={"name": "ann", "excluded": "yes"})
    assert "excluded" in text_of(boss.get("/people"))
    assert boss.get("/api/progress").json["figures"]["pairs_in_the_qrels"] == 0
    boss.post("/people/excluded", data={"name": "ann", "excluded": "no"})
    assert exported() == {pair: 1}
