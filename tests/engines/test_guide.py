"""The relevance engineer's guide, run as it is written, with a stand-in for OpenSearch."""

from click.testing import CliRunner

from tests.support.docs import blocks
from tests.support.engines import Reply
from workbench.cli import workbench

GUIDE = "rankers.md"
BEST_FIRST, WORST_FIRST = [3, 2, 0, 0], [0, 0, 2, 3]


def answer(received, by_title):
    """Each hit's id ends in its true grade. Weighting titles gives the order `by_title`."""
    if received.path.endswith("/_msearch"):
        singles = (received._replace(path="", body=body) for body in received.body[1::2])
        return {"responses": [answer(one, by_title) for one in singles]}
    match = received.body["query"]["multi_match"]
    grades = by_title if "title^3" in match["fields"] else [0, 3, 0, 2]
    ids = (f"{match['query']}/{grades[:at].count(g)}/{g}" for at, g in enumerate(grades))
    return {"hits": {"hits": [{"_id": id, "_source": {"title": id}} for id in ids]}}


def run_ci_job():
    """As a shell would that stops at the first failure."""
    (job,) = blocks(GUIDE, "sh")
    for line in job.splitlines():
        result = CliRunner().invoke(workbench, line.split()[1:], catch_exceptions=False)
        if result.exit_code:
            break
    return result


def test_from_a_query_log_to_a_verdict_in_ci(cli, write, stand_in, serve, client):
    stand_in.answer = lambda received: answer(received, BEST_FIRST)
    (log,) = blocks(GUIDE, "csv")
    write("queries.csv", log + "".join(f"size {n} boots,{n}\n" for n in range(30, 40)))
    production, candidate, _ = blocks(GUIDE, "toml")
    for name, text in (("production", production), ("candidate", candidate)):
        write(f"{name}.toml", text.replace("http://localhost:9200", stand_in.url))
    (session,) = blocks(GUIDE, "console")
    *setting_up, ask_for_judgments, start_server = session.split("$ workbench ")[1:]
    for command in setting_up:
        cli(command)
    assert cli(ask_for_judgments, fails=True).exit_code == run_ci_job().exit_code == 4
    serve(start_server.strip())
    client("engineer").judge_all(lambda pair: int(pair[1][-1]))
    passed = run_ci_job()
    assert passed.exit_code == 0 and "candidate is better than production" in passed.stdout

    stand_in.answer = lambda received: answer(received, WORST_FIRST)
    assert run_ci_job().exit_code == 3
    stand_in.answer_in_turn(Reply(b"", 503))
    assert run_ci_job().exit_code == 1


def test_the_example_of_another_service_fetches_a_run(cli, write, stand_in, monkeypatch):
    *_, example = blocks(GUIDE, "toml")
    write("shop.toml", example.replace("https://shop.example.org", stand_in.url))
    monkeypatch.setenv("SEARCH_KEY", "key")
    stand_in.answer = lambda received: {"data": {"items": [{"sku": "007", "label": "Boots"}]}}
    fetched = cli("fetch shop.toml --topics", write("topics.tsv", "1\tboots\n"))
    assert fetched.stdout.split()[:4] == ["1", "Q0", "007", "1"]
