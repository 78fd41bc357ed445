import json
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from statistics import mean

import pytest
import pytrec_eval

from workbench.demo.collection import read_collection
from workbench.demo.files import POOL_DEPTH, RELEVANT_FROM, write_examples
from workbench.demo.rankers import make_runs
from workbench.records import Document, Topic


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return write_examples(tmp_path_factory.mktemp("demo") / "examples")


def lines(path):
    return path.read_text(encoding="utf-8").splitlines()


def records(path):
    return [json.loads(line) for line in lines(path)]


def grades(path):
    return {(topic, doc): int(grade) for topic, _, doc, grade in map(str.split, lines(path))}


def korean_topics(files):
    return {topic["id"] for topic in records(files.topics) if re.search("[가-힣]", topic["title"])}


def means(files, measure):
    qrels = pytrec_eval.parse_qrel(lines(files.model_labels))
    evaluator = pytrec_eval.RelevanceEvaluator(qrels, {measure}, relevance_level=RELEVANT_FROM)
    scores = {run.stem: evaluator.evaluate(pytrec_eval.parse_run(lines(run))) for run in files.runs}
    return {run: mean(scores[run][topic][measure] for topic in qrels) for run in scores}


def test_ten_full_topics_two_of_them_korean(files):
    topics = records(files.topics)
    assert len({topic["id"] for topic in topics}) == 10
    assert len(korean_topics(files)) == 2
    assert all(topic["description"] and topic["narrative"] for topic in topics)


def test_documents_are_short_distinct_and_not_wrapped(files):
    documents = records(files.documents)
    assert len({document["title"] for document in documents}) == len(documents) > 200
    for document in documents:
        assert 35 <= len(document["text"].split()) <= 80, document["title"]
        assert "\n" not in document["text"].replace("\n\n", "")
    assert any("\n\n" in document["text"] for document in documents)


def test_a_borderline_grade_is_one_away():
    borderline = [one for one in read_collection().labels.values() if one.or_grade is not None]
    assert {abs(label.grade - label.or_grade) for label in borderline} == {1}
    assert {label.or_grade for label in borderline} == {0, 1, 2, 3}


def test_neighbouring_ids_seldom_share_a_topic():
    topics = [topic for topic, _ in sorted(read_collection().labels, key=lambda pair: pair[1])]
    assert mean(topics[i - 1] == topic for i, topic in enumerate(topics)) < 0.2


def test_runs_are_in_ranking_order_and_each_has_a_team(files):
    teams = dict(line.split("\t") for line in lines(files.teams)[1:])
    assert set(teams) == {run.stem for run in files.runs}
    assert len(set(teams.values())) == 4
    for run in files.runs:
        results = defaultdict(list)
        for topic, _, doc, rank, score, tag in map(str.split, lines(run)):
            results[topic].append((float(score), doc))
            assert (int(rank), tag) == (len(results[topic]), run.stem)
        assert all(rows == sorted(rows, reverse=True)[:30] for rows in results.values())


def test_each_ranker_matches_in_its_own_way():
    topic = Topic("1", "red kite", {"description": "Flying 연날리기"})
    documents = [
        Document("both", "a red kite"),
        Document("title", "a bird", title="Kite"),
        Document("plural", "two kites"),
        Document("described", "flying south"),
        Document("particle", "연날리기를 한다"),
        Document("other", "a loaf"),
    ]
    found = {run.name: set(run.to_dict()["1"]) for run in make_runs([topic], documents)}
    assert found["all-words"] == {"both"}
    assert found["titles-only"] == {"title"}
    assert found["bm25"] == {"both", "title"}
    assert found["bm25-long"] == found["bm25"] | {"described"}
    assert found["stemmed"] == found["bm25-long"] | {"plural"}
    assert found["char-ngrams"] == found["stemmed"] | {"particle"}


def test_runs_differ_in_quality(files):
    ap = means(files, "map")
    assert ap["titles-only"] + 0.05 < ap["bm25"] < ap["stemmed"] - 0.05 < ap["feedback"] - 0.1


def test_the_most_precise_run_has_the_least_recall(files):
    precision, recall = means(files, "set_P"), means(files, "set_recall")
    assert max(precision, key=precision.get) == min(recall, key=recall.get) == "all-words"


def test_model_labels_cover_the_pool_with_every_grade_in_every_topic(files):
    results = [line.split() for run in files.runs for line in lines(run)]
    labels = grades(files.model_labels)
    assert set(labels) == {(row[0], row[2]) for row in results if int(row[3]) <= POOL_DEPTH}
    assert len({(topic, grade) for (topic, _), grade in labels.items()}) == 10 * 4


def test_about_half_is_judged_and_the_first_topic_is_left(files):
    pool = grades(files.model_labels)
    judged = Counter(pair for path in files.judgments for pair in grades(path))
    left = {topic for topic, _ in pool} - {topic for topic, _ in judged}
    assert 0.45 < len(judged) / len(pool) < 0.65
    assert mean(count > 1 for count in judged.values()) > 0.9
    assert len(left) == 4
    assert min(pool)[0] in left
    assert len(left & korean_topics(files)) == 1


def test_assessors_stray_by_one_grade_each_in_their_own_direction(files):
    labels = grades(files.model_labels)
    strays = {
        path.stem: [grade - labels[pair] for pair, grade in grades(path).items()]
        for path in files.judgments
    }
    assert {stray for some in strays.values() for stray in some} == {-1, 0, 1}
    assert mean(strays["assessor-b"]) < mean(strays["assessor-a"]) < mean(strays["assessor-c"])


def test_another_process_in_another_locale_writes_the_same_bytes(files, tmp_path):
    def contents(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}

    code = "import pathlib, workbench.demo.files as f; f.write_examples(pathlib.Path())"
    settings = {"PYTHONHASHSEED": "7", "LC_ALL": "C", "PYTHONUTF8": "0"}
    subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=os.environ | settings, check=True
    )
    assert contents(tmp_path) == contents(files.readme.parent)


def test_readme_names_every_file_and_says_who_made_them(files):
    readme = files.readme.read_text(encoding="utf-8")
    names = {path.name for path in files.readme.parent.iterdir()} - {files.readme.name}
    for words in (*names, "model-written", "model-labelled", "simulated"):
        assert words in readme
