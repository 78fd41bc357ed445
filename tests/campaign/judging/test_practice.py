import json

import pytest

from tests.support.pages import form_of, text_of
from tests.support.practice import practise, set_pass_mark, teach

D1 = {"topic_id": "t1", "doc_id": "t1-d1"}


@pytest.fixture
def boss(pooled, graded, client, cli):
    """Topic t1 is judged and t2 is not. Practice has t1-d1, which is a 3, and t1-d2, a 0."""
    pooled("--scale graded", documents=4)
    cli("settings --second-opinions 1")
    graded(old="3 0 1 2")
    coordinator = client("boss", "coordinator")
    teach(coordinator, "t1-d1", 3, "It answers in full.")
    teach(coordinator, "t1-d2", 0)
    return coordinator


def documents_of(attempt):
    return sorted(item["doc_id"] for item in attempt["items"])


def test_the_answer_comes_only_after_a_grade_and_the_first_grade_stands(boss, client):
    ann = client("ann")
    assert "in full" not in ann.get("/api/practice").text
    assert {item["expected"] for item in ann.get("/api/practice").json["items"]} == {None}
    assert (
        ann.get("/api/practice/pair", query_string=D1).json["document"]["text"] == "Text of t1-d1"
    )
    for grade in (1, 1, 3):
        items = ann.post("/api/practice", json=D1 | {"grade": grade}).json["items"]
        assert D1 | {"grade": 1, "expected": 3, "explanation": "It answers in full."} in items


def test_practice_opens_nothing_else_and_checks_the_grade(boss, client):
    ann, other = client("ann"), D1 | {"doc_id": "t1-d3"}
    assert ann.get("/api/practice/pair", query_string=other).status_code == 404
    assert ann.post("/api/practice", json=other | {"grade": 1}).status_code == 404
    assert ann.post("/api/practice", json=D1 | {"grade": 7}).status_code == 400
    assert ann.post("/api/practice", json=D1 | {"grade": 1, "scale": "old"}).status_code == 409
    assert ann.post("/api/judgments", json=D1 | {"grade": 1}).status_code == 404


def test_practice_comes_first_even_in_an_assigned_topic_and_changes_no_result(boss, client, cli):
    commands = ("export qrels", "export judgments", "agreement --by topic", "disputes")
    ann, before = client("ann"), [cli(command).stdout for command in commands]
    cli("topics --assign t2 --to ann")
    unasked = {"topic_id": "t2", "doc_id": "t2-d1", "grade": 1}
    assert ann.next() == []
    assert ann.post("/api/judgments", json=unasked).status_code == 404
    assert practise(ann, 1)["outcome"] == "passed"
    assert [cli(command).stdout for command in commands] == before
    assert len(ann.next()) == 4
    assert ann.post("/api/judgments", json=unasked).status_code == 201


def test_those_at_work_models_and_coordinators_are_not_disturbed(pooled, client, cli):
    pooled(topics=4)
    ann, bob, boss = client("ann"), client("bob"), client("boss", "coordinator")
    held, recalled = ann.next(), bob.next()[0]
    cli(f"topics --assign {recalled[0]}")
    teach(boss, held[0][1], 1, topic_id=held[0][0])
    set_pass_mark(boss, 100)
    assert ann.next() == held
    late = {"topic_id": recalled[0], "doc_id": recalled[1], "grade": 0}
    assert bob.post("/api/judgments", json=late).status_code == 201
    for one in (ann, bob, boss, client("llm", model=True)):
        assert one.next() and one.get("/api/practice").json["items"] == []
    assert client("new").next() == []


@pytest.mark.parametrize(("mark", "outcome"), [(50, "passed"), (51, "failed")])
def test_the_pass_mark_holds_back_until_the_coordinator_lets_in(boss, client, mark, outcome):
    set_pass_mark(boss, mark)
    ann = client("ann")
    assert practise(ann, 3)["outcome"] == outcome
    assert bool(ann.next()) == (outcome == "passed")
    assert ("pass mark in practice: ann" in text_of(boss.get("/"))) == (outcome == "failed")
    for _ in range(2):
        boss.post("/people/practice/let-in", data={"name": "ann"})
    assert ann.next() and "pass mark" not in text_of(boss.get("/"))


def test_another_attempt_has_unseen_pairs_or_else_says_that_it_repeats(boss, client):
    set_pass_mark(boss, 100)
    ann = client("ann")
    practise(ann, 3)
    teach(boss, "t1-d3", 1)
    assert documents_of(ann.get("/api/practice").json) == ["t1-d1", "t1-d2"]
    boss.post("/people/practice/retry", data={"name": "ann", "attempt": 1})
    second = practise(ann, 0)
    assert (documents_of(second), second["outcome"]) == (["t1-d3"], "failed")
    for attempt in (1, 2, 2):
        boss.post("/people/practice/retry", data={"name": "ann", "attempt": attempt})
    assert ann.post("/api/practice", json=D1 | {"grade": 3, "attempt": 2}).status_code == 409
    assert documents_of(ann.get("/api/practice").json) == ["t1-d1", "t1-d2", "t1-d3"]
    assert "3, on pairs seen before" in text_of(boss.get("/people/practice"))


def test_a_correction_or_a_lower_mark_passes_somebody_but_a_removal_does_not(boss, client):
    set_pass_mark(boss, 100)
    ann, bob = client("ann"), client("bob")
    practise(ann, 3), practise(bob, 0)
    teach(boss, "t1-d2", 3)
    assert (ann.get("/api/practice").json["outcome"], bob.next()) == ("passed", [])
    teach(boss, "t1-d2", 0)
    teach(boss, "t1-d3", 0)
    boss.post("/people/practice/remove", query_string=D1)
    assert (ann.get("/api/practice").json["due"], bob.next()) == (False, [])
    set_pass_mark(boss, 50)
    assert bob.next()


def test_a_revealed_pair_is_no_second_opinion_or_check(boss, client, cli, write):
    write("known.txt", "t2 0 t1-d1 2\nt2 0 t1-d2 1\n")
    cli("add known known.txt")
    teach(boss, "t1-d1", 2, topic_id="t2")
    cli("topics --assign t1 --to old")
    ann = client("ann")
    practise(ann, 0)
    judged = {pair for pair in ann.judge_all() if pair[1].startswith("t1")}
    assert judged == {("t1", "t1-d3"), ("t1", "t1-d4"), ("t2", "t1-d2")}


def test_a_new_round_leaves_revealed_pairs_to_the_coordinator(boss, client, cli, exported):
    ann = client("ann")
    practise(ann, 0)
    boss.post("/people/practice/remove", query_string=D1)
    cli("topics --judge-again t1 --to ann")
    assert {doc for topic, doc in ann.judge_all() if topic == "t1"} == {"t1-d3", "t1-d4"}
    assert ann.post("/api/judgments", json=D1 | {"grade": 3}).status_code == 404
    assert "No assessor can be asked for 2 pairs" in cli("status").stderr
    assert "t1 / t1-d1, t1 / t1-d2" in text_of(boss.get("/people/practice"))
    cli("disputes --decide t1 t1-d1 3")
    assert "No assessor can be asked for 1 pair" in text_of(boss.get("/"))
    cli("topics --assign t1 --to old")
    assert "No assessor" not in text_of(boss.get("/"))


def test_a_copy_that_is_pooled_later_is_revealed_too(boss, client, cli, write):
    ann = client("ann")
    practise(ann, 0)
    texts = {"copy": "Text of t1-d1", "other": "Something else", "t1-d1": "A new text"}
    lines = (json.dumps({"id": id, "text": text}) + "\n" for id, text in texts.items())
    cli("add documents --replace", write("more.jsonl", "".join(lines)))
    cli("add pool", write("pool.csv", "topic,document\nt1,copy\nt1,other\n"))
    judged = ann.judge_all()
    assert ("t1", "other") in judged and ("t1", "copy") not in judged


def test_a_near_copy_that_is_pooled_later_is_revealed_too(boss, client, cli, write):
    text = "The river floods each spring, and the silt that it leaves feeds the barley all summer."

    def pool(doc_id, text):
        cli("add documents", write("more.jsonl", json.dumps({"id": doc_id, "text": text})))
        cli("add pool", write("pool.csv", f"topic,document\nt2,{doc_id}\n"))

    pool("river", text)
    cli("disputes --decide t2 river 2")
    teach(boss, "river", 2, topic_id="t2")
    ann = client("ann")
    cli("topics --assign t2 --to ann")
    practise(ann, 0)
    ann.judge_all()
    pool("twin", text.replace("summer", "season"))
    pool("other", "Something else")
    assert ann.judge_all() == [("t2", "other")]
    assert "t2 / twin" in text_of(boss.get("/people/practice"))


def test_the_scale_cannot_change_under_a_practice_pair(pooled, client, cli):
    pooled()
    boss = client("boss", "coordinator")
    teach(boss, "t1-d1", 1)
    assert "practice pairs" in cli("settings --scale graded", fails=True).stderr
    boss.post("/people/practice/remove", query_string=D1)
    cli("settings --scale graded")


def test_a_settled_dispute_is_offered_with_its_note_and_an_old_tab_is_refused(boss, cli):
    assert "t1-d4" in text_of(boss.get("/people/practice/choose"))
    cli("disputes --decide t1 t1-d3 2 --note 'On balance.'")
    offered = text_of(boss.get("/people/practice/choose"))
    assert "t1-d3" in offered and "t1-d4" not in offered
    in_topic = text_of(boss.get("/people/practice/choose?topic_id=t1"))
    assert "t1-d4" in in_topic and "t1-d1" not in in_topic
    address = "/people/practice/pair?topic_id=t1&doc_id=t1-d3"
    form = form_of(boss.get(address), "//main//form")
    assert (form["grade"], form["explanation"]) == (["2"], ["On balance."])
    teach(boss, "t1-d3", 1, "From another tab.")
    assert boss.post(address, data=form).status_code == 409
    assert "From another tab." in text_of(boss.get("/people/practice"))
