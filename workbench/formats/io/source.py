"""Finding files and opening them as UTF-8. Each is opened once, so a pipe works like a file."""

import codecs
import importlib
import io
import re
import stat
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np

from workbench.errors import InputError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import Report, file_error
from workbench.messages import Message, Remedy

MB = 1 << 20
BLOCK = MB  # how much is read at a time
MAX_LINE = 16 * MB  # also of one record that spans lines
MAX_JSON_DEPTH = 100
MAX_EXPANSION = 100  # decompressed size over compressed size...
FREE_EXPANSION = 4 * MB  # ...once past this
MAX_REPEATS = 100  # rows for each distinct topic or pair...
FREE_REPEATS = 100_000  # ...once past this many rows
MAX_UPLOAD = 1024 * MB

STDIN = Path("-")
Lines = tuple[int, bytes]  # some of a file, after the number of the line on which it starts
Progress = Callable[[float], None]

_LITTER = re.compile(r"\..*|~\$.*|.*~|thumbs\.db|desktop\.ini|__macosx|icon\r", re.I)
_SUFFIXES = re.compile(
    r"(?<=.)(\.(txt|tsv|csv|tab|jsonl?|ndjson|xml|sgml|html?|md|trec|run|res|qrels?|xlsx|parquet))*"
    r"(\.(gz|bz2|xz))?$",
    re.I,
)
_COMPRESSIONS = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh\d(1AY&SY|\x17rE8P)", "lzma": rb"\xfd7zXZ\0"}
_CONVERTED = (b"PK\x03\x04", b"PAR1\x15")  # workbooks and Parquet
_NOT_TEXT = {
    rb"\xd0\xcf\x11\xe0": Message("an old Excel or Word file"),
    rb"%PDF-": Message("a PDF"),
    rb"SQLite format 3\0": Message("a database"),
    rb"(?s).{257}ustar(\0|  \0)": Message("a tar archive"),
    rb"\x28\xb5\x2f\xfd|\x1f\x9d|7z\xbc\xaf": Message("not compressed with gzip, bzip2 or xz"),
    rb"\x1f\x8b|PK\x03\x04|PAR1\x15": Message("compressed twice"),
}
_LINE = Message("line")
_LINE_END = re.compile(rb"\n|(?<!\r)\r++[^\r]")
_ID_FAULT = re.compile("[\0\t\n\r\ud800-\udfff]")


def expand(paths: Iterable[str | Path]) -> list[Path]:
    """The files that `paths` name, with each folder's files in sorted order."""
    files = []
    for path in map(Path, paths):
        with _file_errors(path):
            is_folder = path != STDIN and stat.S_ISDIR(path.stat().st_mode)
            found = list(_walk(path, frozenset())) if is_folder else [path]
        if not found:
            raise file_error(path, None, "the folder holds no files", "check the path")
        files += found
    return list(dict.fromkeys(files))


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real in above:  # a link that leads back up
        return
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if not _LITTER.fullmatch(path.name):
            yield from _walk(path, above | {real}) if path.is_dir() else [path]


def stem(path: str | Path) -> str:
    """The file's name less its compression and format suffixes."""
    return "stdin" if Path(path) == STDIN else _SUFFIXES.sub("", Path(path).name)


def are_ids(texts: list[str]) -> bool:
    """Whether `check_id` would pass them all."""
    return all(map(str.strip, texts)) and not _ID_FAULT.search("".join(texts))


def check_id(text: str, kind: str, path: object, line: int | None) -> str:
    """`text`, if it can be an id. `kind` is "topic", "document" or the like."""
    if not text.strip():
        raise file_error(path, line, "the {kind} id is empty", "fill it in", kind=Message(kind))
    if not text.isprintable() and _ID_FAULT.search(text):  # the first test is the quicker
        what = "the {kind} id {id!r} holds a tab, line break, NUL or broken character"
        raise file_error(path, line, what, "remove it", kind=Message(kind), id=text[:80])
    return text


def read_bytes(path: str | Path, options: ReadOptions = DEFAULTS) -> bytes:
    """The whole file, decompressed, as valid UTF-8 with no byte-order mark."""
    return b"".join(block for _, block in read_blocks(Path(path), options))


class Text(AbstractContextManager["Text"]):
    """A file that is gone through once, so that it may be a pipe."""

    def __init__(
        self, path: str | Path, options: ReadOptions = DEFAULTS, progress: Progress | None = None
    ) -> None:
        """`progress` is told the share of the file's bytes that has been read."""
        self.path, self.options, self.report = path, options, Report(path)
        self._later = read_blocks(Path(path), options, progress)
        _, self.first_block = next(self._later, (1, b""))

    @cached_property
    def head(self) -> str:
        """The start, for telling the format."""
        return self.first_block.decode()

    def __exit__(self, *_: object) -> None:
        self._later.close()

    def blocks(self) -> Iterator[str]:
        """Cut anywhere between characters, as JSON and markup can be."""
        return chain([self.head], (block.decode() for _, block in self._later))

    def pieces(self, below: int = 0) -> Iterator[Lines]:
        """Whole lines, from the one after `below` on."""
        first = zip([below + 1], self.first_block.split(b"\n", below)[below:], strict=False)
        rest = b""
        for line, block in chain(first, self._later):
            end = block.rfind(b"\n") + 1
            if len(rest) + (block.find(b"\n") if end else len(block)) > MAX_LINE:
                raise too_long(self.path, line)
            if end:
                yield line, rest + memoryview(block)[:end]
            rest = block[end:] if end else rest + block
        if rest:
            yield line + occurrences("\n", block), rest


def text_lines(pieces: Iterable[Lines]) -> Iterator[str]:
    """They keep their endings."""
    return map(bytes.decode, chain.from_iterable(io.BytesIO(lines) for _, lines in pieces))


def occurrences(character: str, block: bytes) -> int:
    """This takes a tenth of the time that `bytes.count` does."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))


def empty_file(path: object, kind: str) -> InputError:
    what = Message("the file holds no {kind}", kind=Message(kind))
    return file_error(path, None, what, "check that it is the right one")


def too_long(path: object, line: int, what: str = _LINE) -> InputError:
    fault = Message("the {what} is longer than the limit of {mb} MB", what=what, mb=MAX_LINE // MB)
    return file_error(path, line, fault, "check that this is the right file, or split it")


def repetitive(path: object, line: int | None) -> InputError:
    return file_error(path, line, "the same few rows are repeated over and over", "list each once")


def check_repeats(path: object, line: int, rows: int, distinct: int) -> None:
    if rows > FREE_REPEATS and rows > MAX_REPEATS * distinct:
        raise repetitive(path, line)


def read_blocks(
    path: Path, options: ReadOptions, progress: Progress | None = None
) -> Generator[Lines, None, None]:
    """Valid UTF-8, cut between characters."""
    with _file_errors(path), ExitStack() as stack:
        file = _Counted(sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb")))
        file_size = path.stat().st_size if progress and path != STDIN else 0
        encoding = "utf-8" if file.start.startswith(_CONVERTED) else options.encoding
        for numbered in _as_utf8(_unpacked(file, path), path, encoding):
            if progress and file_size:
                progress(min(file.count / file_size, 1))
            yield numbered


class _Counted:
    """Counts the bytes read, and shows the first ones without seeking."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.start = file.read(16)
        self.count = 0

    def read(self, size: int) -> bytes:
        data = self.start[self.count : self.count + size]
        data += self._file.read(size - len(data))
        self.count += len(data)
        return data


def _unpacked(file: _Counted, path: Path) -> Iterator[bytes]:
    def check_size(size: int) -> None:
        if size > max(FREE_EXPANSION, MAX_EXPANSION * file.count):
            what = Message("it expands past the limit of {most} times its size", most=MAX_EXPANSION)
            raise file_error(path, None, what, "if that is right, give it as uncompressed text")

    blocks = plain = iter(partial(file.read, BLOCK), b"")
    for name, magic in _COMPRESSIONS.items():
        if re.match(magic, file.start):
            blocks = iter(partial(importlib.import_module(name).open(file).read, BLOCK), b"")
    if file.start.startswith(_CONVERTED):
        from workbench.formats.io.workbooks import as_tsv

        blocks = as_tsv(b"".join(plain), path, check_size, BLOCK)
    total = 0
    try:
        for block in blocks:
            for magic, kind in _NOT_TEXT.items() if not total else ():
                if re.match(magic, block):
                    remedy = "unpack it, or save it as CSV or plain text"
                    raise file_error(path, None, "this is {kind}", remedy, kind=kind)
            check_size(total := total + len(block))
            yield block
    except Exception as error:  # the libraries have no one type of error for a damaged file
        if blocks is plain or isinstance(error, InputError):
            raise
        what = "the file is cut short or damaged"
        raise file_error(path, None, what, "copy, download or export it again") from error


def _as_utf8(blocks: Iterable[bytes], path: Path, encoding: str) -> Iterator[Lines]:
    try:
        "a".encode(encoding)  # unlike a look-up, this refuses codecs that are not for text
    except (LookupError, ValueError):
        remedy = Remedy("choose an encoding such as utf-16, cp1252 or cp949")
        what = Message("there is no encoding {encoding!r}", encoding=encoding)
        raise file_error(path, None, what, remedy) from None
    decoder = codecs.getincrementaldecoder(encoding)()
    remedy = Remedy("save it as UTF-8, or choose its encoding")
    line, before, lines_end_in_cr = 1, b"\n", None
    for block in chain(blocks, [b""]):
        try:
            if encoding != "utf-8" or decoder.getstate()[0] or not block.isascii():
                block = before + decoder.decode(block, final=not block).encode()
                # Files that were joined have a mark at the start of each.
                block = block.replace(b"\n" + codecs.BOM_UTF8, b"\n")[1:]
            if line == 1 and b"\0" in block[:2]:  # UTF-16 with no mark is valid UTF-8
                raise UnicodeError
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object.count(b"\n", 0, error.start)
            what = Message("the text is not {encoding}", encoding=encoding)
            raise file_error(path, line, what, remedy) from None
        if lines_end_in_cr is None and (ending := _LINE_END.search(block)):
            lines_end_in_cr = not ending[0].endswith(b"\n")
        if block := block.replace(b"\r", b"\n") if lines_end_in_cr else block:
            yield line, block
            line, before = line + occurrences("\n", block), block[-1:]


@contextmanager
def _file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        what = "no such file or folder" if isinstance(error, FileNotFoundError) else error.strerror
        what = what or "it cannot be read"
        raise file_error(error.filename or path, None, what, "check the path") from None
