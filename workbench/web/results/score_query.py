"""What the address of a page of scores asks for. The names are those of `score`'s options."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from flask import request, url_for

from workbench.agreement.qrels_choice import OFFICIAL, QrelsChoice
from workbench.campaign.contents import topics
from workbench.campaign.export import exports
from workbench.campaign.ingest import user_histories
from workbench.campaign.results import scores
from workbench.errors import WorkbenchError
from workbench.formats.texts import query_logs
from workbench.messages import Message
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.measures import Divisor, Measure
from workbench.scoring.method import Method
from workbench.scoring.names import parse_measure, parse_measures
from workbench.usecases.requests import ScoreRequest
from workbench.web.support import forms
from workbench.web.support.connections import current_store

# Spaces and commas part the measures, except within brackets and in trec_eval's `P.5,10`.
_MEASURE = re.compile(r"(?:\([^()]*\)|,(?=[\d.-])|[^\s,])+")
_MOST_MEASURES = 120
_UNUSED_FIELDS = {
    "pool": ("reference", "consensus", "depth"),
    "reference": ("consensus",),
    "consensus": ("reference", "relevant_from"),
}
# These belong to one page. Links to other pages carry the rest along.
_NOT_CARRIED = {"run", "topic_id", "page", "order", "baseline", "test", "first", "second"}


@dataclass(frozen=True)
class ScoreQuery:
    choice: QrelsChoice
    method: Method
    evaluation: Evaluation  # of all the runs
    asked: ScoreRequest
    measures: list[Measure]
    focus: Measure  # the one that sorts the runs and is charted

    @classmethod
    def read(cls, *, to_compare: bool = False, measures_in: str = "measure") -> "ScoreQuery":
        texts = request.args.getlist(measures_in)
        typed = [name for text in texts for name in _MEASURE.findall(text)]
        asked = forms.read(ScoreRequest, request.args, measures=typed)
        if len(parse_measures(typed)) > _MOST_MEASURES:
            text = "that is too many measures; ask for {most} at most"
            raise WorkbenchError(text, most=_MOST_MEASURES)
        method = _method()
        choice = _choice(method)
        method = scores.completed(current_store(), method, choice)
        evaluation = scores.evaluation(current_store(), choice, method)
        if is_on("without_histories"):
            left_out = Message("The items in each user's history are left out.")
            evaluation = replace(evaluation, source=(*evaluation.source, left_out))
        if request.args.get("weights") and evaluation.topics:
            evaluation = evaluation.weighted(
                query_logs.weights_of(topics.with_text(current_store()))
            )
        measures = asked.to_compare() if to_compare else asked.to_score(evaluation)
        evaluation.prepare(measures, *map(Divisor, measures))
        sort = parse_measure(request.args["sort"]) if request.args.get("sort") else None
        focus = next((measure for measure in measures if measure == sort), measures[0])
        return cls(choice, method, evaluation, asked, measures, focus)

    @property
    def has_scores(self) -> bool:
        return bool(self.evaluation.runs and self.evaluation.topics)

    def file_name(self, stem: str, ending: str) -> str:
        """For a download. It says which qrels and threshold made the scores."""
        if self.method.consensus:
            return f"{stem}-unjudged-consensus{self.method.consensus}.{ending}"
        made_by = exports.name_part(current_store(), self.choice, self.method.relevant_from)
        if self.evaluation.weights is not None:
            stem = f"{stem}-weighted"
        return f"{stem}-{made_by}{'-relative-recall' if self.method.reference else ''}.{ending}"

    @property
    def has_counts(self) -> bool:
        return query_logs.has_count(topics.field_names(current_store()))

    @property
    def has_histories(self) -> bool:
        return user_histories.exist(current_store())

    @property
    def without_histories(self) -> bool:
        return is_on("without_histories")

    def chosen(self, by_default: int | None = None) -> Evaluation:
        """The runs named in the address, or else that many of the best, or else all."""
        found = scores.require_scores(self.evaluation)
        named = {found.index(run) for run in request.args.getlist("run")}
        if not named and by_default is None:
            return found
        ranked = found.best_first(self.focus)
        chosen = [run for run in ranked if run in named] or ranked[:by_default]
        return found.select(found.runs[run] for run in chosen)

    @property
    def carried(self) -> dict[str, list[str]]:
        given = request.args.lists()
        return {name: values for name, values in given if name not in _NOT_CARRIED and any(values)}

    def url(self, endpoint: str | None = None, **changes: Any) -> str:
        """Another page of scores made in the same way, or with no endpoint, this page again."""
        kept = self.carried if endpoint else request.args.to_dict(flat=False) | {"page": []}
        given = {name: value for name, value in (kept | changes).items() if value}
        path = url_for(endpoint or str(request.endpoint))
        return f"{path}?{urlencode(given, doseq=True)}" if given else path

    def rankings_of(self, first: str, second: str) -> Callable[[str], str]:
        """For a topic, the address of the two runs' rankings side by side."""
        return lambda id: self.url("changes.side_by_side", first=first, second=second, topic_id=id)


def is_on(name: str) -> bool:
    return request.args.get(name, "").lower() not in ("", "0", "false", "no")


def _choice(method: Method) -> QrelsChoice:
    if method.consensus:  # it takes the place of any qrels
        return QrelsChoice(residual=request.args.get("residual") or None)
    # A release keeps the rule that it was frozen with. The form hides the fields that do not apply.
    if request.args.get("release"):
        return forms.read(QrelsChoice, request.args, rule=OFFICIAL.rule, with_models=False)
    return forms.read(QrelsChoice, request.args, current_runs=False)


def _method() -> Method:
    # The form sends every field, and says in `recall` which of them count.
    given, recall = request.args.copy(), request.args.get("recall", "")
    for name in _UNUSED_FIELDS.get(recall, ()):
        given.poplist(name)
    reference = given.getlist("reference")
    if recall == "reference" and not reference:
        raise WorkbenchError("relative recall needs reference runs; go back and choose one or more")
    without = user_histories.as_pairs(current_store()) if is_on("without_histories") else None
    return forms.read(Method, given, reference=reference, without=without)
