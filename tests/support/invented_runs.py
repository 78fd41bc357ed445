"""Small invented campaigns."""

import numpy as np

from workbench.rankings import Run


def run(name="run", **topics):
    """`run(t="abc")` ranks the documents a, b and c for the topic t."""
    results = {topic: {d: -rank for rank, d in enumerate(ids)} for topic, ids in topics.items()}
    return Run.from_dict(results, name)


def campaign(seed=0, runs=6, topics=4, documents=120, depth=30):
    """Runs that see the grades through more and more noise, and those grades."""
    random = np.random.default_rng(seed)
    truth = random.choice(3, (topics, documents), p=[0.85, 0.1, 0.05])
    made = []
    for number in range(runs):
        seen = truth + random.normal(0, 0.4 + 0.4 * number, truth.shape)
        best = {f"t{t}": [f"d{d}" for d in np.argsort(-row)[:depth]] for t, row in enumerate(seen)}
        made.append(run(f"r{number}", **best))
    return made, {
        f"t{t}": {f"d{d}": grade for d, grade in enumerate(row)}
        for t, row in enumerate(truth.tolist())
    }
