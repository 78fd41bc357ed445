"""A TREC-style pooling and judging workbench."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.agreement.qrels_choice import QrelsChoice
    from workbench.api.campaign import Campaign
    from workbench.api.fetching import fetch
    from workbench.api.forecasts import forecast
    from workbench.api.functions import (
        audit,
        check,
        compare,
        estimate,
        evaluate,
        plan,
        pool,
        read_qrels,
        read_run,
        replay,
    )
    from workbench.api.scores import Scores
    from workbench.errors import WorkbenchError
    from workbench.forecasting.forecast import Forecast
    from workbench.formats.io.options import ReadOptions
    from workbench.rankings import Qrels, Run

__all__ = [
    "Campaign",
    "Forecast",
    "Qrels",
    "QrelsChoice",
    "ReadOptions",
    "Run",
    "Scores",
    "WorkbenchError",
    "audit",
    "check",
    "compare",
    "estimate",
    "evaluate",
    "fetch",
    "forecast",
    "plan",
    "pool",
    "read_qrels",
    "read_run",
    "replay",
]
_MODULES = {
    "Campaign": "api.campaign",
    "Forecast": "forecasting.forecast",
    "Qrels": "rankings",
    "QrelsChoice": "agreement.qrels_choice",
    "ReadOptions": "formats.io.options",
    "Run": "rankings",
    "Scores": "api.scores",
    "WorkbenchError": "errors",
    "fetch": "api.fetching",
    "forecast": "api.forecasts",
}

if not TYPE_CHECKING:
    # Names load on first use, so that the command can start without numpy.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'workbench' has no attribute {name!r}")
        return getattr(import_module(f"workbench.{_MODULES.get(name, 'api.functions')}"), name)

    def __dir__():
        return __all__
