"""What files of runs and files of grades share: telling the format, and JSON and table cells."""

import io
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path

from workbench.errors import InputError, Problem, quoted
from workbench.formats.decimals import parse_decimal
from workbench.formats.fields import Shape, data_lines, split_line
from workbench.formats.options import ReadOptions
from workbench.formats.pair_rows import Layout, PairRows, read_lines
from workbench.formats.report import Report
from workbench.formats.source import MAX_WHOLE_FILE, MB, check_id, read_pieces
from workbench.formats.table import Header, read_rows

PIECE = 2 * MB
ITERATIONS = ("0", "Q0")  # what the second field of TREC's formats usually holds
_HEAD = 1 << 16
_SAMPLE_LINES = 30

# Says whether a line's fields are those of a format with no header.
Fits = Callable[[list[str]], bool]


class PairFile:
    """A file opened once, so that it may be a pipe. `head` is its start."""

    def __init__(self, path: str | Path, options: ReadOptions) -> None:
        self.path = path
        self.report = Report(path)
        pieces = read_pieces(path, options, PIECE)
        first = next(pieces, b"")
        self.head = first[:_HEAD].decode(errors="ignore")  # the cut may halve a character
        self.pieces: Iterator[bytes] = chain([first], pieces)
        self._sample = list(islice(data_lines(first), _SAMPLE_LINES))

    def is_json(self) -> bool:
        return re.match(r"\s*[\[{]", self.head, re.ASCII) is not None

    def is_empty(self) -> bool:
        return not self._sample

    def first_line(self) -> tuple[int, str]:
        """The first line that is neither blank nor a comment, with its number."""
        return self._sample[0] if self._sample else (1, "")

    def plain_shape(self, fits: Fits, tabs: bool = True) -> Shape | None:
        """The shape of a file that plainly starts with data. One line alone could be a title."""
        shapes = {_shape(line, fits, tabs) for _, line in self._sample[:2]}
        return shapes.pop() if len(shapes) == 1 else None

    def likely_shape(self, fits: Fits, tabs: bool = True) -> Shape | None:
        """The shape that most early lines have, against which the others are reported."""
        shapes = Counter(filter(None, (_shape(line, fits, tabs) for _, line in self._sample)))
        return shapes.most_common(1)[0][0] if shapes else None

    def starts_with_names(self) -> bool:
        """Whether the first line is more like a header than like data."""
        text = self.first_line()[1]
        fields = split_line(text, by_tabs=False)
        has_number = any(re.fullmatch(r"[-+L]?[\d.,]+|Q0", field) for field in fields)
        return not has_number or (len(fields) < 3 and re.search("[,;|]", text) is not None)

    def field_rows(self, layout: Layout) -> PairRows:
        rows = read_lines(self.pieces, layout, self.report)
        if len(rows) and is_in_quotes(first := rows.documents.at(0)):
            what = f"the id {quoted(first)} is in quotes, which this format takes as part of it"
            self.report.error(rows.lines[0], what, "write the file with no quotes, or add a header")
        return rows

    def table_rows(self, header: Header) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line and its cells by role, less the rows whose ids are faulty."""
        problems: list[Problem] = []
        lines = map(bytes.decode, chain.from_iterable(map(io.BytesIO, self.pieces)))
        columns = header.columns.items()
        for line, cells in read_rows(lines, self.path, header, problems):
            row = {role: cells[at] for role, at in columns}
            if self._are_ids(row["topic"], row["document"], line):
                yield line, row
        self.report.add_all(problems)

    def json_rows(self, role: str) -> Iterator[tuple[str, str, str]]:
        """Each topic, document and number as written, from {topic: {document: number}}."""
        from workbench.formats.json_text import parse_json

        # Keys are kept as pairs, so that a repeated one is seen.
        nested = parse_json(self.whole_text(), self.path, tuple)
        remedy = f'write it as {{"topic": {{"document": {role}}}}}'
        if not isinstance(nested, tuple):
            raise InputError.at(self.path, None, "the JSON is not an object of topics", remedy)
        for topic, documents in nested:
            if not isinstance(documents, tuple):
                self.report.error(0, f"topic {quoted(topic)} holds no object of documents", remedy)
                continue
            for document, number in documents:
                if not isinstance(number, str):
                    self.report.error(0, f"{pair_name(topic, document)} has no number", remedy)
                elif self._are_ids(topic, document, 0):
                    yield topic, document, number

    def whole_text(self) -> str:
        whole = bytearray()
        for piece in self.pieces:
            whole += piece
            if len(whole) > MAX_WHOLE_FILE:
                what = f"the JSON is longer than the limit of {MAX_WHOLE_FILE // MB} MB"
                raise InputError.at(self.path, None, what, "give it as lines of fields")
        return whole.decode()

    def _are_ids(self, topic: str, document: str, line: int) -> bool:
        try:
            check_id(topic, "topic", self.path, line)
            check_id(document, "document", self.path, line)
        except InputError as error:
            self.report.add_all(error.problems)
            return False
        if topic != topic.strip() or document != document.strip():
            what = f"{pair_name(topic, document)} has white space at the edge of an id"
            self.report.warning(line, what, "remove it unless it is part of the id")
        return True


def is_in_quotes(text: str) -> bool:
    return len(text) > 2 and text[0] == text[-1] == '"'


def pair_name(topic: str, document: str) -> str:
    return f"document {quoted(document)} of topic {quoted(topic)}"


def cell_number(header: Header, cell: str) -> float:
    """NaN stands for what is no number."""
    try:
        return header.number(cell)
    except ValueError:
        return math.nan


def has_number_at(places: Mapping[int, int]) -> Fits:
    """`places` goes from each allowed number of fields to the field that must be a number."""
    return lambda fields: (
        len(fields) in places and not math.isnan(parse_decimal(fields[places[len(fields)]]))
    )


def _shape(line: str, fits: Fits, tabs: bool) -> Shape | None:
    words, cells = split_line(line, by_tabs=False), split_line(line, by_tabs=True)
    # TREC's fields with a mix of tabs and spaces are not three fields whose ids hold spaces.
    is_mixed = len(cells) == 3 < len(words) and words[1] in ITERATIONS and fits(words)
    if tabs and fits(cells) and not is_mixed:
        return Shape(len(cells), by_tabs=True)
    return Shape(len(words)) if fits(words) else None
