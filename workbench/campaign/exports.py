"""Files for other tools."""

import shlex
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from workbench.campaign import qrels
from workbench.campaign.qrels import QrelsChoice
from workbench.campaign.reports import counted
from workbench.campaign.store import Store
from workbench.formats.qrels import format_qrels


class Exported(NamedTuple):
    text: str
    remarks: list[str]


def qrels_file(
    store: Store,
    choice: QrelsChoice,
    layout: Any = "trec",
    binary: bool = False,
    file_name: str | None = None,
) -> Exported:
    resolved, relevant_from = qrels.resolved(store, choice), store.settings.scale.relevant_from
    if binary:
        resolved = replace(resolved, grades=(resolved.grades >= relevant_from).astype(np.int64))
    remarks = [
        f"{counted(len(resolved), 'judged pair')} in {counted(len(resolved.topics), 'topic')}.",
        *qrels.remarks(store, choice),
    ]
    if layout == "trec":
        command = trec_eval_command(1 if binary else relevant_from, file_name or "QRELS")
        remarks.append(f"To reproduce the scores: {command}")
    return Exported(format_qrels(resolved, layout), remarks)


def trec_eval_command(relevant_from: int, qrels_name: str, run_name: str = "RUN") -> str:
    level = [f"-l{relevant_from}"] if relevant_from != 1 else []
    return shlex.join(["trec_eval", "-c", *level, "-m", "all_trec", qrels_name, run_name])
