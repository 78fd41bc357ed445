"""Writing a run, against a plain line-by-line writer."""

import random

import pytest

from workbench.formats.runs import run_text
from workbench.rankings import Run


@pytest.mark.parametrize("at_once", [1, 2000, 1 << 18])
def test_every_line_is_written_whole_whatever_its_ids(monkeypatch, at_once):
    monkeypatch.setattr(run_text, "_BYTES_AT_ONCE", at_once)
    draw = random.Random(at_once)
    ids = ["a", "12345678", "문서", "x,y", "u" * 300, *(f"d{n}" for n in range(120))]
    scores = {
        topic: {id: round(draw.uniform(-9, 99), draw.randrange(3, 15)) for id in ids[:size]}
        for topic, size in [("1", 125), ("20", 1), ("주제", 11)]
    }
    expected = [
        f"{topic} Q0 {id} {rank} {own[id]!r} 런\n"
        for topic, own in scores.items()
        for rank, id in enumerate(sorted(own, key=own.get, reverse=True), 1)
    ]
    assert run_text.format_run(Run.from_dict(scores, "런"), as_trec=True) == "".join(expected)


def test_a_run_with_no_results_has_no_lines():
    assert run_text.format_run(Run.from_dict({}), as_trec=True) == ""
    assert run_text.format_run(Run.from_dict({}), as_trec=False) == "topic\tdocument\tscore\trun\n"
