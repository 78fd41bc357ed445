"""Forecasting from runs and qrels in any form that a caller may hold them."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from workbench.api.functions import Scoring, as_method
from workbench.api.scores import MeasureLike
from workbench.errors import WorkbenchError
from workbench.forecasting.forecast import CANDIDATES, Forecast
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.scoring.names import parse_measure
from workbench.usecases import inputs, verdicts
from workbench.usecases.inputs import QrelsLike, Rows, Runs
from workbench.usecases.objects import measure_name


def forecast(
    qrels: QrelsLike,
    runs: Runs,
    measure: MeasureLike = "nDCG@10",
    labels: QrelsLike | None = None,
    topics: Iterable[str] | Rows | None = None,
    grades: Iterable[int] | None = None,
    *,
    candidates: int = CANDIDATES,
    options: ReadOptions = DEFAULTS,
    **scoring: Unpack[Scoring],
) -> Forecast:
    """What the scores and significance tests would be if people judged the rest.

    `qrels` may be empty, and `labels` are a model's. `topics` and `grades`, the scale's values,
    default to those in the qrels. A measure with no cutoff reads each run's top `candidates`.
    """
    if isinstance(measure, list | tuple | set):
        raise WorkbenchError("a forecast is for one measure; give its name, such as 'nDCG@10'")
    chosen, method = parse_measure(measure_name(measure)), as_method(scoring, options)
    loaded = verdicts.set_aside(runs, chosen, method, options)
    names = {run.name for run in loaded}
    files = [name for name in method.reference if name not in names and Path(name).exists()]
    reference = inputs.as_runs(files, options) if files else []
    named = [name for name in method.reference if name not in files]
    return Forecast(
        inputs.as_qrels(qrels, options),
        loaded,
        chosen,
        labels=None if labels is None else inputs.as_qrels(labels, options),
        topics=None if topics is None else inputs.as_topic_ids(topics, options),
        grades=grades,
        method=replace(method, reference=(*named, *(run.name for run in reference))),
        reference=reference,
        candidates=candidates,
    )
