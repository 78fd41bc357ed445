"""The client, against an endpoint that misbehaves."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.endpoints import Reply, StandIn, graded, refusal
from tests.support.labels import KEY
from workbench.errors import WorkbenchError
from workbench.labelling.endpoint import ChatClient
from workbench.records import SCALES

SCALE = SCALES["graded"]


def ask(endpoint, *script, timeout=30):
    endpoint.script = list(script)
    with closing(ChatClient(endpoint.url, "small", timeout)) as client:
        client.require_reachable()
        return client.ask("Is it relevant?", SCALE)


@pytest.mark.parametrize(
    "fault",
    [
        refusal(429),
        refusal(500),
        graded(3)._replace(hangs=True),
        graded(3)._replace(breaks_off=True),
        graded(3)._replace(finish_reason="length"),
        Reply("Relevance is a deep subject, with 3 schools of thought."),
        Reply(None),
        Reply(body=b"<html>Welcome</html>"),
        Reply(body=b'{"choices": []}'),
    ],
)
def test_a_passing_fault_is_retried(endpoint, fault):
    answer = ask(endpoint, fault, graded(2, "Why."), timeout=0.5 if fault.hangs else 30)
    assert answer[:3] == (2, "Why.", "stand-in-2027-01")
    assert {asked.key for asked in endpoint.asked} == {f"Bearer {KEY}"}


def test_a_model_that_rambles_is_reminded_twice_and_every_token_is_counted(endpoint):
    answer = ask(endpoint, *[Reply("Well, 2 or 3.")] * 9)
    assert answer[:2] == (None, "The reply has no clear grade: Well, 2 or 3.")
    assert (answer.input_tokens, answer.output_tokens) == (300, 30)
    assert [len(asked.body["messages"]) for asked in endpoint.asked] == [1, 3, 3]


@pytest.mark.parametrize(("status", "requests"), [(400, 1), (500, 5)])
def test_a_lasting_fault_gives_no_grade(endpoint, status, requests):
    answer = ask(endpoint, *[refusal(status, "Too long.")] * 9)
    assert answer[:2] == (None, f"The request failed: {status} Too long.")
    assert len(endpoint.asked) == requests


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (refusal(401, f"Bad key {KEY}."), r"401 Bad key \[key\]\.\); set OPENAI_API_KEY"),
        (refusal(404, "No such model."), "404 No such model.*the model's name"),
        (refusal(429, "Spent.", retry_after=3600), "429 Spent"),
        (Reply(status=307, headers=(("Location", "/v1/chat/completions"),)), "307"),
    ],
)
def test_a_fault_that_every_pair_would_meet_stops_at_once(endpoint, reply, cause):
    with pytest.raises(WorkbenchError, match=cause):
        ask(endpoint, reply)
    assert len(endpoint.asked) == 1


def test_one_forbidden_text_does_not_pass_for_a_bad_key(endpoint):
    endpoint.script = [graded(1), refusal(403, "Flagged.")]
    with closing(ChatClient(endpoint.url, "small", 30)) as client:
        assert [client.ask(text, SCALE).grade for text in "abc"] == [1, None, 1]


def test_an_endpoint_that_is_down_is_named():
    with StandIn() as endpoint:
        pass
    with pytest.raises(WorkbenchError, match=r"/v1 cannot be reached \(.*refused"):
        ask(endpoint)


def test_retry_after_holds_back_every_thread(endpoint):
    endpoint.script = [refusal(429, retry_after=0.6)]
    with closing(ChatClient(endpoint.url, "small", 30)) as client, ThreadPoolExecutor() as threads:
        first = threads.submit(client.ask, "First", SCALE)
        while not client._paused_until:
            assert not first.done()
            endpoint.ended.wait(0.01)
        assert client.ask("Second", SCALE).grade == first.result().grade == 1
    refused, *later = endpoint.asked
    assert [asked.at >= refused.at + 0.6 for asked in later] == [True, True]


def test_a_model_that_refuses_a_temperature_is_asked_without_one(endpoint):
    assert ask(endpoint, refusal(400, param="temperature")).grade == 1
    assert [asked.body.get("temperature") for asked in endpoint.asked] == [0, None]
