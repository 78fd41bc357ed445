"""Fixtures for a real campaign file, and for calling its application without a socket."""

import json
from pathlib import Path

import pytest

from workbench.campaign.contents import people
from workbench.campaign.state.store import Store
from workbench.campaign.status import progress
from workbench.web.app import create_app
from workbench.web.support import connections


class Client:
    """Somebody with a token, making calls with Flask's test client."""

    def __init__(self, app, token):
        self.token = token
        self.http = app.test_client()
        self.http.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
        self.get, self.post = self.http.get, self.http.post

    def next(self, limit=10):
        items = self.get(f"/api/next?limit={limit}").json["items"]
        return [(item["topic_id"], item["doc_id"]) for item in items]

    def judge(self, pair, grade=None, **more):
        """A test may choose its pair. One that was never handed out is handed out first."""
        body = {"topic_id": pair[0], "doc_id": pair[1], "grade": grade, **more}
        reply = self.post("/api/judgments", json=body)
        if "not been handed" in reply.json.get("error", ""):
            with Store.open(Path("campaign.db")) as store, store.transaction():
                name = people.with_token(store, self.token).name
                store.execute("INSERT INTO recalled VALUES (?, ?, ?, 'grade')", (*pair, name))
            reply = self.post("/api/judgments", json=body)
        assert reply.status_code == 201, reply.json

    def judge_all(self, grade_of=lambda pair: 1, most=100_000):
        """Judge until nothing is left. Returns the pairs in the order they came."""
        judged = []
        while len(judged) < most and (pairs := self.next()):
            self.judge(pairs[0], grade_of(pairs[0]))
            judged.append(pairs[0])
        return judged


@pytest.fixture
def pooled(cli, write):
    """`pooled("--overlap 2", topics=2, documents=3)` makes campaign.db, with one run pooled whole.

    Topics are t1, t2... and each has the documents t1-d1, t1-d2... in that ranking order.
    """

    def make(init_options="", topics=2, documents=3):
        topic_ids = [f"t{number}" for number in range(1, topics + 1)]
        results = [(t, f"{t}-d{rank}", rank) for t in topic_ids for rank in range(1, documents + 1)]
        write("run.txt", "".join(f"{t} Q0 {d} {rank} {-rank} one\n" for t, d, rank in results))
        write("topics.tsv", "".join(f"{t}\tTitle of {t}\n" for t in topic_ids))
        texts = (json.dumps({"id": d, "text": f"Text of {d}"}) + "\n" for _, d, _ in results)
        write("documents.jsonl", "".join(texts))
        cli(f"init {init_options}")
        cli("add topics topics.tsv")
        cli("add documents documents.jsonl")
        cli("add runs run.txt")
        cli(f"pool --depth {documents}")
        return [(topic, document) for topic, document, _ in results]

    return make


@pytest.fixture
def open_store(write):
    """`open_store()` opens campaign.db until the test ends."""
    opened = []

    def open_it():
        opened.append(Store.open(Path("campaign.db")))
        return opened[-1]

    yield open_it
    for store in opened:
        store.close()


@pytest.fixture
def invite(write):
    """`invite(name, role)` gives a token for campaign.db."""

    def make_token(name, role="assessor", model=False):
        with Store.open(Path("campaign.db")) as store:
            return people.invite(store, name, people.Role(role), model)

    return make_token


@pytest.fixture
def app(write):
    """`app()` is the application on campaign.db, made when first asked for."""
    made = []

    def get_app():
        if not made:
            made.append(create_app(Path("campaign.db")))
            made[0].testing = True
        return made[0]

    yield get_app
    for application in made:
        connections.close_all(application)


@pytest.fixture
def client(app, invite):
    """`client(name, role)` invites somebody and gives their `Client`."""
    return lambda name, role="assessor", model=False: Client(app(), invite(name, role, model))


@pytest.fixture
def exported(cli):
    """`exported(options)` is what `export qrels` writes, as {(topic, document): grade}."""

    def export(options=""):
        lines = map(str.split, cli(f"export qrels {options}").stdout.splitlines())
        return {(topic, document): int(grade) for topic, _, document, grade in lines}

    return export


def progress_by_topic(store):
    return progress.of_topics(store, store.column("SELECT id FROM topics ORDER BY id"))
