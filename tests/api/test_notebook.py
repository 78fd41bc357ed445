"""The guide to judging what published qrels lack, and the rest of a campaign from Python."""

import shlex
import socket
import subprocess
import sys
import threading
import time
import webbrowser
from pathlib import Path

import ir_measures
import pandas as pd
import pytest
import urllib3
from playwright.sync_api import expect

import workbench
from tests.support.desks import Desk
from tests.support.docs import blocks
from workbench import Campaign, QrelsChoice, WorkbenchError

BM25 = {topic: {f"{topic}a": 3.0, f"{topic}b": 2.0} for topic in ("01", "02", "03")}
MINE = {topic: {f"{topic}c": 3.0, f"{topic}a": 2.0} for topic in ("01", "02", "03")}
QRELS = {topic: {f"{topic}a": 1, f"{topic}b": 0} for topic in ("01", "02")}
TOPICS = {topic: f"Topic {topic}" for topic in BM25}
DOCUMENTS = {f"{topic}{end}": f"Text {topic}{end}" for topic in BM25 for end in "abcd"}


def frame(nested, last):
    rows = [(topic, id, value) for topic in nested for id, value in nested[topic].items()]
    return pd.DataFrame(rows, columns=["qid", "docno", last])


def start(runs=None, qrels=QRELS, documents=DOCUMENTS, **more):
    runs = runs or {"bm25": BM25, "mine": MINE}
    return Campaign.start("campaign.db", runs, TOPICS, documents, qrels, **more)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_the_notebook(cli, browser, monkeypatch, capsys):
    (code,) = blocks("holes.md", "python")
    cli("init --db holes.db")
    with Campaign.open("holes.db") as campaign:
        campaign.settings(port=0)
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    names = {
        "bm25_results": frame(BM25, "score"),
        "my_results": frame(MINE, "score"),
        "topics": pd.DataFrame(TOPICS.items(), columns=["qid", "query"]),
        "documents": ({"docno": id, "text": text} for id, text in DOCUMENTS.items()),
        "qrels": frame(QRELS, "label"),
    }
    notebook = threading.Thread(target=exec, args=(code, names), daemon=True)
    notebook.start()
    while not opened:
        assert notebook.is_alive()
        time.sleep(0.05)
    with browser.new_context() as context:
        desk, judged = Desk(context.new_page()), []
        desk.page.goto(opened[0])
        for _ in range(4):
            expect(desk.id).not_to_have_text(judged[-1] if judged else "")
            judged.append(desk.press("1"))
        notebook.join(60)
    assert not notebook.is_alive()
    assert Path("added.qrels").read_text() == "01 0 01c 1\n02 0 02c 1\n"
    checks = [id for id in judged if not id.endswith("c")]
    same = sum(id.endswith("a") for id in checks) / 2
    assert names["added"].summary.rows[0][:5] == ["coordinator", 2, 2, same, same]
    whole = {topic: grades | {f"{topic}c": 1} for topic, grades in QRELS.items()}
    (bm25,) = ir_measures.calc_aggregate([ir_measures.nDCG @ 10], whole, BM25).values()
    assert f"mine\tbm25\tnDCG@10\t1.0000\t{bm25:.4f}" in capsys.readouterr().out


def test_the_shell_commands(cli, write, serve, client):
    for name, run in (("bm25", BM25), ("mine", MINE)):
        write(f"runs/{name}.csv", frame(run, "score").to_csv(index=False))
    write("topics.tsv", "".join(f"{id}\t{title}\n" for id, title in TOPICS.items()))
    texts = pd.DataFrame(DOCUMENTS.items(), columns=["id", "text"])
    write("documents.jsonl", texts.to_json(orient="records", lines=True))
    write("qrels.txt", frame(QRELS, "label").to_csv(index=False))
    first, export, before, after = blocks("holes.md", "console")[0].split("$ workbench ")[1:]
    assert "The qrels lack 2 pairs" in serve(*shlex.split(first), "--no-browser").output()
    assert len(client("Ann").judge_all(lambda pair: int(pair[1][-1] != "b"))) == 4
    assert any(
        line.split()[:4] == ["Ann", "2", "2", "1.0000"] for line in cli(export).stderr.splitlines()
    )
    assert Path("added.qrels").read_text() == "01 0 01c 1\n02 0 02c 1\n"
    assert "mine\tall\tP@1\t0.0000" in cli(f"{before} -m P@1 --format tsv").stdout
    assert "mine\tall\tP@1\t1.0000" in cli(f"{after} -m P@1 --format tsv").stdout


def test_starting_again_costs_only_new_pairs(write, client):
    start().close()
    with start() as campaign:
        assert campaign.status()["judgments to go"] == 2
        assert not campaign.wait(timeout=0)
        assert campaign.added_qrels().to_pandas().shape == (0, 3)
        assert len(client("Ann").judge_all()) == 4
        assert campaign.wait()
    with start({"newer": {"01": {"01c": 2.0, "01d": 1.0}, "04": {"01a": 1.0}}}) as campaign:
        assert campaign.status()["judgments to go"] == 1
        assert campaign.qrels(QrelsChoice(release="original")).to_dict() == QRELS
        with pytest.raises(WorkbenchError, match="this is a database"):
            campaign.added_qrels().save("campaign.db")
    with pytest.raises(WorkbenchError, match="began with other qrels"):
        start(qrels={"01": {"01a": 0}})


def test_a_copy_of_a_graded_document_is_credited_to_nobody(write, client):
    with start(documents=DOCUMENTS | {"01c": DOCUMENTS["01a"]}) as campaign:
        client("Ann").judge_all()
        added = campaign.added_qrels()
    assert added.qrels.to_dict() == {"01": {"01c": 1}, "02": {"02c": 1}}
    assert [row[:2] for row in added.summary.rows] == [["Ann", 1]]
    assert "1 took the earlier grade of an identical document" in str(added)


@pytest.mark.parametrize("highest", [1, 2, 3, 4])
def test_the_scale_is_that_of_the_qrels(write, highest):
    with start(qrels={"01": {"01a": highest, "01b": -1}}) as campaign:
        assert campaign.settings().scale.values == list(range(highest + 1))
        assert campaign.status()["judgments to go"] == 2


def test_qrels_of_other_topics_leave_no_campaign(write):
    with pytest.raises(WorkbenchError, match="no topic id is in both"):
        start(qrels={"1": {"01a": 1}})
    assert not Path("campaign.db").exists()


def test_qrels_with_no_holes_say_so(write, capsys):
    start({"bm25": BM25}).close()
    assert "no holes at this depth" in capsys.readouterr().out


def test_waiting_ends_where_pairs_lack_text(write, capsys):
    with start(documents={"01a": "A"}) as campaign, pytest.raises(WorkbenchError, match="2 pairs"):
        campaign.wait()
    assert "No text for 2 pooled documents: 01c, 02c." in capsys.readouterr().out


def test_the_server_ends_with_its_campaign_or_its_session(write):
    with start() as interrupted, start() as campaign:
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            with pytest.raises(WorkbenchError, match="cannot listen"):
                interrupted.judge(wait=False, browser=False, port=port)
        interrupted.judge(wait=False, browser=False, port=port)
        campaign.judge(wait=False, browser=False)
        assert is_listening(port)
    assert not is_listening(port)
    script = (
        "import os, workbench; campaign = workbench.Campaign.open('campaign.db');"
        "campaign.judge(wait=False, browser=False); os._exit(0)"
    )
    # The server shares the session's standard error, so this returns only once it has ended too.
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert f":{port}/".encode() in ended.stdout and not ended.stderr
    assert not is_listening(port)


def test_a_run_is_fetched_from_python(write):
    with start() as campaign:
        campaign.add_topics({"01": "01b"}, replace=True)
        assert "Added the run 'builtin'." in campaign.fetch("builtin", depth=1)
        assert campaign.evaluate().mean("Judged@1", "builtin") == 0.5


def test_topics_runs_and_people_are_changed_from_python(cli, write):
    with start() as campaign:
        for restore in (False, True):
            campaign.drop("02", restore=restore)
            campaign.withdraw("mine", restore=restore)
            assert campaign.qrels().topics == (("01", "02") if restore else ("01",))
            assert ("mine" in campaign.evaluate().means) == restore
        campaign.invite("Ann", "Bo")
        campaign.assign("01", "Ann")
        campaign.judge_again("02", "Bo")
        assert [row[2] for row in campaign.table("topics").rows[:2]] == ["Ann", "Bo"]
        assert campaign.status()["judgments to go"] == 4
        campaign.exclude("original")
        assert len(campaign.qrels()) == 0
        assert campaign.add_histories(write("seen.csv", "user,item\n01,01a\n")).count_added == 1


def test_python_gives_the_commands_tables(cli, files):
    with Campaign.create("campaign.db", scale="graded") as campaign:
        campaign.add_runs("runs")
        campaign.pool(strategy="sample", budget=20)
        pool = campaign.table("pool").to_pandas()
        for name, grade in (("Ann", 1), ("Bo", 2)):
            campaign.add_judgments(pool.assign(grade=grade, assessor=name))
        campaign.release("early")
        campaign.decide(*pool.iloc[0], 3, by="Di")
        assert campaign.qrels().grades.max() == 3
        assert "Di" in campaign.export_judgments().to_pandas()["assessor"].tolist()
        campaign.release("one")
        Path("one.txt").write_text(campaign.export_qrels())
        assert "/invitation/" in campaign.invite("Cy", role="team")["Cy"]
        same = {
            "plan --depth 2": campaign.plan(depth=2),
            "audit --show runs -m RR": campaign.audit("runs", measure=ir_measures.RR),
            "estimate --cutoff 2": campaign.estimate(cutoff=2),
            "agreement": campaign.agreement(),
            "agreement --by assessor": campaign.agreement("assessor"),
            "release": campaign.table("releases"),
            "export judgments": campaign.export_judgments(),
            "export judgments --anonymous": campaign.export_judgments(anonymous=True),
            "plan runs": workbench.plan("runs"),
            "audit runs --qrels qrels.txt": workbench.audit("qrels.txt", "runs"),
            "check runs": campaign.check("runs"),
            "replay runs --qrels qrels.txt --budget 2": workbench.replay(
                "qrels.txt", "runs", budget=2
            ),
            "estimate runs --qrels one.txt --budget 20 --cutoff 2": workbench.estimate(
                campaign.qrels(), "runs", budget=20, cutoff=2
            ),
            "disputes": campaign.disputes(),
            "pool --why": campaign.table("reasons"),
            "status --no-text": campaign.table("no text"),
            "pool --steps": campaign.table("steps"),
            "release one --diff early": campaign.differences("early", "one"),
            "release one --trace 1 a": campaign.trace("one", "1", "a"),
        } | {name: campaign.table(name) for name in ("runs", "topics", "people", "imports")}
        campaign.backup("copy.db")
    for command, table in same.items():
        assert table.rows and table.to_tsv() == cli(f"{command} --format tsv").stdout, command
    assert cli("export qrels --db copy.db").stdout == cli("export qrels").stdout


def test_a_campaign_is_published_and_restored_from_python(cli, write):
    with start() as campaign:
        campaign.backup("copy.db")
        campaign.invite("red", role="team")
        campaign.set_team("mine", "red")
        campaign.set_priority("mine", 2)
        assert campaign.table("runs").records()[1].items() >= {"team": "red", "priority": 2}.items()
        campaign.release("one")
        campaign.publish("one")
        assert campaign.table("releases").records()[0]["state"] == "published"
        campaign.export_packs("packs", QrelsChoice(release="one"), team="red")
        assert [path.name for path in Path("packs").iterdir()] == ["red"]
        assert campaign.export_qrels(format="tsv") == cli("export qrels --format tsv").stdout
        campaign.revoke("red")
        assert "invited" not in campaign.table("people").to_tsv()
        campaign.withdraw_step(campaign.table("steps").rows[0][0])
        assert campaign.status()["judgments to go"] == 0
        campaign.add_topics({"04": "Late"})
        campaign.take_back(campaign.table("imports").rows[0][0])
        assert [row[0] for row in campaign.table("topic texts").rows] == ["01", "02"]
    assert Campaign.restore("copy.db", "campaign.db").replaced.exists()
    with Campaign.open("campaign.db") as campaign:
        assert [row[0] for row in campaign.table("releases").rows] == ["original"]
        campaign.add_documents({"01a": "Another text"}, replace=True)
        campaign.judge_changed()
        assert campaign.status()["judgments to go"] == 3


def test_python_draws_and_traces_what_the_commands_do(cli, campaign):
    with Campaign.open("campaign.db") as opened:
        plots = {
            "plan": opened.plan(),
            "audit": opened.audit(),
            "plan runs": workbench.plan("runs"),
            "audit runs --qrels qrels.txt": workbench.audit("qrels.txt", "runs"),
        }
    for command, table in plots.items():
        cli(f"{command} --plot plot.svg")
        assert "<svg" in table.plot() and table.plot() == Path("plot.svg").read_text("utf-8")
    traced = cli("replay runs --qrels qrels.txt --budget 2 --trace -").stdout.splitlines()
    trace = workbench.replay("qrels.txt", "runs", budget=2).trace
    assert trace and trace == [tuple(line.split("\t")) for line in traced]


def test_an_endpoint_labels_from_python(write, endpoint):
    with start() as campaign:
        assert campaign.label(endpoint.url, "m", dry_run=True).pairs and not endpoint.asked
        prompt = "Grade {document} for {topic}."
        done = campaign.label(endpoint.url, "m", prompt=prompt, limit=2, parallel=1, timeout=5)
        assert done.labels == 2 and done.name.startswith("m@")
        assert [asked.prompt[:5] for asked in endpoint.asked] == ["Grade"] * 2
        with pytest.raises(WorkbenchError, match="url is not valid"):
            campaign.label("m", endpoint.url)
        with pytest.raises(TypeError, match="prompt"):
            campaign.label(lambda *_: 1, "mine", prompt=prompt)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a second loopback address")
def test_python_serves_another_address_with_an_engine(shop, capsys):
    with start() as campaign:
        with pytest.raises(WorkbenchError, match="give a url"):
            campaign.serve("127.0.0.2")
        with pytest.raises(WorkbenchError, match="absent"):
            campaign.serve(port=0, engine="absent.toml")
        url = "http://judging.example/trial"
        assert campaign.serve("127.0.0.2", 0, url=url, engine="shop.toml") == f"{url}/"
        assert "Without https" in capsys.readouterr().out
        port = campaign.settings().port
        token = campaign.invite("boss", role="coordinator")["boss"].rpartition("/")[2]
        headers = {"Host": "judging.example", "Authorization": f"Bearer {token}"}
        search = f"http://127.0.0.2:{port}/trial/search?query=hat"
        assert b"Text of d" in urllib3.request("GET", search, headers=headers).data
        assert not is_listening(port)


def test_runs_in_memory_are_checked():
    table = workbench.check({"mine": MINE}, topics=[*MINE, "04"], max_results=1)
    assert table.rows == [["mine", "warnings", 1, 3, 6]]
    assert len(table.notes) == 2 and any("'04'" in note for note in table.notes)
