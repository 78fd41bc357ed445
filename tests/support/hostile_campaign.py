"""A campaign with something on every page, in which all that users write is hostile."""

import csv
import io
import json
import os
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from workbench.campaign.contents import edit_settings
from workbench.records import Grade

# A formula, which then tries to leave an attribute, an element and a LaTeX cell.
TRAP = "=1\" injected=\"' injected='></textarea></title><i injected>&amp;\\bad{%"
FILE_NAME = "=1&amp;'.csv" if os.name == "nt" else "=1' injected='><i injected>&amp;.csv"
TOPICS, DOCUMENTS = ([f"{TRAP}{kind}{n}" for n in range(3)] for kind in ("topic", "document"))
RUNS, ASSESSORS, RELEASES = ([f"{TRAP}{kind}{n}" for n in range(2)] for kind in ("r", "a", "v"))
TEAM, MODEL, COORDINATOR = (f"{TRAP}{kind}" for kind in ("team", "model", "boss"))
TEXTS = {
    kind: f"{TRAP}{kind}"
    for kind in ("name", "notice", "guidelines", "label", "meaning", "title", "field", "value")
} | {kind: f"{TRAP}{kind}" for kind in ("heading", "text", "note", "reason", "decision")}
PAIR = {"topic_id": TOPICS[0], "doc_id": DOCUMENTS[0]}
# None of these shows users' text.
_NOT_WALKED = {
    "static",
    "choose_language",
    "sign_in.invitation",
    "desk.picture",
    "verdicts.progress",
    "practice_api.pair",
}


def table(*rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def run_table(name, documents):
    rows = ([name, t, d, -rank] for t in TOPICS for rank, d in enumerate(documents))
    return table(["run", "topic", "document", "score"], *rows)


def query_of(reply):
    assert reply.status_code == 303, reply.text
    return dict(parse_qsl(urlsplit(reply.location).query))


@pytest.fixture
def hostile(cli, write, client, open_store):
    """The campaign's coordinator and team, as clients."""
    cli("init --overlap 2")
    grades = tuple(Grade(n, f"{TEXTS['label']}{n}", TEXTS["meaning"]) for n in range(3))
    words = {kind: TEXTS[kind] for kind in ("name", "notice", "guidelines")}
    edit_settings.change(open_store(), grades=grades, relevant_from=1, **words)
    field = {TEXTS["field"]: TEXTS["value"]}
    topics = ({"id": t, "title": TEXTS["title"], **field} for t in TOPICS)
    texts = (
        {"id": d, "title": TEXTS["heading"], "text": TEXTS["text"], **field} for d in DOCUMENTS
    )
    cli("add topics", write("topics.jsonl", json_lines(topics)))
    cli("add documents", write("documents.jsonl", json_lines(texts)))
    cli("add runs", write(FILE_NAME, run_table(RUNS[0], DOCUMENTS)))
    team, boss = client(TEAM, "team"), client(COORDINATOR, "coordinator")
    sent = io.BytesIO(run_table(RUNS[1], DOCUMENTS[::-1]).encode())
    assert team.post("/api/runs", data={"files": (sent, FILE_NAME)}).status_code < 300
    cli("pool --strategy sample --budget 5")

    first, second = map(client, ASSESSORS)
    for pair in ((t, d) for t in TOPICS for d in DOCUMENTS):
        for judge, grade in ((first, DOCUMENTS.index(pair[1])), (second, 1)):
            judge.next()
            judge.judge(pair, grade, note=TEXTS["note"], evidence=TEXTS["text"])
    labels = table(["topic", "document", "grade"], [*PAIR.values(), 1])
    cli("add judgments --model --assessor", MODEL, write("labels.csv", labels))
    cli("release", RELEASES[0])
    decision = PAIR | {"grade": 2, "note": TEXTS["decision"]}
    assert boss.post("/api/decisions", json=decision).status_code < 300
    boss.judge((TOPICS[1], DOCUMENTS[0]), cannot_judge=TEXTS["reason"])
    cli("release", RELEASES[1])
    cli("release --publish", RELEASES[1])
    taught = {"grade": 1, "explanation": TEXTS["note"]}
    assert boss.post("/people/practice/pair", query_string=PAIR, data=taught).status_code == 303
    assert client(f"{TRAP}trainee").post("/api/practice", json=PAIR | {"grade": 0}).json["items"]
    lacks_text = table(["topic", "document"], [TOPICS[0], f"{TRAP}textless"])
    cli("add pool", write("pool.csv", lacks_text))
    return boss, team


@pytest.fixture
def addresses(hostile, app):
    """Each GET route's addresses, with who opens them. A new route is among them by itself."""
    boss, team = hostile
    boss.get(f"/invitation/{team.token}")  # so that /switch-person has something to ask

    def upload():
        file = io.BytesIO(table([TRAP, "score"], [TRAP, 1]).encode()), FILE_NAME
        return query_of(boss.post("/upload", data={"kind": "runs", "files": file}))

    job = query_of(boss.post("/upload/review", data=upload()))
    topic, subjects = {"topic_id": TOPICS[0]}, ("assessor", "two-assessors", "topic", "model")
    queries = {
        "/agreement/confusion": [{"confusion": ASSESSORS[0], "with": ASSESSORS[1]}],
        "/agreement/table": [{"by": subject} for subject in subjects],
        "/api/differences": [
            {"topic_id": TOPICS[1], "doc_id": DOCUMENTS[0], "twin_id": DOCUMENTS[0]}
        ],
        "/api/dispute": [PAIR],
        "/api/job": [job],
        "/api/pair": [PAIR],
        "/api/qrels": [{"format": "json"}],
        "/api/topic": [topic],
        "/audit": [{"show": part} for part in ("estimates", "fairness", "topics", "runs")],
        "/compare/rankings": [topic | {"first": RUNS[0], "second": RUNS[0]}],
        "/disputes": [{}, {"show": "decided"}],
        "/downloads/judgments": [{"format": "csv"}],
        "/downloads/qrels": [{"format": "json"}],
        "/downloads/topics": [{"format": "csv"}],
        "/job": [job],
        "/leaderboard": [{"show": "curves"}, {"show": "time"}],
        "/leaderboard/ranking": [topic | {"run": RUNS[0]}],
        "/leaderboard/run": [{"run": RUNS[0]}],
        "/leaderboard/scores.csv": [{"per_topic": 1}],
        "/model": [{"name": MODEL}],
        "/model/progress": [{"name": MODEL}],
        "/people/practice/choose": [topic],
        "/people/practice/pair": [PAIR],
        "/pool/count": [{"depth": 3}],
        "/releases/differences": [{"earlier": RELEASES[0], "later": RELEASES[1]}],
        "/releases/release": [PAIR | {"release": RELEASES[1]}],
        "/topic": [topic],
        "/upload/review": [upload()],
    }
    return [
        (team if rule.rule == "/team" else boss, f"{rule.rule}?{urlencode(query)}")
        for rule in app().url_map.iter_rules()
        if "GET" in rule.methods and rule.endpoint not in _NOT_WALKED
        for query in queries.get(rule.rule, [{}])
    ]


@pytest.fixture
def replies(addresses):
    """`replies(type)` gives who asked, the address and the content of each reply of that type."""
    found = []
    for who, address in addresses:
        with who.get(address) as reply:
            assert reply.status_code == 200, (address, reply.text)
            found.append((reply.mimetype, who, address, reply.data))
    return lambda wanted: [rest for mimetype, *rest in found if mimetype == wanted]


@pytest.fixture
def pages(replies, serve, visit):
    """`pages(**context_options)` opens each page in a browser in turn, an error page too."""

    def open_each(**options):
        server, tabs = serve(), {}
        wanted = [(who, address) for who, address, _ in replies("text/html")]
        wanted.append((wanted[0][0], f"/topic?{urlencode({'topic_id': TRAP})}"))
        for who, address in wanted:
            page = tabs[who] = tabs.get(who) or visit(server, who.token, **options)
            page.goto(server.url + address)
            if page.locator("body.desk").count():
                page.locator("#document-body:visible, #pause-heading:visible").first.wait_for()
            yield page
        page.context.clear_cookies()
        page.goto(server.url)
        yield page

    return open_each
