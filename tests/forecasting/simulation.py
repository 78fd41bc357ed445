"""Made-up campaigns whose grades are all known. They do not come from the forecasts' own model."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import ttest_rel

import workbench
from workbench import Run


@dataclass
class Campaign:
    grades: dict  # of every document
    runs: list
    scale: list

    def graded(self, pairs):
        qrels = {}
        for topic, document in pairs:
            qrels.setdefault(topic, {})[document] = self.grades[topic][document]
        return qrels

    def pool(self, depth=10, runs=None):
        pooled = workbench.pool(runs or self.runs, depth)
        return [(topic, document) for topic, documents in pooled.items() for document in documents]

    def forecast(self, pairs, measure="nDCG@10", **keywords):
        return workbench.forecast(
            self.graded(pairs),
            self.runs,
            measure,
            topics=self.grades,
            grades=self.scale,
            **keywords,
        )

    def truth(self, measure="nDCG@10", judged_to=10, **keywords):
        """Each run's scores by topic after full judging."""
        scores = workbench.evaluate(
            self.graded(self.pool(judged_to)), self.runs, measure, **keywords
        )
        return {
            run.name: np.array([row[measure] for row in scores.per_topic(run.name).values()])
            for run in self.runs
        }

    def settle(self, measure="nDCG@10", batch=30, **keywords):
        """Judge until there is a verdict on the first two runs. Returns it, and the judgments."""
        pairs = []
        while True:
            forecast = self.forecast(pairs, measure, **keywords)
            if (verdict := forecast.verdict("r0", "r1")) != "undecided":
                return verdict, len(pairs)
            asked = forecast.to_judge(batch)
            assert asked and not set(asked) & set(pairs)
            pairs += asked

    def allowed_verdicts(self, measure="nDCG@10"):
        truth = self.truth(measure)
        test = ttest_rel(truth["r0"], truth["r1"])
        allowed = set() if test.pvalue < 0.02 else {"no clear difference"}
        if test.pvalue < 0.10:
            allowed.add("better" if test.statistic > 0 else "worse")
        return allowed


def simulate(
    seed, skills=(1.0, 0.7), *, topics=30, documents=60, top_grade=3, relevant=0.3, likeness=0.3
):
    """Each run ranks by a document's merit times its skill, plus noise that runs partly share."""
    random = np.random.default_rng(seed)
    grades, scores = {}, [{} for _ in skills]
    for topic in map("t{}".format, range(topics)):
        names = [f"{topic}-d{number}" for number in range(documents)]
        merit = random.logistic(size=documents) / 1.8
        line = np.quantile(merit, 1 - relevant * random.uniform(0.2, 1.8))
        level = np.ceil((merit - line) * top_grade / random.uniform(1, 3))
        grades[topic] = dict(zip(names, level.clip(0, top_grade).astype(int).tolist(), strict=True))
        common = random.normal(size=documents)
        for skill, run in zip(skills, scores, strict=True):
            noise = likeness * common + (1 - likeness) * random.normal(size=documents)
            form = random.lognormal(0, 0.5 * (1 - likeness))
            run[topic] = dict(zip(names, (skill * form * merit / 2 + noise).tolist(), strict=True))
    runs = [Run.from_dict(run, f"r{number}") for number, run in enumerate(scores)]
    return Campaign(grades, runs, list(range(top_grade + 1)))
