"""What an import is asked to do, by a command, the upload form or Python."""

from dataclasses import dataclass
from typing import Literal

from workbench.requests import Count, Request, option

Only = Literal["pooled", "retrieved"]


@dataclass(frozen=True)
class ImportRequest(Request):
    """Each kind of import uses the fields that apply to it."""

    only: Only | None = option(
        None,
        "Keep just the documents in the pool or that an adaptive step may choose; "
        "or those in any run.",
    )
    replace: bool = option(False, "Take the new text where an id already has another.")
    sample: Count | None = option(
        None, "Draw N topics from a query log, the frequent queries more surely.", "N"
    )
    assessor: str | None = option(None, "Else the assessor column, else the file's name.", "NAME")
    is_model: bool = option(
        False, "These are a model's labels, kept out of the qrels.", name="model"
    )


USUAL = ImportRequest()
