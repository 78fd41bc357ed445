"""Finding files and opening them as UTF-8. Each is opened once, so a pipe works like a file."""

import codecs
import importlib
import io
import os
import re
import stat
import sys
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from workbench.errors import InputError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import file_error
from workbench.messages import Message, Remedy

MB = 1 << 20
MAX_LINE = 16 * MB  # also of one record that spans lines
MAX_JSON_DEPTH = 100
MAX_EXPANSION = 100  # decompressed size over compressed size...
FREE_EXPANSION = 4 * MB  # ...once past this
MAX_REPEATS = 100  # rows for each distinct topic or pair...
FREE_REPEATS = 100_000  # ...once past this many rows
MAX_UPLOAD = 1024 * MB

STDIN = Path("-")
Progress = Callable[[float], None]

_LITTER = re.compile(r"\..*|~\$.*|.*~|thumbs\.db|desktop\.ini|__macosx|icon\r", re.I)
_SUFFIXES = re.compile(
    r"(?<=.)(\.(txt|tsv|csv|tab|jsonl?|ndjson|xml|sgml|html?|md|trec|run|res|qrels?|xlsx|parquet))*"
    r"(\.(gz|bz2|xz))?$",
    re.I,
)
_COMPRESSIONS = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh\d(1AY&SY|\x17rE8P)", "lzma": rb"\xfd7zXZ\0"}
_NOT_TEXT = {
    rb"\xd0\xcf\x11\xe0": (
        Message("an old Excel or Word file"),
        Message("save it as xlsx, CSV or plain text"),
    ),
    rb"%PDF-": (Message("a PDF"), Message("give its text as a plain file")),
    rb"SQLite format 3\0": (Message("a database"), Message("export its table as CSV")),
    rb"(?s).{257}ustar(\0|  \0)": (
        Message("a tar archive"),
        Message("unpack it and give the folder"),
    ),
    rb"\x28\xb5\x2f\xfd|\x1f\x9d|\x1f\x8b|7z\xbc\xaf|PK\x03\x04|PAR1\x15": (
        Message("compressed twice, or not with gzip, bzip2 or xz"),
        Message("decompress it first"),
    ),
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
    if not text or text.isspace():
        raise file_error(path, line, "the {kind} id is empty", "fill it in", kind=Message(kind))
    if _ID_FAULT.search(text):
        what = Message(
            "the {kind} id {text!r} holds a tab, line break, NUL or broken character",
            kind=Message(kind),
            text=text[:80],
        )
        raise file_error(path, line, what, "remove it")
    return text


def read_bytes(path: str | Path, options: ReadOptions = DEFAULTS) -> bytes:
    """The whole file, decompressed, as valid UTF-8 with no byte-order mark."""
    return b"".join(read_pieces(path, options))


def read_pieces(
    path: str | Path, options: ReadOptions = DEFAULTS, size: int = 8 * MB
) -> Iterator[bytes]:
    """What `read_bytes` gives, in pieces of about `size` bytes that end where a line ends.

    A file that starts as JSON does may be cut anywhere between characters.
    """
    blocks = _blocks(Path(path), options, size=size)
    if first := next(blocks, b""):
        rest = chain([first], blocks)
        is_json = re.match(rb"\s*[\[{]", first)  # which is often one long line
        yield from rest if is_json else _whole_lines(rest, path)


class Text:
    """A file that can be gone through once: by lines, which keep their endings, or by blocks.

    `head` is its start, for telling the format.
    """

    def __init__(self, path: Path, blocks: Iterator[bytes]) -> None:
        first = next(blocks, b"")
        self.path = path
        self.head = first.decode()
        self._blocks = chain([first], blocks)

    def __iter__(self) -> Iterator[str]:
        return text_lines(_whole_lines(self._blocks, self.path))

    def blocks(self) -> Iterator[str]:
        return map(bytes.decode, self._blocks)


@contextmanager
def open_text(
    path: str | Path, options: ReadOptions = DEFAULTS, progress: Progress | None = None
) -> Iterator[Text]:
    """`progress` is told the share of the file's bytes that has been read."""
    with closing(_blocks(Path(path), options, progress=progress)) as blocks:
        yield Text(Path(path), blocks)


def text_lines(pieces: Iterable[bytes]) -> Iterator[str]:
    return map(bytes.decode, chain.from_iterable(map(io.BytesIO, pieces)))


def count_lines(block: bytes) -> int:
    """The number of line ends. This takes a tenth of the time that `bytes.count` does."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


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


def _whole_lines(blocks: Iterable[bytes], path: object) -> Iterator[bytes]:
    line, rest = 1, b""
    for block in blocks:
        end = block.rfind(b"\n") + 1
        if len(rest) + (block.find(b"\n") if end else len(block)) > MAX_LINE:
            raise too_long(path, line)
        if end:
            yield rest + block[:end]
            line, rest = line + count_lines(block), b""
        rest += block[end:]
    if rest:
        yield rest


def _blocks(
    path: Path, options: ReadOptions, size: int = MB, progress: Progress | None = None
) -> Generator[bytes, None, None]:
    """Valid UTF-8, cut between characters."""
    with _file_errors(path), ExitStack() as stack:
        file = _Counted(sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb")))
        file_size = path.stat().st_size if progress and path != STDIN else 0
        if file.start.startswith((b"PK\x03\x04", b"PAR1\x15")):
            yield from _converted(file, path, size)
            return
        lines_end_in_cr = None
        for block in _as_utf8(_decompressed(file, path, size), path, options.encoding):
            if lines_end_in_cr is None and (ending := _LINE_END.search(block, 0, MB)):
                lines_end_in_cr = not ending[0].endswith(b"\n")
            if progress and file_size:
                progress(min(file.count / file_size, 1))
            yield block.replace(b"\r", b"\n") if lines_end_in_cr else block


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


def _converted(file: _Counted, path: Path, size: int) -> Iterator[bytes]:
    from workbench.formats.io.workbooks import parquet_lines, workbook_lines

    whole = io.BytesIO(b"".join(iter(partial(file.read, MB), b"")))
    check_size = partial(_check_expansion, path, file.count)
    convert = workbook_lines if file.start.startswith(b"PK") else parquet_lines
    block, total = bytearray(), 0
    try:
        for line in convert(whole, path, check_size):
            block += line.encode(errors="replace")
            if len(block) >= size:
                check_size(total := total + len(block))
                yield bytes(block)
                block.clear()
    except InputError:
        raise
    except Exception as error:  # the libraries have no one type of error for a damaged file
        raise file_error(path, None, "the file is damaged", "save or export it again") from error
    if block:
        yield bytes(block)


def _check_expansion(path: Path, compressed: int, expanded: int) -> None:
    if expanded > max(FREE_EXPANSION, MAX_EXPANSION * compressed):
        what = Message(
            "it expands past the limit of {most} times its compressed size", most=MAX_EXPANSION
        )
        raise file_error(path, None, what, "if that is right, give it as uncompressed text")


def _decompressed(file: _Counted, path: Path, size: int) -> Iterator[bytes]:
    stream: Any = file
    damage: tuple[type[Exception], ...] = ()
    for name, magic in _COMPRESSIONS.items():
        if re.match(magic, file.start):
            module = importlib.import_module(name)
            stream = module.open(file)
            damage = (EOFError, OSError, getattr(module, "LZMAError", zlib.error))
    total = 0
    try:
        while block := stream.read(min(size, MAX_LINE)):
            for magic, (kind, remedy) in _NOT_TEXT.items() if not total else ():
                if re.match(magic, block):
                    what = Message("this is {kind}", kind=kind)
                    raise file_error(path, None, what, remedy)
            _check_expansion(path, file.count, total := total + len(block))
            yield block
    except damage:
        what = Message("the compressed file is cut short or damaged")
        raise file_error(path, None, what, "copy or download it again") from None


def _as_utf8(blocks: Iterable[bytes], path: Path, encoding: str) -> Iterator[bytes]:
    try:
        "a".encode(encoding)  # unlike a look-up, this refuses codecs that are not for text
    except (LookupError, ValueError):
        remedy = Remedy("choose an encoding such as utf-16, cp1252 or cp949")
        what = Message("there is no encoding {encoding!r}", encoding=encoding)
        raise file_error(path, None, what, remedy) from None
    decoder = codecs.getincrementaldecoder(encoding)()
    remedy = Remedy("save it as UTF-8, or choose its encoding")
    line, before = 1, "\n"
    for block in chain(blocks, [b""]):
        try:
            text = decoder.decode(block, final=not block)
            if "\ufeff" in text:  # files that were joined have a mark at the start of each
                text = (before + text).replace("\n\ufeff", "\n")[1:]
            if line == 1 and "\0" in text[:2]:  # UTF-16 with no mark is valid UTF-8
                raise UnicodeError
            block = text.encode()
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object.count(b"\n", 0, error.start)
            what = Message("the text is not {encoding}", encoding=encoding)
            raise file_error(path, line, what, remedy) from None
        if block:
            line, before = line + count_lines(block), text[-1]
            yield block


@contextmanager
def _file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        what = "no such file or folder" if isinstance(error, FileNotFoundError) else error.strerror
        name = os.fspath(error.filename or path)
        raise file_error(name, None, what or "it cannot be read", "check the path") from None
