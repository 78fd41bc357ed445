import json
import math
from pathlib import Path

import pytest

from tests.support.docs import page
from workbench.campaign.search.builtin_engine import BuiltinEngine

TEXTS = {
    "run": "She was running to the station",
    "café": "A CAFÉ near the river",
    "은행": "지방은행의 인가 요건을 설명한다",
    "책": "새 책을 샀다",
    "東京": "東京都の天気予報",
    "हिन्दी": "हिन्दी किताब",
    "other": "कुतुब NOT nothing",
}


@pytest.fixture
def search(cli, write, open_store):
    lines = (json.dumps({"id": id, "text": text}) + "\n" for id, text in TEXTS.items())
    cli("init")
    cli("add documents", write("documents.jsonl", "".join(lines)))
    engine = BuiltinEngine(store := open_store())
    engine.build_index(store)
    return lambda query: [document.id for document in engine.search(query, 10)]


def test_words_are_found_in_their_other_forms_in_any_script(search):
    expected = {
        "the runs": ["run"],
        "cafe": ["café"],
        "ＣＡＦＥ": ["café"],
        "은행이": ["은행"],
        "\u110b\u1173\u11ab\u1112\u1162\u11bc": ["은행"],  # as macOS decomposes it
        "책": ["책"],
        "天気": ["東京"],
        "किताब": ["हिन्दी"],
        "zebra": [],
    }
    assert {query: search(query) for query in expected} == expected


def test_nothing_in_a_query_is_an_operator(search):
    assert sorted(search('"station NOT river*')) == ["café", "other", "run"]
    assert search("words:(station) ^{}\0 -") == ["run"]
    assert search('"" *') == search("\u0301") == []
    assert sorted(search("the")) == ["café", "run"]


def test_the_ranking_is_bm25s(cli, write):
    texts = ["x y", "x x x z z z z z z", "y z", "x", "y y z z z", "z", "z z", "w", "w z"]
    cli("init")
    cli("add documents", write("d.tsv", "".join(f"d{n}\t{t}\n" for n, t in enumerate(texts))))
    words = [text.split() for text in texts]
    mean_length = sum(map(len, words)) / len(words)

    def bm25(own):
        idf = math.log((9 - 3 + 0.5) / (3 + 0.5))  # x and y are each in three of the nine
        norm = 1.2 * (0.25 + 0.75 * len(own) / mean_length)
        return sum(idf * own.count(term) * 2.2 / (own.count(term) + norm) for term in "xy")

    expected = [f"d{n}" for n in sorted(range(5), key=lambda n: -bm25(words[n]))]
    run = cli("fetch builtin --topics", write("t.tsv", "t1\tx y\n")).stdout
    assert [line.split()[2] for line in run.splitlines()] == expected


def test_the_index_is_built_when_asked_and_follows_the_documents(cli, write, open_store):
    cli("init")
    cli("add topics", write("t.tsv", "t1\tplum\n"))
    assert "no documents to search" in cli("fetch builtin", fails=True).stderr
    cli("add documents", write("d.csv", "id,title,kind\na,plum,\nb,pear,\nc,fig,\n"))
    index = Path("campaign.db-search")
    assert not index.exists()

    def found():
        return [line.split()[2] for line in cli("fetch builtin -o -").stdout.splitlines()]

    assert found() == ["a"]
    built = index.stat().st_mtime_ns
    assert "document" not in cli("fetch builtin").stderr
    assert index.stat().st_mtime_ns == built
    cli("add documents --replace", write("d.csv", "id,title,kind\na,apple,\nb,pear,plum\n"))
    assert found() == ["b"]
    index.write_bytes(b"damaged" * 100)
    assert found() == ["b"]


@pytest.mark.parametrize(("name", "figure"), [("korean", "0.9221"), ("scifact", "0.6876")])
def test_the_baseline_scores_what_the_docs_say(cli, data, name, figure):
    folder = data / "collections" / name
    cli("init")
    cli("add documents", folder / "corpus.jsonl")
    cli("fetch builtin --depth 10 -o run --topics", folder / "queries.jsonl")
    assert figure in cli("score run -m nDCG@10 --qrels", folder / "qrels/test.tsv").stdout
    assert figure in page("rankers.md")
