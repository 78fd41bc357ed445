"""Assessors, a model and a coordinator acting in random order, against a plain account of it."""

import json
import random
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import pytest

from tests.support.campaigns import progress_by_topic
from workbench.agreement.qrels_choice import QrelsChoice
from workbench.campaign.contents import edit_settings, people
from workbench.campaign.ingest import document_import, judgment_import
from workbench.campaign.judging import assignments, queues, saving
from workbench.campaign.pool import budgets, pool_steps, refitting, reserves
from workbench.campaign.qrels import resolve
from workbench.campaign.state import pairs
from workbench.errors import WorkbenchError
from workbench.pooling.recipe import Recipe
from workbench.records import Judgment

TOPICS = ("t1", "t2", "t3")
PEOPLE = ("ann", "bo", "cy", "di")
DOCUMENTS = [f"d{number:02}" for number in range(24)]
CANNOT = "cannot"


def text_of(doc_id):
    """The first eight documents are four sets of twins."""
    number = int(doc_id[1:])
    return f"Text {number // 2 if number < 8 else number}"


def add_texts(store, doc_ids):
    lines = (json.dumps({"id": one, "text": text_of(one)}) + "\n" for one in doc_ids)
    Path("texts.jsonl").write_text("".join(lines))
    document_import.add(store, ["texts.jsonl"])


class World:
    """Each action changes the campaign and, separately, `answers`."""

    def __init__(self, store, chance):
        self.store, self.chance, self.now = store, chance, time.time() - 1e6
        self.rounds, self.excluded, self.budgets = dict.fromkeys(TOPICS, 1), set(), {}
        self.answers = defaultdict(dict)  # pair: {(round, name): (grade, purpose)}
        self.last = defaultdict(dict)  # name: {pair: (round, purpose)}
        self.desks = defaultdict(dict)  # name: {pair: purpose}, perhaps out of date
        self.sent = []
        self.first_imported = {}  # (pair, grade): round; repeating it in a later round is no news

    def person(self, name):
        return people.named(self.store, name)

    def queued(self):
        rows = self.store.rows("SELECT assessor, topic_id, doc_id, purpose FROM queues")
        return {(name, (topic, doc)): purpose for name, topic, doc, purpose in rows}

    def this_round(self, pair):
        given = self.answers[pair].items()
        return {name: one for (at, name), one in given if at == self.rounds[pair[0]]}

    def send(self, name, pair, grade, made_at=None):
        self.now += 1
        reason, grade = ("garbled", None) if grade == CANNOT else ("", grade)
        judgment = Judgment(*pair, grade, made_at=made_at or self.now, cannot_judge=reason)
        self.sent.append((self.person(name), judgment, uuid4().hex))
        saving.save(self.store, *self.sent[-1])

    def note(self, name, pair, grade, in_round, purpose):
        self.last[name][pair] = (in_round, purpose)
        self.answers[pair].pop((in_round, name), None)
        if grade is not None and name != "llm":
            self.answers[pair][in_round, name] = (grade, purpose)

    def settled(self, name):
        """The pairs that they have answered, and have not been handed since."""
        handed = self.store.rows(
            "SELECT topic_id, doc_id FROM queues WHERE assessor = :me "
            "UNION SELECT topic_id, doc_id FROM recalled WHERE assessor = :me",
            {"me": name},
        )
        return sorted(self.last[name].keys() - set(map(tuple, handed)))

    # What assessors do.

    def ask(self, name):
        handed = queues.next_pairs(self.store, self.person(name), 30)
        assert queues.next_pairs(self.store, self.person(name), 30) == handed
        queued = self.queued()
        self.desks[name] = {pair: queued[name, pair] for pair in handed}
        for pair, purpose in self.desks[name].items():
            # Only an answer that did not count may be asked for again, and then to count.
            if earlier := self.this_round(pair).get(name):
                assert purpose == "grade" != earlier[1]
        return handed

    def judge(self, name):
        if self.desks[name] or self.ask(name):
            pair = next(iter(self.desks[name]))
            purpose = self.desks[name].pop(pair)
            purpose = self.queued().get((name, pair), purpose)
            grade = self.chance.choice([0, 1, 2, 3, 0, 1, 2, 3, CANNOT])
            self.send(name, pair, grade)
            self.note(name, pair, grade, self.rounds[pair[0]], purpose)

    def change(self, name):
        if settled := self.settled(name):
            pair, grade = self.chance.choice(settled), self.chance.choice([0, 3, None])
            self.send(name, pair, grade)
            self.note(name, pair, grade, *self.last[name][pair])

    def retry(self, _):
        if self.sent:
            saving.save(self.store, *self.chance.choice(self.sent))

    def retry_late(self, name):
        if self.last[name]:
            self.send(name, self.chance.choice(sorted(self.last[name])), 2, made_at=1)

    def put_off(self, name):
        if self.desks[name]:
            pair, _ = self.desks[name].popitem()
            queues.put_off(self.store, self.person(name), pair)

    def give_back(self, name):
        assignments.give_back(self.store, self.chance.choice(TOPICS), name)

    # What the coordinator does.

    def pool_deeper(self, _):
        pool_steps.extend(
            self.store, budgets.step(self.store, Recipe(depth=self.chance.randint(1, 5)))
        )

    def pool_adaptively(self, _):
        recipe = Recipe(self.chance.choice(["mtf", "maxmean"]), self.chance.randint(6, 18))
        step_id = pool_steps.extend(self.store, budgets.step(self.store, recipe)).step_id
        self.budgets[step_id] = recipe.budget

    def withdraw(self, _):
        step_id = self.chance.choice(self.store.column("SELECT id FROM pool_steps"))
        refitting.withdraw_or_restore(self.store, step_id, self.chance.random() < 0.6)

    def refit(self, _):
        refitting.Refitting(self.store).refit()

    def assign(self, name, how=assignments.assign):
        topic, names = self.chance.choice(TOPICS), [name] * self.chance.randint(0, 1)
        with suppress(WorkbenchError):  # a model, or somebody excluded
            how(self.store, topic, names)
            self.rounds[topic] += how is assignments.judge_again
            for taker in names:
                self.desks[taker].clear()

    def judge_again(self, name):
        self.assign(name, assignments.judge_again)

    def exclude(self, name):
        self.excluded ^= {name}
        people.set_excluded(self.store, name, name in self.excluded)

    def revoke(self, name):
        people.revoke(self.store, name)

    def reconfigure(self, _):
        overlap, shared = self.chance.choice([1, 1, 2, 3]), self.chance.random() < 0.4
        edit_settings.change(self.store, overlap=overlap, share_topics=shared)

    def import_grade(self, _):
        pair, grade = self.any_pair(), self.chance.randrange(4)
        Path("nist.txt").write_text(f"{pair[0]} 0 {pair[1]} {grade}\n")
        judgment_import.add(self.store, ["nist.txt"])
        present = self.rounds[pair[0]]
        if self.first_imported.setdefault((pair, grade), present) == present:
            self.note("nist", pair, grade, present, "grade")

    def import_known(self, _):
        Path("known.txt").write_text("{} 0 {} 1\n".format(*self.any_pair()))
        judgment_import.add_known_grades(self.store, ["known.txt"])

    def import_texts(self, _):
        add_texts(self.store, self.chance.sample(DOCUMENTS, 8))

    def any_pair(self):
        return self.chance.choice(TOPICS), self.chance.choice(DOCUMENTS)

    # What must hold.

    def counted(self, pair):
        """The ordinary answers of people who count, by round."""
        by_round = defaultdict(list)
        for (in_round, name), (grade, purpose) in self.answers[pair].items():
            if purpose == "grade" and name not in self.excluded:
                by_round[in_round].append(grade)
        return by_round

    def twins(self, pair):
        return [(pair[0], one) for one in DOCUMENTS if text_of(one) == text_of(pair[1])]

    def check_qrels(self):
        kept = resolve.resolved(self.store).to_dict()
        # Asking for model labels has the grades resolved from the history.
        afresh = resolve.resolved(self.store, QrelsChoice(with_models=True)).to_dict()
        assert all(grades.items() <= afresh[topic].items() for topic, grades in kept.items())
        for pair in ((topic, doc) for topic in TOPICS for doc in DOCUMENTS):
            grade, by_round = kept.get(pair[0], {}).get(pair[1]), self.counted(pair)
            graded = [sorted(g for g in by_round[at] if g != CANNOT) for at in sorted(by_round)]
            if last := next(filter(None, reversed(graded)), None):
                assert grade in (last[(len(last) - 1) // 2], last[len(last) // 2]), pair
            elif grade is not None:
                others = (one for _, one in self.twins(pair) if one != pair[1])
                assert not by_round and grade in [kept[pair[0]].get(one) for one in others], pair

    def check_derivation(self):
        pairs.catch_up(self.store)
        kept = list(map(tuple, self.store.rows("SELECT * FROM pairs")))
        totals = progress_by_topic(self.store)
        with self.store.transaction():
            self.store.mark_many_stale()
            pairs.catch_up(self.store)
        assert list(map(tuple, self.store.rows("SELECT * FROM pairs"))) == kept
        assert progress_by_topic(self.store) == totals

    def check_new_handouts(self, before):
        queued = self.queued()
        for name, pair in queued.keys() - before.keys():
            if name != "llm" and name not in self.excluded and queued[name, pair] == "grade":
                holders = {one for one in PEOPLE if queued.get((one, pair)) == "grade"}
                done = self.counted(pair).get(self.rounds[pair[0]], [])
                assert len(holders - self.excluded) + len(done) <= self.store.settings.overlap

    def check_finishing(self):
        """The people left, who have given nothing back, finish the pool and the budget."""
        add_texts(self.store, DOCUMENTS)
        for name in self.excluded.copy():
            self.exclude(name)
        self.refit(None)
        sizes = self.pool_sizes()
        with self.store.transaction():
            self.store.execute("DELETE FROM assignments WHERE given_back")
        while any([self.ask(name) and not self.judge(name) for name in PEOPLE]):  # noqa: C419
            pass
        for pair in self.store.rows("SELECT topic_id, doc_id FROM pairs WHERE picked"):
            given = (self.counted(one).get(self.rounds[pair[0]], []) for one in self.twins(pair))
            assert max(map(len, given)) >= self.store.settings.overlap, tuple(pair)
        standing = self.store.column("SELECT id FROM pool_steps WHERE NOT withdrawn")
        budget = max((self.budgets.get(step_id, 0) for step_id in standing), default=0)
        assert self.pool_sizes() == [max(budget, size) for size in sizes]
        assert not reserves.to_come(self.store)

    def pool_sizes(self):
        pooled = list(pool_steps.each_pair(self.store))
        return [sum(topic == one for one, _ in pooled) for topic in TOPICS]


WEIGHTS = {World.judge: 40, World.ask: 14, World.change: 8, World.retry_late: 4, World.put_off: 4}
OTHERS = """retry give_back pool_deeper pool_adaptively withdraw refit assign judge_again exclude
    revoke reconfigure import_grade import_known import_texts"""
WEIGHTS |= {getattr(World, name): 1.5 for name in OTHERS.split()}


@pytest.mark.parametrize("seed", range(5))
def test_whatever_the_order_of_events(cli, write, open_store, invite, seed):
    chance = random.Random(seed)
    cli("init --scale graded")
    for run in "abc":
        ranked = ((t, *one) for t in TOPICS for one in enumerate(chance.sample(DOCUMENTS, 18)))
        write(f"runs/{run}.txt", "".join(f"{t} Q0 {d} {r} {-r} {run}\n" for t, r, d in ranked))
    cli("add runs runs")
    cli("pool --depth 2")
    for name in (*PEOPLE, "llm"):
        invite(name, model=name == "llm")
    store = open_store()
    edit_settings.change(store, second_opinions=0.4)
    add_texts(store, chance.sample(DOCUMENTS, 18))
    world = World(store, chance)
    for count, action in enumerate(chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=250)):
        before = world.queued()
        action(world, chance.choice((*PEOPLE, "llm")))
        if action is World.ask:
            world.check_new_handouts(before)
        world.check_qrels()
        if count % 5 == 0:
            world.check_derivation()
    world.check_finishing()
    world.check_qrels()
    world.check_derivation()
