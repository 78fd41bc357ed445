"""Files for other tools."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from workbench.agreement.qrels_choice import QrelsChoice
from workbench.campaign.contents.blocks import Block, Blocks, by_block
from workbench.campaign.export.archives import safe_name
from workbench.campaign.qrels import releases, resolve
from workbench.campaign.results import estimates
from workbench.campaign.state.store import Store
from workbench.formats.qrels.qrels_text import as_one_file, format_qrels
from workbench.messages import Message, counted
from workbench.requests import Request, option
from workbench.scoring.evaluation import threshold_sentence
from workbench.scoring.method import TREC_EVAL_VERSION
from workbench.tables import Table

QRELS_LAYOUTS = {
    "trec": Message("TREC's four columns"),
    "tsv": Message("BEIR's TSV"),
    "json": Message("ranx's JSON"),
    "sampled": Message("NIST's five columns for a sample"),
}
TABLE_FORMATS: dict[str, Callable[[Table], str]] = {
    "tsv": Table.to_tsv,
    # Without a byte-order mark, Excel reads a CSV in the locale's encoding and garbles Hangul.
    "csv": lambda table: "\ufeff" + table.to_csv(),
    "json": Table.to_json,
}


@dataclass(frozen=True)
class QrelsExport(Request):
    binary: bool = option(False, "Write 1 for relevant and 0 for not.")
    layout: Literal["trec", "tsv", "json", "sampled"] = option(
        "trec", ", ".join(QRELS_LAYOUTS.values()) + ".", name="format"
    )


@dataclass(frozen=True)
class TableExport(Request):
    anonymous: bool = option(False, "Write numbers in place of the assessors' names.")
    format: Literal["tsv", "csv", "json"] = option("tsv", "CSV is for spreadsheets.")


@dataclass(frozen=True)
class PackExport(Request):
    team: str | None = option(None, "Only this team's pack.", "NAME")
    version: Literal[9, 10] = option(10, **TREC_EVAL_VERSION)


class Exported(NamedTuple):
    text: str
    remarks: list[str]


def table_file(table: Table, file_format: str) -> str:
    """The text of a file in one of `TABLE_FORMATS`."""
    return TABLE_FORMATS[file_format](table)


def name_part(store: Store, choice: QrelsChoice, relevant_from: int | None = None) -> str:
    """What a file's name says of the qrels that made it, as in `round-1-rel2`."""
    if choice.release:
        parts, with_models = [choice.release], releases.named(store, choice.release).with_models
    else:
        parts, with_models = ["current", choice.rule.replace(":", "-", 1)], choice.with_models
    if with_models:
        parts.append("with-models")
    if choice.residual:
        parts += ["without", choice.residual]
    if choice.current_runs:
        parts.append("current-runs")
    parts.append(f"rel{relevant_from or resolve.scale_of(store, choice).relevant_from}")
    return "-".join(map(safe_name, parts))


def qrels_file(
    store: Store, choice: QrelsChoice, request: QrelsExport, file_name: str | None = None
) -> Exported:
    layout, binary = request.layout, request.binary
    relevant_from = resolve.scale_of(store, choice).relevant_from
    threshold = threshold_sentence(relevant_from)
    if binary:
        threshold = Message("A grade of {grade} or more is written as 1.", grade=relevant_from)
    on_qrels = [*resolve.remarks(store, choice), threshold]
    if layout == "sampled":
        text, on_sample = estimates.sampled_qrels(store, choice, binary)
        return Exported(text, [*on_sample, *on_qrels])

    def write(block: Block) -> tuple[str, int, int]:
        qrels = resolver.qrels(block)
        if binary:
            qrels = replace(qrels, grades=(qrels.grades >= relevant_from).astype(np.int64))
        return format_qrels(qrels, layout) if qrels else "", len(qrels), len(qrels.topics)

    with store.snapshot():
        resolver, key = resolve.Resolver(store, choice), ("qrels file", choice, request)
        version, kind = (resolver.version, relevant_from), tuple[str, int, int]
        texts, *counts = zip(*by_block(Blocks(store), key, version, kind, write), strict=True)
    pairs, topics = counted(sum(counts[0]), "judged pair"), counted(sum(counts[1]), "topic")
    remarks = [Message("{pairs} in {topics}.", pairs=pairs, topics=topics), *on_qrels]
    if layout == "trec":
        run_name = "RESIDUAL-RUN" if choice.residual else "RUN"
        command = trec_eval_command(1 if binary else relevant_from, file_name or "QRELS", run_name)
        remarks.append(Message("To reproduce the scores: {command}", command=command))
    return Exported("".join(as_one_file(filter(None, texts), layout)), remarks)


def trec_eval_command(
    relevant_from: int, qrels_name: str, run_name: str = "RUN", per_topic: bool = False
) -> str:
    flags = ["-q", "-c"] if per_topic else ["-c"]
    if relevant_from != 1:
        flags.append(f"-l{relevant_from}")
    return shlex.join(["trec_eval", *flags, "-m", "all_trec", qrels_name, run_name])
