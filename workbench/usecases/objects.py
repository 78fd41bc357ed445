"""Other libraries' objects as runs, qrels, topics, documents and measures.

None of those libraries is imported: an object is known by its shape. A DataFrame or an iterable of
records is a table, whose columns may have the same names as in a file.
"""

import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from workbench.errors import InputError, WorkbenchError
from workbench.formats.io.options import ReadOptions
from workbench.formats.io.problems import Report, file_error
from workbench.formats.io.table import HeaderFinder, Required
from workbench.formats.pairs.cells import pair_name
from workbench.formats.pairs.pair_rows import Numbers, PairRows, Stretches
from workbench.formats.runs.reader import check_one_run
from workbench.formats.runs.run_order import rank_rows
from workbench.ids import Ids
from workbench.messages import Message, first_few, quoted
from workbench.rankings import Qrels, Run
from workbench.records import Document, Judgment, Topic

if TYPE_CHECKING:
    from workbench.formats.texts.entries import Naming, Values

_RUN_COLUMNS: Required = ["topic", "document", ("score", "rank")]
_NOT_TEXT = Message(
    "ids are text, since a number has lost any leading zeros, so read them with dtype=str or "
    "convert them with astype(str)"
)


def is_frame(given: Any) -> bool:
    return hasattr(given, "columns")


def is_ranx(given: Any) -> bool:
    return hasattr(given, "to_typed_list")


def is_record(given: Any) -> bool:
    """A named tuple, or a dict that holds an id where a run's or qrels' would hold dicts."""
    is_flat = isinstance(given, Mapping) and any(isinstance(one, str) for one in given.values())
    return is_flat or hasattr(given, "_asdict")


def peek(given: Iterable[Any]) -> tuple[Any, Iterator[Any]]:
    """The first item or None, and all the items, since a generator can be read only once."""
    if not isinstance(given, Iterable):
        text = "this is a {type}; give a path, a DataFrame, records or a dict"
        raise WorkbenchError(text, type=type(given).__name__)
    items = iter(given)
    first = list(islice(items, 1))
    return next(iter(first), None), chain(first, items)


def measure_name(measure: Any) -> str:
    """ir_measures' own text leaves out rel=1, which need not be the default here."""
    if not hasattr(measure, "params"):
        return str(measure)
    parameters = {name: value for name, value in measure.params.items() if value is not None}
    at = parameters.pop(measure.AT_PARAM, None)
    inside = ",".join(f"{name}={value!r}" for name, value in parameters.items())
    return f"{measure.NAME}({inside})" if at is None else f"{measure.NAME}({inside})@{at}"


def runs_in(table: Any, name: str, options: ReadOptions) -> list[Run]:
    """One run called `name`, or where a column names the runs, each of those."""
    columns, ignored = _columns(table, name, _RUN_COLUMNS, ["run"], options)
    labels: dict[str, Stretches] = {
        role: Stretches.of(Ids.of(columns[role])) for role in ("topic", "run") if role in columns
    }
    numbers: Numbers = {
        role: _numbers(columns, role, name) for role in ("score", "rank") if role in columns
    }
    documents, report = Ids.of(columns["document"]), Report(name)
    rows = PairRows(labels, documents, numbers, np.zeros(len(documents), np.uint32))

    def hashes(column: str) -> NDArray[np.float64]:
        return np.array([hash(str(cell)) for cell in ignored[column]()], np.float64)

    check_one_run(rows, list(ignored), hashes, options, report)
    parts = list(rows.apart("run")) if "run" in labels else [(name, rows)]
    runs = [rank_rows(part, tag, options, report).run for tag, part in parts]
    report.raise_errors()
    return runs


def qrels_in(table: Any, options: ReadOptions) -> Qrels:
    grades: dict[str, dict[str, Any]] = {}
    for one in judgments_in(table, "", options):
        if grades.setdefault(one.topic_id, {}).setdefault(one.doc_id, one.grade) != one.grade:
            raise _two_grades(one)
    return Qrels.from_dict(grades)


def judgments_in(table: Any, assessor: str, options: ReadOptions) -> list[Judgment]:
    """They are `assessor`'s, or with none, those of the assessor column if there is one."""
    optional = [] if assessor else ["assessor"]
    columns, _ = _columns(table, "qrels", ["topic", "document", "grade"], optional, options)
    columns["grade"] = [options.grade_map.get(grade, grade) for grade in columns["grade"]]
    grades = _numbers(columns, "grade", "qrels")
    if len(fractions := np.flatnonzero(grades != np.rint(grades))):
        raise _bad_value(columns, "grade", fractions[0], "qrels", Message("give a whole number"))
    names = columns.get("assessor", [assessor] * len(grades))
    judgments: dict[tuple[str, str, str], Judgment] = {}
    for topic, document, grade, name in zip(
        columns["topic"], columns["document"], grades.tolist(), names, strict=True
    ):
        one = Judgment(topic, document, int(grade), name)
        if judgments.setdefault((topic, document, name), one) != one:
            raise _two_grades(one)
    return list(judgments.values())


def pairs_in(table: Any, options: ReadOptions) -> Qrels:
    """Pairs with grades that mean nothing. They may also be plain (topic, document) tuples."""
    first, table = (None, table) if is_frame(table) else peek(table)
    if is_frame(table) or is_record(first):
        columns, _ = _columns(table, "pairs", ["topic", "document"], [], options)
        table = zip(columns["topic"], columns["document"], strict=True)
    pairs: dict[str, dict[str, int]] = {}
    for topic, document in table:
        pairs.setdefault(topic, {})[document] = 0
    return Qrels.from_dict(pairs)


def topics_in(table: Any, options: ReadOptions) -> list[Topic]:
    from workbench.formats.texts import topics
    from workbench.formats.texts.entries import Naming

    naming = Naming(topics.ROLES, "topics", options)
    return topics.from_entries(_entries(table, naming), naming, "records")


def documents_in(
    table: Any, options: ReadOptions, keep: Container[str] | None
) -> Iterator[Document]:
    """Those whose id is in `keep`, or every one."""
    from workbench.formats.texts import documents
    from workbench.formats.texts.entries import Naming

    naming = Naming(documents.ROLES, "documents", options)
    return documents.from_entries(_entries(table, naming), naming, keep)


def _columns(
    table: Any, source: str, required: Required, optional: Sequence[str], options: ReadOptions
) -> tuple[dict[str, list[Any]], dict[str, Callable[[], list[Any]]]]:
    """The columns by role, in which every id is text, and by name a reader of each other one."""
    if is_frame(table):
        names, rows = list(table.columns), None
    else:
        rows = [_fields(record, source) for record in table]
        names = list(rows[0]) if rows else []
    if not len(table if rows is None else rows):
        if source in ("qrels", "pairs"):  # nothing is judged yet
            return {"topic": [], "document": [], "grade": []}, {}
        raise file_error(source, None, "there are no rows", "give some")
    texts = list(map(str, names))
    header = HeaderFinder(source, required, optional, options).match(texts)
    if header is None:
        roles = ", ".join(role if isinstance(role, str) else role[0] for role in required)
        what = Message(
            "the columns ({names}) do not name all of {roles}", names=first_few(texts), roles=roles
        )
        remedy = Message("use names such as qid, docno, score and label, and reset any index")
        raise file_error(source, None, what, remedy)

    def cells(at: int) -> list[Any]:
        return table[names[at]].to_list() if rows is None else [row.get(names[at]) for row in rows]

    columns = {role: cells(at) for role, at in header.columns.items()}
    for role in columns.keys() & {"topic", "document", "run", "assessor"}:
        ids = columns[role]
        if not (all(issubclass(kind, str) for kind in set(map(type, ids))) and all(ids)):
            raise _bad_id(next(id for id in ids if not (isinstance(id, str) and id)), role, source)
    return columns, {name: partial(cells, texts.index(name)) for name in header.ignored()}


def _numbers(columns: Mapping[str, list[Any]], role: str, source: str) -> NDArray[np.float64]:
    values = columns[role]
    if not all(issubclass(kind, Real) for kind in set(map(type, values))):
        values = [value if isinstance(value, Real) else math.nan for value in values]
    numbers = np.array(values, np.float64)
    if len(faulty := np.flatnonzero(~np.isfinite(numbers))):
        raise _bad_value(columns, role, faulty[0], source, Message("give a number"))
    return numbers


def _entries(table: Any, naming: "Naming") -> Iterator[tuple[int, "Values"]]:
    from workbench.formats.texts.entries import flatten

    source = str(naming.path)
    if is_frame(table):
        names = list(map(str, table.columns))
        rows = zip(*(table[name].to_list() for name in table.columns), strict=True)
        table = (dict(zip(names, row, strict=True)) for row in rows)
    elif isinstance(table, Mapping):
        table = (
            {"id": id, **(value if isinstance(value, Mapping) else {"text": value})}
            for id, value in table.items()
        )
    is_results = None
    for number, record in enumerate(table, 1):
        fields = _fields(record, source)
        claims = naming.claims(tuple(fields))
        for name in claims.get(naming.kind, [])[:1]:
            if not isinstance(fields[name], str):
                raise _bad_id(fields[name], naming.kind, source)
        if is_results is None:
            is_results = bool(HeaderFinder(source, _RUN_COLUMNS).match(list(fields)))
        if is_results:  # assessors must not see a run's ranks and scores
            fields = {names[0]: fields[names[0]] for names in claims.values()}
        if isinstance(fields.get("body"), bytes) and hasattr(record, "default_text"):
            fields["body"] = record.default_text()
        fields.pop("marked_up_doc", None)  # ir_datasets' second copy of the text
        yield number, flatten(_plain(fields))


def _fields(record: Any, source: str) -> dict[str, Any]:
    if isinstance(record, Mapping):
        return dict(record)
    if hasattr(record, "_asdict"):
        return dict(record._asdict())
    what = Message("{value} has no named fields", value=quoted(repr(record)))
    raise file_error(source, None, what, "give a DataFrame, named tuples or dicts")


def _plain(value: Any) -> Any:
    """As JSON would hold it. What pandas takes for a missing value becomes None."""
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping) or hasattr(value, "_asdict"):
        return {str(name): _plain(one) for name, one in _fields(value, "").items()}
    if isinstance(value, list | tuple | np.ndarray):
        return list(map(_plain, value))
    if value is None or isinstance(value, bytes) or str(value) in ("nan", "<NA>", "NaT"):
        return None
    return str(value)


def _bad_id(value: Any, role: str, source: str) -> InputError:
    if not _plain(value):
        what = Message("a row has no {role}", role=role)
        remedy = Message("fill it in, or if it is NA or null, read it with keep_default_na=False")
        return file_error(source, None, what, remedy)
    what = Message("the {role} {value!r} is not text", role=role, value=value)
    return file_error(source, None, what, _NOT_TEXT)


def _bad_value(
    columns: Mapping[str, list[Any]], role: str, row: Any, source: str, remedy: str
) -> InputError:
    pair, value = pair_name(columns["topic"][row], columns["document"][row]), columns[role][row]
    what = Message("the {role} of {pair} is {value!r}", role=role, pair=pair, value=value)
    return file_error(source, None, what, remedy)


def _two_grades(judgment: Judgment) -> InputError:
    what = Message("{pair} has two grades", pair=pair_name(judgment.topic_id, judgment.doc_id))
    return file_error("qrels", None, what, "keep one grade for each pair")
