"""What the address of a page of scores asks for. The names are those of `score`'s options."""

import re
from dataclasses import dataclass, replace

from flask import request

from workbench.agreement.qrels_choice import OFFICIAL, QrelsChoice
from workbench.agreement.rules import RULES
from workbench.answers.brief import idle_columns
from workbench.campaign.contents import people, topics
from workbench.campaign.contents.people import Role
from workbench.campaign.export import exports
from workbench.campaign.ingest import user_histories
from workbench.campaign.qrels import releases, resolve
from workbench.campaign.results import scores
from workbench.campaign.status.features import Feature
from workbench.errors import NotFoundError, WorkbenchError
from workbench.formats.texts import query_logs
from workbench.messages import Message, quoted
from workbench.records import Scale
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.holes import on_quality
from workbench.scoring.measures import RESULTS, Divisor, Measure
from workbench.scoring.method import Method
from workbench.scoring.names import parse_measure
from workbench.usecases.requests import ScoreRequest
from workbench.usecases.verdicts import measure_for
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


@dataclass(frozen=True)
class ScoreQuery:
    choice: QrelsChoice
    method: Method
    evaluation: Evaluation  # of all the runs
    asked: ScoreRequest
    measures: list[Measure]
    focus: Measure  # the one that sorts the runs and is charted

    @classmethod
    def read(
        cls, *, to_compare: bool = False, measures_in: str = "measure", for_page: bool = True
    ) -> "ScoreQuery":
        """A recommender's pages cut off where its lists end. Programs get the usual cutoff."""
        asked = _asked(measures_in)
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
        if for_page and not request.args.get("cutoff") and user_histories.exist(current_store()):
            asked = replace(asked, cutoff=min(asked.cutoff, _longest(evaluation) or asked.cutoff))
        measures = asked.to_compare() if to_compare else asked.to_score(evaluation)
        usual = measure_for(asked) if to_compare else measures[0]
        return cls(choice, method, evaluation, asked, measures, usual).by(_sort() or usual)

    def by(self, focus: Measure) -> "ScoreQuery":
        """With this measure as the focus, and among the measures."""
        measures = list(dict.fromkeys([*self.measures, focus]))
        self.evaluation.prepare(measures, *map(Divisor, measures))
        return replace(self, measures=measures, focus=focus)

    def in_brief(self) -> "ScoreQuery":
        """Without the usual measures whose columns would say nothing."""
        if not self.has_scores:
            return self
        idle = idle_columns(
            {str(one): self.evaluation.means(one).tolist() for one in self.measures}
        )
        wanted = {self.focus, *self.asked.named()}
        kept = [one for one in self.measures if one in wanted or str(one) not in idle]
        return replace(self, measures=kept)

    @property
    def has_scores(self) -> bool:
        return bool(self.evaluation.runs and self.evaluation.topics)

    @property
    def longest(self) -> int:
        return _longest(self.evaluation)

    @property
    def own_cutoff(self) -> int | None:
        """For links to what does not fit its cutoff to the lists."""
        return None if self.asked.cutoff == ScoreRequest.cutoff else self.asked.cutoff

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

    def in_topic(self, topic_id: str) -> tuple[int, Scale]:
        """The topic's place among those scored, and the scale with the threshold in use."""
        found, scale = self.evaluation, resolve.scale_of(current_store(), self.choice)
        if topic_id not in found.topics:
            raise NotFoundError("the topic {id} is not scored; choose another", id=quoted(topic_id))
        relevant_from = min(found.relevant_from, max(scale.values))
        return found.topics.index(topic_id), replace(scale, relevant_from=relevant_from)

    def chosen(self, by_default: int | None = None) -> Evaluation:
        """For a download: the runs named in the address, or else that many of the best, or all."""
        found, named = scores.require_scores(self.evaluation), request.args.getlist("run")
        if named:
            found = found.select(dict.fromkeys(named))  # which refuses an unknown name
        return found.select(self.ticked(by_default)) if named or by_default else found

    def ticked(self, by_default: int | None = 0) -> list[str]:
        """Best first. A run that was ticked under other qrels may be missing from these."""
        found, named = self.evaluation, set(request.args.getlist("run"))
        ranked = [found.runs[run] for run in found.best_first(self.focus)]
        return [run for run in ranked if run in named] or ranked[:by_default]


def ranking_measure(usual: str) -> str:
    """For a page that ranks the runs by one measure: the chosen one, if that is fit for it."""
    asked = _asked()
    chosen = filter(None, [_sort(), *asked.named()])
    at_cutoff = usual.replace(f"@{ScoreRequest.cutoff}", f"@{asked.cutoff}")
    return str(next(iter(on_quality(list(chosen))), at_cutoff))


def qrels_choice() -> QrelsChoice:
    # A release keeps the rule that it was frozen with. The form hides the fields that do not apply.
    if request.args.get("release"):
        return forms.read(QrelsChoice, request.args, rule=OFFICIAL.rule, with_models=False)
    return forms.read(QrelsChoice, request.args, current_runs=False)


def qrels_on_offer() -> dict[str, object]:
    """For the fields that choose the qrels. Those that would change nothing are hidden."""
    store = current_store()
    names = [
        one.name for one in people.everyone(store) if one.role != Role.TEAM and not one.excluded
    ]
    return {
        "releases": releases.names(store),
        "rules": RULES if Feature.AGREEMENT.is_used(store) else {},
        "assessors": {resolve.ASSESSOR_RULE + name: name for name in names},
        "labels": Feature.MODELS.is_used(store),
    }


def is_on(name: str) -> bool:
    return request.args.get(name, "").lower() not in ("", "0", "false", "no")


def _longest(evaluation: Evaluation) -> int:
    """The most results that a run has for a topic."""
    return int(evaluation.values(RESULTS).max()) if evaluation.runs and evaluation.topics else 0


def _asked(measures_in: str = "measure") -> ScoreRequest:
    typed = [name for text in request.args.getlist(measures_in) for name in _MEASURE.findall(text)]
    asked = forms.read(ScoreRequest, request.args, measures=typed)
    if len(asked.named()) > _MOST_MEASURES:
        text = "that is too many measures; ask for {most} at most"
        raise WorkbenchError(text, most=_MOST_MEASURES)
    return asked


def _sort() -> Measure | None:
    return parse_measure(request.args["sort"]) if request.args.get("sort") else None


def _choice(method: Method) -> QrelsChoice:
    if method.consensus:  # it takes the place of any qrels
        return QrelsChoice(residual=request.args.get("residual") or None)
    return qrels_choice()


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
