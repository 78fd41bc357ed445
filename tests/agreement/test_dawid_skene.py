import csv
import gzip
from collections import Counter, defaultdict
from functools import partial

from workbench.agreement.dawid_skene import likeliest_grades
from workbench.agreement.rules import RULES, PairGrades, by_likeliest


def by_rule(rule, pairs):
    counts = Counter(tuple(sorted(pair.grades.items())) for pair in pairs)
    grade_of = RULES[rule].resolve or partial(by_likeliest, likeliest_grades(counts))
    return [grade_of(pair, 0) for pair in pairs]


def resolve(rule, by_pair, owner=None):
    pairs = [PairGrades("t", str(n), grades, owner) for n, grades in enumerate(by_pair)]
    return by_rule(rule, pairs)


def test_a_careful_assessor_outweighs_two_who_always_say_relevant():
    truth = [0, 1] * 20
    by_pair = [{"a": g, "b": g, "c": g, "yes": 1, "aye": 1} for g in truth]
    by_pair.append({"a": 0, "yes": 1, "aye": 1})
    assert resolve("majority", by_pair)[-1] == 1
    assert resolve("dawid-skene", by_pair) == [*truth, 0]


def test_lone_and_unanimous_grades_stand():
    by_pair = [{"a": 0, "b": 0}] * 50 + [{"a": 3}, {"b": 2, "a": 2}]
    assert resolve("dawid-skene", by_pair)[-2:] == [3, 2]
    assert resolve("dawid-skene", [{"a": 1}]) == [1]
    assert resolve("dawid-skene", []) == []


def test_a_tie_goes_to_the_owner():
    assert resolve("dawid-skene", [{"a": 0, "b": 1}], owner="b") == [1]
    assert resolve("dawid-skene", [{"a": 0, "b": 1}], owner="a") == [0]


def test_export_takes_the_rule_and_a_decision_overrides_it(cli, graded, exported):
    cli("init")
    graded(ann="1 0", bob="1 0")
    cli("disputes --decide t1 t1-d2 1")
    assert exported("--resolve dawid-skene") == {("t1", "t1-d1"): 1, ("t1", "t1-d2"): 1}


def test_it_comes_nearer_to_nist_than_a_majority_of_the_crowd(data):
    crowd, nist = defaultdict(dict), {}
    with gzip.open(data / "labels/rf10-crowd/labels.tsv.gz", "rt") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            pair = row["topicID"], row["docID"]
            if int(row["label"]) >= 0:
                crowd[pair][row["workerID"]] = int(row["label"])
            if int(row["gold"]) >= 0:
                nist[pair] = int(row["gold"])
    pairs = [PairGrades(*pair, grades) for pair, grades in crowd.items()]

    def accuracy(rule):
        found = dict(zip(crowd, by_rule(rule, pairs), strict=True))
        return sum((found[p] > 0) == (nist[p] > 0) for p in nist.keys() & found) / len(nist)

    assert accuracy("dawid-skene") >= 0.68 > accuracy("majority")
