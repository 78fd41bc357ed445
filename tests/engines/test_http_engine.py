"""Requests and replies, in the shapes that each engine's documentation gives."""

import base64
import gzip
import socket
import threading
from urllib.parse import unquote

import pytest

from tests.support.engines import Reply
from workbench.engines import http_engine
from workbench.engines.http_engine import HttpEngine
from workbench.errors import InputError, WorkbenchError
from workbench.records import Document

BODY = """body = '{"size": 3, "query": {"match": {"text": "{query}"}}}'"""
KINDS = {
    "opensearch": f'kind = "opensearch"\nurl = "URL/products"\n{BODY}\n',
    "elasticsearch": f'kind = "elasticsearch"\nurl = "URL/products/_search?routing=7"\n{BODY}\n',
    "solr": 'kind = "solr"\nurl = "URL/solr/products/select?rows=5&qf=a^2 b&q={query}"\n',
    "json": 'kind = "json"\nurl = "URL/find?q={query}&n={depth}"\nhits = "results"\n',
}
SHARDS = {"total": 2, "successful": 2, "skipped": 1, "failed": 0}
HITS = {"hits": [{"_id": "007", "_score": None, "_source": {"title": "T", "text": "Words"}}]}
WHOLE = {"timed_out": False, "_shards": SHARDS, "hits": HITS}
SOLR_DOCS = {"docs": [{"id": "007", "title": ["T"], "text": "Words", "_version_": 5, "score": 1.5}]}
AWKWARD_QUERIES = [
    'say "hi"',
    "a\\",
    '"}}, "size": 0, "x": {"y": {"z": "',
    "{query} {depth} {0} ${HOME} %s \\1",
    "a&rows=0#b+c%20/d?",
    "보고서 3\n\t😀",
    "..",
]


@pytest.fixture
def engine(stand_in, write):
    return lambda text: HttpEngine(write("engine.toml", text.replace("URL", stand_in.url)))


def failure(engine):
    with pytest.raises(WorkbenchError) as caught:
        engine.search("hat", 10)
    return str(caught.value)


@pytest.mark.parametrize(
    ("kind", "reply", "path", "parameters"),
    [
        ("opensearch", WHOLE, "/products/_search", {"size": "20"}),
        ("elasticsearch", WHOLE, "/products/_search", {"routing": "7", "size": "20"}),
        (
            "solr",
            {"responseHeader": {"status": 0}, "response": SOLR_DOCS},
            "/solr/products/select",
            {"qf": "a^2 b", "q": "hat", "rows": "20", "wt": "json", "omitHeader": "false"},
        ),
        ("json", {"results": SOLR_DOCS["docs"]}, "/find", {"q": "hat", "n": "20"}),
    ],
)
def test_each_kind_asks_for_the_depth_and_reads_the_hits(
    engine, stand_in, kind, reply, path, parameters
):
    stand_in.answer_in_turn(reply)
    assert engine(KINDS[kind]).search("hat", 20) == [Document("007", "Words", "T")]
    (received,) = stand_in.received
    assert received.path == path
    assert received.parameters == {name: [value] for name, value in parameters.items()}


@pytest.mark.parametrize("query", AWKWARD_QUERIES)
def test_a_query_stays_one_string(engine, stand_in, query):
    stand_in.answer_in_turn([])
    body = """body = '{"q": "{query}", "n": {depth}}'"""
    engine(f'kind = "json"\nurl = "URL/in/{{query}}?q={{query}}"\nhits = "@"\n{body}').search(
        query, 5
    )
    (received,) = stand_in.received
    assert [unquote(part) for part in received.path.split("/")] == ["", "in", query]
    assert received.parameters == {"q": [query]}
    assert received.body == {"q": query, "n": 5}


def test_solr_neither_expands_a_query_nor_keeps_the_bodys_limit(engine, stand_in):
    stand_in.answer_in_turn({"response": {"docs": []}})
    body = """body = '{"query": "{query}", "limit": 2}'"""
    engine(f'kind = "solr"\nurl = "URL/select"\n{body}').search("${rows}", 50)
    (received,) = stand_in.received
    assert received.body == {"query": "${rows}", "limit": 50}
    assert received.parameters["expandMacros"] == ["false"]


def test_paths_pick_the_id_and_fields_and_numbers_stay_as_written(engine, stand_in):
    stand_in.answer_in_turn(
        b'{"data": {"items": [{"key": 1.10, "p": {"label": "Hat", "price": 9.50}},'
        b'{"key": 12345678901234567890123, "p": {}}, {"key": "past the depth"}]}}'
    )
    paths = 'hits = "data.items"\nid = "key"\nfields = "{title: p.label, price: p.price}"'
    assert engine(f'kind = "json"\nurl = "URL?q={{query}}"\n{paths}').search("hat", 2) == [
        Document("1.10", "", "Hat", fields={"price": "9.50"}),
        Document("12345678901234567890123", ""),
    ]


def test_hits_may_be_bare_ids_and_vectors_are_left_out(engine, stand_in):
    stand_in.answer_in_turn(
        {"results": [{"id": 1, "sizes": [7, 8], "v": [0.5] * 64}]}, {"results": ["x"]}
    )
    assert engine(KINDS["json"]).search("hat", 5) == [
        Document("1", "", fields={"sizes": ["7", "8"]})
    ]
    assert engine(KINDS["json"] + 'id = "@"').search("hat", 5) == [Document("x", "")]


def test_a_compressed_reply_is_read(engine, stand_in):
    content = gzip.compress(b'{"results": [{"id": "a"}]}')
    stand_in.answer_in_turn(Reply(content, headers={"Content-Encoding": "gzip"}))
    assert engine(KINDS["json"]).search("hat", 5) == [Document("a", "")]


@pytest.mark.parametrize(
    ("kind", "reply", "cause"),
    [
        ("opensearch", WHOLE | {"timed_out": True}, "timed_out"),
        ("opensearch", WHOLE | {"terminated_early": True}, "terminated_early"),
        ("opensearch", WHOLE | {"_shards": SHARDS | {"successful": 1}}, '"successful": 1'),
        ("opensearch", WHOLE | {"_shards": SHARDS | {"failed": 1}}, '"failed": 1'),
        ("elasticsearch", WHOLE | {"_clusters": {"total": 2, "successful": 1}}, "_clusters"),
        ("solr", {"responseHeader": {"partialResults": True}, "response": SOLR_DOCS}, "partial"),
        ("solr", {"responseHeader": {"partialResults": "omitted"}}, "partialResults"),
        ("json", b'{"results": [', "not JSON"),
        ("json", b"<html>Sign in</html>", "not JSON"),
        ("json", Reply(b"{}", headers={"Content-Length": 9, "Connection": "close"}), "connection"),
        ("json", Reply({"results": []}, 503), "status 503"),
        ("json", Reply(b"", 429), "status 429: Too Many Requests"),
    ],
)
def test_a_partial_or_failed_reply_is_tried_four_times_and_then_named(
    engine, stand_in, kind, reply, cause
):
    stand_in.answer_in_turn(reply)
    said = failure(engine(KINDS[kind]))
    assert cause in said and "failed on the query 'hat'" in said
    assert len(stand_in.received) == 4


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply({"error": {"root_cause": [{"reason": "no index"}]}}, 404), "404: no index"),
        (Reply({"error": {"msg": "undefined field", "code": 400}}, 400), "400: undefined field"),
        (Reply(b"\x1b[2Jno\nentry" + b"!" * 9000, 401), "401: [2Jno entry!"),
        (Reply({"results": []}, 206), "status 206"),
        (Reply(b"", 302, {"Location": "/elsewhere"}), "redirects to /elsewhere"),
        ({"error": "out of memory"}, "no list at 'results'"),
        ({"results": None}, "no list at 'results'"),
        ({"results": [{"sku": "a"}]}, "no id at 'id'"),
    ],
)
def test_a_lasting_fault_is_named_at_once(engine, stand_in, reply, cause):
    stand_in.answer_in_turn(reply)
    said = failure(engine(KINDS["json"]))
    assert cause in said and len(said) < 600
    assert len(stand_in.received) == 1


def test_queries_to_a_plain_index_go_in_one_batch(engine, stand_in):
    stand_in.answer_in_turn({"responses": [WHOLE] * len(AWKWARD_QUERIES)})
    found = engine(KINDS["opensearch"]).search_all(AWKWARD_QUERIES, 20)
    assert found == [[Document("007", "Words", "T")]] * len(AWKWARD_QUERIES)
    (received,) = stand_in.received
    assert received.body[1::2] == [
        {"size": 20, "query": {"match": {"text": query}}} for query in AWKWARD_QUERIES
    ]
    stand_in.answer_in_turn(WHOLE)
    engine(KINDS["elasticsearch"]).search_all(["a", "b"], 20)
    assert [one.parameters["routing"] for one in stand_in.received[1:]] == [["7"], ["7"]]


@pytest.mark.parametrize(
    "reply",
    [
        {"responses": [WHOLE, {"error": {"reason": "rejected"}, "status": 429}]},
        {"responses": [WHOLE, WHOLE | {"timed_out": True, "hits": {"hits": []}}]},
        {"responses": [WHOLE]},
        Reply(b"", 403),
    ],
)
def test_after_any_fault_in_a_batch_queries_go_alone(engine, stand_in, reply):
    stand_in.answer_in_turn(reply, WHOLE)
    made = engine(KINDS["opensearch"])
    for _ in range(2):
        assert made.search_all(["a", "b"], 5) == [[Document("007", "Words", "T")]] * 2
    assert [one.path.split("/")[-1] for one in stand_in.received] == ["_msearch", *["_search"] * 4]


def test_a_service_can_say_what_marks_its_partial_replies(engine, stand_in):
    stand_in.answer_in_turn({"degraded": True, "results": []}, {"results": [{"id": "a"}]})
    assert engine(KINDS["json"] + 'partial = "degraded"').search("hat", 5) == [Document("a", "")]


def test_an_engine_that_is_silent_or_absent_is_named(engine, stand_in):
    test_is_over = threading.Event()
    stand_in.answer = lambda _: test_is_over.wait()
    assert "no whole reply came in 0.05 seconds" in failure(
        engine(KINDS["json"] + "timeout = 0.05")
    )
    test_is_over.set()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        assert "cannot be reached" in failure(engine(KINDS["json"].replace("URL", url)))


class Clock:
    """Time that passes only by sleeping."""

    now = 100.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


def test_queries_keep_to_the_rate_and_wait_as_long_as_the_engine_asks(
    engine, stand_in, monkeypatch
):
    monkeypatch.setattr(http_engine, "time", clock := Clock())
    times = []
    replies = iter([{"results": []}, Reply(b"", 429, {"Retry-After": 7}), {"results": []}])
    stand_in.answer = lambda _: times.append(clock.now) or next(replies)
    limited = engine(KINDS["json"] + "rate = 4")
    limited.search("a", 1)
    limited.search("b", 1)
    assert times == [100, 100.25, 107.25]


def test_an_engine_on_another_machine_gets_twenty_queries_a_second(engine, stand_in, monkeypatch):
    monkeypatch.setattr(http_engine, "time", clock := Clock())
    monkeypatch.setattr(http_engine, "_THIS_MACHINE", ())
    stand_in.answer_in_turn({"results": []})
    remote = engine(KINDS["json"])
    for _ in range(21):
        remote.search("a", 1)
    assert clock.now == pytest.approx(101)


def test_secrets_are_sent_but_never_shown(engine, stand_in, monkeypatch):
    monkeypatch.setenv("KEY", "s3cret/+&")
    monkeypatch.setenv("PASSWORD", "p@ss:w/rd#")
    url = stand_in.url.replace("//", "//admin:${PASSWORD}@")
    headers = 'headers = {X-Key = "Key ${KEY}", X-Plain = "written-out"}'
    made = engine(f'kind = "json"\nurl = "{url}?k=${{KEY}}&q={{query}}"\nhits = "@"\n{headers}')
    stand_in.answer = lambda got: Reply([got.headers["X-Key"], got.headers["Authorization"]], 403)
    said = failure(made)
    (received,) = stand_in.received
    assert received.parameters["k"] == ["s3cret/+&"]
    assert received.headers["X-Key"] == "Key s3cret/+&"
    assert base64.b64decode(received.headers["Authorization"].split()[1]) == b"admin:p@ss:w/rd#"
    assert '["Key ***", "Basic ***"]' in said
    assert made.description == f"json {stand_in.url}?k=${{KEY}}&q={{query}}"


def test_the_address_can_come_from_the_environment(engine, stand_in, monkeypatch):
    monkeypatch.setenv("SEARCH", stand_in.url)
    stand_in.answer_in_turn({"results": []})
    assert engine(KINDS["json"].replace("URL", "${SEARCH}")).search("hat", 1) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("kind = opensearch", "not valid TOML"),
        ('kind = "vespa"\nurl = "URL"', "the kinds are opensearch"),
        ('kind = "solr"', "missing required field `url`"),
        (KINDS["json"] + "hit = 1", "unknown field `hit`"),
        (KINDS["json"] + "rate = 0", "`rate`"),
        ('kind = "json"\nurl = "URL?q={query}"', "`hits` is missing"),
        (KINDS["json"] + 'id = "a b"', "`id` is missing, or is not a JMESPath"),
        ('kind = "solr"\nurl = "URL/select"', "place for the query"),
        ('kind = "solr"\nurl = "URL/select?q={{query}}"', "single braces"),
        ('kind = "solr"\nurl = "localhost:1/select?q={query}"', "not a usable address"),
        ('kind = "solr"\nurl = "URL{query}"', "not a usable address"),
        (KINDS["json"] + """body = '{"q": {query}}'""", "between double quotes"),
        (KINDS["json"] + 'headers = {A = "${NO_SUCH_KEY}"}', "NO_SUCH_KEY is not set"),
        (KINDS["json"] + 'headers = {A = "b\\r\\nC: d"}', "header 'A' cannot be sent"),
    ],
)
def test_a_mistake_in_the_file_is_named_before_anything_is_sent(engine, text, cause):
    with pytest.raises(InputError, match=r"^engine\.toml: ") as caught:
        engine(text)
    assert cause in str(caught.value)


def test_the_file_may_be_saved_by_notepad(engine, stand_in):
    stand_in.answer_in_turn(WHOLE)
    assert engine("\ufeff" + KINDS["opensearch"].replace("\n", "\r\n")).search("hat", 1)
