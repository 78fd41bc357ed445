"""trec_eval's names for the measures, its groups of them, and its way of giving parameters."""

from collections.abc import Callable
from typing import Any, NamedTuple

from workbench.errors import WorkbenchError
from workbench.scoring.binary import RECALL_LEVELS
from workbench.scoring.measures import Measure
from workbench.scoring.registry import DEFINITIONS, At


class TrecMeasure(NamedTuple):
    name: str  # ours
    at: tuple[float, ...] = ()  # the cutoffs or levels that it has when given none
    read: Callable[[str], dict[str, Any]] | None = None  # any other text after the dot
    preset: tuple[tuple[str, Any], ...] = ()


def _numbers(text: str) -> tuple[float, ...]:
    return tuple(map(float, text.split(",")))


def _gains(text: str) -> dict[str, Any]:
    pairs = (pair.split("=") for pair in text.split(","))
    return {"gains": tuple(sorted((int(grade), float(gain)) for grade, gain in pairs))}


def _persistence(text: str) -> dict[str, Any]:
    return {"p": float(text.removeprefix("p="))}


_CUTOFFS = (5, 10, 15, 20, 30, 100, 200, 500, 1000)

# In the order that trec_eval prints them. None marks a row that is text, not a measure.
TREC_MEASURES: dict[str, TrecMeasure | None] = {
    "runid": None,
    "num_q": TrecMeasure("NumQ"),
    "num_ret": TrecMeasure("NumRet"),
    "num_rel": TrecMeasure("NumRel"),
    "num_rel_ret": TrecMeasure("NumRelRet"),
    "map": TrecMeasure("AP"),
    "gm_map": TrecMeasure("GMAP"),
    "Rprec": TrecMeasure("Rprec"),
    "bpref": TrecMeasure("Bpref"),
    "recip_rank": TrecMeasure("RR"),
    "iprec_at_recall": TrecMeasure("IPrec", RECALL_LEVELS),
    "P": TrecMeasure("P", _CUTOFFS),
    "relstring": None,
    "recall": TrecMeasure("R", _CUTOFFS),
    "infAP": TrecMeasure("infAP"),
    "gm_bpref": TrecMeasure("GMBpref"),
    "Rprec_mult": TrecMeasure("RprecMult", (0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6, 1.8, 2.0)),
    "utility": TrecMeasure("Utility", read=lambda text: {"weights": _numbers(text)}),
    "11pt_avg": TrecMeasure("IPrecAvg", read=lambda text: {"levels": _numbers(text)}),
    "binG": TrecMeasure("BinG"),
    "G": TrecMeasure("G", read=_gains),
    "ndcg": TrecMeasure("nDCG", read=_gains),
    "ndcg_rel": TrecMeasure("nDCGRel", read=_gains),
    "Rndcg": TrecMeasure("RnDCG", read=_gains),
    "ndcg_cut": TrecMeasure("nDCG", _CUTOFFS),
    "map_cut": TrecMeasure("AP", _CUTOFFS),
    "relative_P": TrecMeasure("RelativeP", _CUTOFFS),
    "success": TrecMeasure("Success", (1, 5, 10)),
    "set_P": TrecMeasure("SetP"),
    "set_relative_P": TrecMeasure("SetP", preset=(("relative", True),)),
    "set_recall": TrecMeasure("SetR"),
    "set_map": TrecMeasure("SetAP"),
    "set_F": TrecMeasure("SetF", read=lambda text: {"beta": float(text)}),
    "num_nonrel_judged_ret": TrecMeasure("NumNonRelRet"),
    "rbp": TrecMeasure("RBP", read=_persistence, preset=(("p", 0.9),)),
    "rbp_resid": TrecMeasure("RBPResidual", read=_persistence, preset=(("p", 0.9),)),
    "unj": TrecMeasure("Unjudged", (5, 10, 20)),
}
NEW_IN_10 = ("rbp", "rbp_resid", "unj")
_ALL = list(TREC_MEASURES)
GROUPS = {
    "official": _ALL[: _ALL.index("P") + 1],
    "set": [*_ALL[: _ALL.index("map")], "utility", *(n for n in _ALL if n.startswith("set_"))],
    "all_trec": _ALL,
}


def printed_measures(name: str, parameters: str = "") -> dict[str, Measure]:
    """What `-m name.parameters` asks of trec_eval, by the names that it prints."""
    trec = TREC_MEASURES[name]
    if trec is None:
        return {}
    try:
        if trec.at:
            return _at_each(name, trec, _numbers(parameters) if parameters else trec.at)
        if trec.read and parameters:
            given = tuple(trec.read(parameters).items())
            return {f"{name}_{parameters}": Measure(trec.name, None, given)}
    except (ValueError, OverflowError):
        raise WorkbenchError(
            "cannot read the parameters in {name}.{parameters}; write them like P.5,10 or "
            "ndcg.1=3,2=9, each value once",
            name=name,
            parameters=parameters,
        ) from None
    return {name: Measure(trec.name, None, trec.preset)}


def measures_named(text: str) -> list[Measure]:
    """The measures behind a name that trec_eval takes or prints; none for any other text."""
    if text in GROUPS:
        return [measure for name in GROUPS[text] for measure in printed_measures(name).values()]
    if text in TREC_MEASURES:
        return list(printed_measures(text).values())
    for name in sorted(TREC_MEASURES, key=len, reverse=True):
        trec = TREC_MEASURES[name]
        if trec and (trec.at or trec.read) and text.startswith((f"{name}.", f"{name}_")):
            return list(printed_measures(name, text[len(name) + 1 :]).values())
    return []


def _at_each(name: str, trec: TrecMeasure, places: tuple[float, ...]) -> dict[str, Measure]:
    if len(set(places)) < len(places):
        raise ValueError(places)
    if DEFINITIONS[trec.name].at is At.LEVEL:
        return {f"{name}_{level:.2f}": Measure(trec.name, level) for level in sorted(places)}
    return {f"{name}_{k}": Measure(trec.name, k) for k in sorted(map(int, places))}
