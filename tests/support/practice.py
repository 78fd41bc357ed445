"""Setting up practice and doing it, as a coordinator and an assessor would."""


def teach(boss, doc_id, grade, explanation="", topic_id="t1"):
    reply = boss.post(
        "/people/practice/pair",
        query_string={"topic_id": topic_id, "doc_id": doc_id},
        data={"grade": grade, "explanation": explanation},
    )
    assert reply.status_code == 303, reply.text


def set_pass_mark(boss, percent):
    assert boss.post("/people/practice/pass-mark", data={"pass_mark": percent}).status_code == 303


def practise(assessor, grade):
    """Give every open pair of the attempt this grade, and return how the attempt then stands."""
    for item in assessor.get("/api/practice").json["items"]:
        if item["grade"] is None:
            assert assessor.post("/api/practice", json=item | {"grade": grade}).status_code == 201
    return assessor.get("/api/practice").json
