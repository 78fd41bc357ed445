import random

from workbench.campaign.contents import runs
from workbench.campaign.contents.blocks import Blocks, by_block
from workbench.tracking import reporting_to


def test_the_blocks_hold_each_result_once(cli, write, open_store, monkeypatch):
    monkeypatch.setattr(runs, "_RESULTS_IN_A_PART", 7)
    rng, given = random.Random(1), {}
    for name in ("a", "b", "c"):
        given[name] = {
            topic: {
                "문" * rng.randrange(4) + str(d): rng.random() for d in range(rng.randint(1, 20))
            }
            for topic in rng.sample([*map(str, range(30)), "한", "😀", "\uffee"], 20)
        }
        rows = ((t, d, score) for t, found in given[name].items() for d, score in found.items())
        write(name, "".join(f"{t} Q0 {d} 1 {score!r} {name}\n" for t, d, score in rows))
    cli("init")
    cli("add runs a b c")
    blocks, read = Blocks(open_store()).all(), {name: [] for name in given}
    for block in blocks:
        for run in block.runs():
            read[run.name] += run.to_dict().items()
        together = block.rankings()
        names = [together.names[run] for run in together.run[together.topic_index()]]
        apart = [(run.name, pair) for run in block.runs() for pair in run.pairs()]
        assert list(zip(names, together.pairs(), strict=True)) == apart
    assert len(blocks) > 5
    assert read == {name: sorted(results.items()) for name, results in given.items()}


def test_only_the_block_of_a_judgment_is_computed_again(pooled, client, open_store):
    pooled(topics=3)
    store, computed, reports = open_store(), [], []

    def topics():
        def compute(block):
            computed.extend(block.topics)
            return block.topics

        return list(by_block(Blocks(store), "topics", None, list[str], compute))

    with reporting_to(reports.append):
        assert topics() == [["t1"], ["t2"], ["t3"]]
    assert reports == [0, 1 / 3, 2 / 3, 1]
    client("ann").judge(("t2", "t2-d1"), 1)
    assert topics() == [["t1"], ["t2"], ["t3"]]
    assert computed == ["t1", "t2", "t3", "t2"]
