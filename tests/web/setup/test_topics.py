from lxml import html

from tests.support.pages import form_of, text_of
from workbench.campaign.contents import topics
from workbench.records import Topic


def listed(boss, query):
    return html.fromstring(boss.get(f"/topics?{query}").text).xpath("//input[@name='topic']/@value")


def test_topics_are_paged_and_filtered(pooled, coordinator):
    pooled(topics=250, documents=1)
    boss = coordinator()
    assert [len(listed(boss, f"page={number}")) for number in (1, 2, 3)] == [100, 100, 50]
    assert listed(boss, "find=TITLE+OF+T25") == ["t25", "t250"]
    boss.post("/topic/dropped?topic_id=t7", data={"dropped": "yes"})
    assert listed(boss, "state=dropped") == ["t7"]
    boss.post("/topic/dropped?topic_id=t7", data={"dropped": "no"})
    assert listed(boss, "state=dropped") == []


def test_ticked_topics_go_to_the_chosen_assessor(pooled, coordinator, client):
    pooled(topics=3)
    boss, ann, bob = coordinator(), client("ann"), client("bob")
    boss.post("/topics", data={"topic": ["t1", "t3"], "owner": "ann"})
    assert listed(boss, "find=ann") == ["t1", "t3"]
    assert (bob.next()[0][0], ann.next()[0][0] != "t2") == ("t2", True)
    assert "No topic is ticked" in text_of(boss.post("/topics", data={"owner": "ann"}))


def test_an_old_list_takes_no_topic_from_an_assessor_unseen(pooled, coordinator, client):
    pooled(topics=2)
    boss, ann, _ = coordinator(), client("ann"), client("bob")
    path, choice = "//form[.//input[@name='topic']]", {"topic": ["t1", "t2"], "owner": "bob"}
    old = form_of(boss.get("/topics"), path)
    taken = ann.next()[0][0]
    refused = boss.post("/topics", data=old | choice)
    assert refused.status_code == 409 and f"topic {taken} changed" in text_of(refused)
    assert (listed(boss, "find=ann"), listed(boss, "find=bob")) == ([taken], [])
    boss.post("/topics", data=form_of(refused, path) | choice)
    assert listed(boss, "find=bob") == ["t1", "t2"]


def test_judging_again_opens_the_topic_to_its_new_owner(pooled, coordinator, client, exported):
    pairs = pooled(topics=1)
    boss = coordinator()
    client("ann").judge_all(lambda _: 1)
    bob = client("bob")
    boss.post("/topic/assessors?topic_id=t1", data={"owner": "bob", "again": ""})
    bob.judge_all(lambda _: 0)
    assert exported() == dict.fromkeys(pairs, 0)


def test_editing_leaves_untouched_fields_exactly_as_they_were(pooled, coordinator, open_store):
    pooled()
    boss, store = coordinator(), open_store()
    fields = {"history": ["a", "b"], "turns": ["two\nlines"], "age": "30"}
    topics.edit(store, Topic("t1", "Old", fields))
    path = "/topic/text?topic_id=t1"
    form = form_of(boss.get("/topic?topic_id=t1"), f"//form[@action='{path}']")
    form |= {"field-history": "a\r\nc", "field-age": "", "field-description": "새 설명"}
    refused = boss.post(path, data=form | {"title": ""})
    assert "The title is empty" in text_of(refused)
    assert "새 설명" in refused.text
    boss.post(path, data=form | {"title": "New"})
    edited = {"history": ["a", "c"], "turns": ["two\nlines"], "description": "새 설명"}
    assert topics.get(store, "t1") == Topic("t1", "New", edited)
