"""Whole campaigns, with no terminal after `init` and `serve`."""

import zipfile

from playwright.sync_api import expect

from tests.support.browser_steps import (
    choose,
    download,
    finish_import,
    freeze,
    go,
    invite_as,
    judge_by_key,
    pool_to_depth,
    press,
    publish,
    send,
)


def test_from_an_empty_campaign_to_a_teams_pack(cli, write, invite, serve, visit):
    cli("init")
    server = serve()
    boss = visit(server, invite("boss", "coordinator"))
    expect(boss.get_by_role("heading", name="Add the runs.")).to_be_visible()
    go(boss, "Settings")
    boss.get_by_label("Overlap How many").fill("2")
    boss.get_by_role("button", name="Save").first.click()
    expect(boss.get_by_text("Settings saved.")).to_be_visible()
    send(boss, "topics", write("topics.tsv", "1\tCats\n2\tDogs\n"))
    finish_import(boss, "Added 2 topics.")
    texts = "".join(f"{name},Text of {name}\n" for name in ("c1", "c2", "d1", "d2"))
    send(boss, "documents", write("documents.csv", f"id,text\n{texts}"))
    finish_import(boss, "Added 4 documents.")
    send(boss, "runs", write("base.txt", "1 Q0 c1 1 2 baseline\n2 Q0 d1 1 2 baseline\n"))
    finish_import(boss, "Added 1 run.")

    team = visit(server, *invite_as(boss, "team", "north"))
    lines = "1 Q0 c2 1 2 ours\n1 Q0 c1 2 1 ours\n2 Q0 d2 1 2 ours\n"
    team.get_by_label("Files").set_input_files(write("ours.txt", lines))
    press(team, "Check and submit")
    expect(team.get_by_role("rowheader")).to_have_text(["ours"])
    go(boss, "Runs")
    press(boss, "Close submissions")
    pool_to_depth(boss, 2)

    ann, bob = invite_as(boss, "assessor", "ann", "bob")
    judge_by_key(visit(server, ann), {"c1": 1, "c2": 0, "d1": 0, "d2": 1})
    judge_by_key(visit(server, bob), {"c1": 1, "c2": 0, "d1": 0, "d2": 0})
    go(boss, "Agreement")
    expect(boss.locator(".stat", has_text="Same grade")).to_contain_text("75.0%")
    go(boss, "Overview")
    expect(boss.get_by_text("Assessors disagree on 1 pair.")).to_be_visible()
    boss.get_by_role("link", name="Adjudicate").click()
    expect(boss.locator("#answers li")).to_have_count(2)
    judge_by_key(boss, {"d2": 1})

    boss.goto(server.url)
    go(boss, "Releases")
    qrels = download(boss, boss.get_by_role("button", name="Download qrels")).read_text()
    assert qrels == "1 0 c1 1\n1 0 c2 0\n2 0 d1 0\n2 0 d2 1\n"
    team.goto(server.url)
    expect(team.get_by_text("Submissions are closed.")).to_be_visible()
    expect(team.get_by_role("link", name="Download your pack")).to_be_hidden()
    publish(boss, "final")

    team.reload()
    with zipfile.ZipFile(download(team, team.get_by_text("Download your pack"))) as pack:
        files = {name: pack.read(name).decode() for name in pack.namelist()}
    assert files["north/qrels.txt"] == qrels
    # The one relevant document is second for topic 1 and first for topic 2.
    assert ["map", "all", "0.7500"] in map(str.split, files["north/scores/ours.txt"].splitlines())
    assert "baseline" not in str(files)


def test_recommenders_from_korean_spreadsheets(cli, write, invite, serve, visit):
    def recommender(name, first, second, encoding):
        rows = f"사용자,상품,점수\n김민지,{first},0.9\n김민지,{second},0.5\n"
        return write(f"{name}.csv", rows.encode(encoding))

    cli("init")
    server = serve()
    boss = visit(server, invite("boss", "coordinator"))
    send(
        boss,
        "runs",
        recommender("인기순", "상품 3", "상품 1", "cp949"),
        recommender("콘텐츠", "상품 3", "상품 2", "utf-8"),
        recommender("협업", "상품 1", "상품 2", "utf-8-sig"),
    )
    choose(boss, "Encoding of this file", "cp949")
    choose(boss, "File to show", "협업.csv")
    pair = {"Topic or user": "사용자", "Document or item": "상품"}
    finish_import(boss, "Added 3 runs.", pair | {"Score": "점수"})
    history = "사용자,상품,날짜\n김민지,상품 4,3월 1일\n김민지,단종 9,\n"
    send(boss, "histories", write("이력.csv", history))
    finish_import(boss, "Added 1 user.", pair)
    items = (
        "상품,이름,분류\n상품 1,텐트,캠핑\n상품 2,냄비,주방\n상품 3,의자,가구\n상품 4,침낭,캠핑\n"
    )
    send(boss, "documents", write("상품.csv", items))
    finish_import(boss, "Added 4 items.", {"Item": "상품", "Title": "이름"})
    pool_to_depth(boss, 2)

    desk = visit(server, *invite_as(boss, "assessor", "이서준"))
    expect(desk.locator("#topic-fields li")).to_have_text(["침낭 · 3월 1일", "단종 9"])
    judge_by_key(desk, {"상품 1": 1, "상품 2": 0, "상품 3": 0})
    go(boss, "Leaderboard")
    boss.get_by_role("link", name="AP", exact=True).click()
    expect(boss.get_by_role("rowheader")).to_have_text(["협업", "인기순", "콘텐츠"])
    freeze(boss, "1차")
