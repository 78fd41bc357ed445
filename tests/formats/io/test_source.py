import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.refusals import refused
from workbench.formats.io import source
from workbench.formats.io.json_text import JsonCursor
from workbench.formats.io.options import ReadOptions
from workbench.formats.io.source import MB, Text, expand, read_bytes, stem, text_lines


def test_folders_are_sorted_and_litter_is_skipped(write):
    for name in ["b", "a/z", "a/.DS_Store", "Thumbs.db", "__MACOSX/x", "~$b.csv", ".git/c", "b~"]:
        write(f"runs/{name}", "x")
    assert expand(["runs", "-", "runs/b"]) == [Path("runs/a/z"), Path("runs/b"), Path("-")]


def test_missing_file_and_empty_folder(write):
    write("empty/.hidden", "")
    with refused("gone: no such file"):
        expand(["gone"])
    with refused("empty: the folder holds no files"):
        expand(["empty"])


@pytest.mark.parametrize(
    ("name", "expected"),
    [("10x10.prf.unipd.it.gz", "10x10.prf.unipd.it"), ("d/a.run.TXT.xz", "a"), ("b0.75", "b0.75")],
)
def test_stem(name, expected):
    assert stem(name) == expected


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_told_by_content(write, compress):
    joined = compress("\ufeff가 1\n".encode()) + compress("\ufeff나 2\n".encode())
    assert read_bytes(write("f", joined)) == "가 1\n나 2\n".encode()


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_truncated_compression(write, compress):
    with refused("cut short or damaged"):
        read_bytes(write("f", compress(b"7 0 a 1\n" * 99)[:-9]))


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="no named file descriptors")
def test_a_pipe_is_read_once():
    out, into = os.pipe()
    os.write(into, gzip.compress(b"a\n"))
    os.close(into)
    assert [read_bytes(path) for path in expand([f"/dev/fd/{out}"])] == [b"a\n"]
    os.close(out)


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"a\n"))))
    assert read_bytes("-") == b"a\n"


@pytest.mark.parametrize(("encoding", "line"), [("cp949", 2), ("utf-16", 1), ("utf-16-be", 2)])
def test_other_encodings_must_be_named(write, encoding, line):
    path = write("f", "a\n우산\n".encode(encoding))
    with refused(f"f:{line}: .*--encoding"):
        read_bytes(path)
    assert read_bytes(path, ReadOptions(encoding=encoding)) == "a\n우산\n".encode()


@pytest.mark.parametrize("name", ["klingon", "hex", ""])
def test_unknown_encoding(write, name):
    with refused("there is no encoding"):
        read_bytes(write("f", "a"), ReadOptions(encoding=name))


def test_files_that_are_not_text(write):
    with zipfile.ZipFile("a.xlsx", "w") as book:
        book.writestr("sheet", "1")
    with tarfile.open("a.tgz", "w:gz") as archive:
        archive.add(write("a.pdf", "%PDF-1.7\n"))
    for name, kind in [("a.xlsx", "workbook"), ("a.tgz", "tar archive"), ("a.pdf", "PDF")]:
        with refused(kind):
            read_bytes(name)


def test_utf16_with_no_mark_is_not_taken_for_utf8(write):
    with refused("--encoding"):
        read_bytes(write("f", "7 0 a 1\n".encode("utf-16-le")))


def test_pieces_end_with_lines(write, monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 32)
    content = "".join(f"{number} 우산\n" for number in range(99)).encode()
    lines, pieces = zip(*Text(write("f", content)).pieces(), strict=True)
    assert [int(piece.split()[0]) + 1 for piece in pieces] == list(lines)
    assert b"".join(pieces) == content
    assert len(pieces) > 9
    assert all(piece.endswith(b"\n") for piece in pieces)


@pytest.mark.parametrize(
    ("content", "lines"),
    [("a\rb\r", ["a\n", "b\n"]), ("a\r\nb\rc\u2028d", ["a\r\n", "b\rc\u2028d"])],
)
def test_line_endings(write, content, lines):
    with Text(write("f", content)) as text:
        assert list(text_lines(text.pieces())) == lines


def test_line_limit_spares_json(write):
    long = b"x" * (source.MAX_LINE + 1)
    with refused("f:2: the line is longer than the limit of 16 MB"):
        list(Text(write("f", b"a\n" + long + b"\n")).pieces())
    assert len("".join(Text(write("f", b'["' + long + b'"]')).blocks())) == len(long) + 4


def test_expansion_is_limited(write):
    assert len(read_bytes(write("f", gzip.compress(b"\n" * 2 * MB)))) == 2 * MB
    with refused("100 times"):
        read_bytes(write("f", gzip.compress(b"\n" * 5 * MB)))


def parse_json(text, path):
    return JsonCursor(iter([text]), path).value()


def test_json_numbers_keep_their_spelling():
    text = r'{"a": [1.10, 1e5, "007", "\ud83d\ude00", "\\ud800"]}'
    assert parse_json(text, "f") == {"a": ["1.10", "1e5", "007", "😀", "\\ud800"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1, "a": 2}', "'a' has two different values"),
        ('{"a":\n\n007}', "f:3: this is not valid JSON"),
        ("[" * 101 + "]" * 101, "nested deeper"),
        pytest.param("[" * 100_000, "nested deeper", id="deep"),
    ],
)
def test_json_refusals(text, message):
    with refused(message):
        parse_json(text, "f")


@given(st.integers(1, 40))
def test_json_may_be_cut_into_blocks_anywhere(size):
    text = '[{"a": "x\\ud83d\\ude00 long enough to span blocks", "b": false},\n -1.5e10,\n\n null]'
    cursor = JsonCursor((text[at : at + size] for at in range(0, len(text), size)), "f")
    assert [(cursor.line, cursor.value()) for _ in cursor.elements()] == [
        (1, {"a": "x😀 long enough to span blocks", "b": False}),
        (2, "-1.5e10"),
        (4, None),
    ]
