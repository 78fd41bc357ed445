"""Files that are small to send, or plainly wrong, are refused without being held whole."""

import gzip

import pytest

from workbench.errors import InputError
from workbench.formats.io import source
from workbench.formats.io.source import MB
from workbench.formats.pairs.pools import read_pool
from workbench.formats.qrels.reader import read_qrels
from workbench.formats.runs.reader import read_runs
from workbench.formats.texts.topics import read_topics
from workbench.formats.texts.user_histories import read_user_histories

LONG = "x" * 200


@pytest.mark.parametrize(
    ("read", "start", "line"),
    [
        (read_runs, "", f"1 Q0 {LONG} 1 1 s\n"),
        (read_runs, "user,item,score\n", f"1,{LONG},1\n"),
        (read_runs, '{"1": {', f'"{LONG}": 1, '),
        (read_qrels, "", f"1 0 {LONG} 1\n"),
        (read_qrels, "", f'{{"qid": 1, "doc": "{LONG}", "grade": 1}}\n'),
        (read_topics, "", f"1\t{LONG}\n"),
        (read_pool, "", f"1\t{LONG}\n"),
    ],
    ids=["run", "run table", "nested JSON", "qrels", "JSON Lines", "topics", "pool"],
)
def test_one_line_repeated_and_compressed(write, read, start, line):
    path = write("f", gzip.compress((start + line * (12 * MB // len(line))).encode()))
    with pytest.raises(InputError, match="expands past the limit"):
        read(path)


@pytest.mark.parametrize(
    ("read", "start", "line", "message"),
    [
        (read_runs, "", "1 Q0 a 1 1 s\n", "repeated over and over"),
        (read_runs, "user,item,score\n", "1,a,1\n", "repeated over and over"),
        (read_qrels, "", "1 0 a 1\n", "repeated over and over"),
        (read_runs, "1 Q0 a 1 1 s\n" * 2, "cut short\n", "2 fields, not 6"),
        (read_qrels, "user,item,grade\n", "1,cut short\n", "2 cells, not 3"),
    ],
)
def test_reading_stops_early(write, monkeypatch, read, start, line, message):
    monkeypatch.setattr(source, "BLOCK", 1 << 13)
    # Reading as far as the last byte would end in another error.
    path = write("f", (start + line * 100_000).encode() + b"\xff")
    with pytest.raises(InputError, match=message):
        read(path)


@pytest.mark.parametrize("read", [read_topics, read_pool, read_user_histories])
def test_rows_may_be_repeated_only_so_often(write, monkeypatch, read):
    monkeypatch.setattr(source, "FREE_REPEATS", 500)
    assert read(write("f", "user,item\n" + "1,a\n" * 500))
    with pytest.raises(InputError, match="f:503: the same few rows"):
        read(write("f", "user,item\n" + "1,a\n" * 600))
