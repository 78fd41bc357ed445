"""What each team is sent once judging is over: its scores, everyone's range, and the qrels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from workbench.agreement.qrels_choice import QrelsChoice
from workbench.arrays import Values
from workbench.campaign.contents import runs
from workbench.campaign.contents.run_index import pieces_of
from workbench.campaign.db.import_report import OnProgress
from workbench.campaign.export import exports
from workbench.campaign.export.archives import File, safe_names
from workbench.campaign.export.exports import PackExport
from workbench.campaign.ingest import submissions
from workbench.campaign.qrels import releases, resolve
from workbench.campaign.results import scores
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError, WorkbenchError
from workbench.formats.qrels.qrels_text import format_qrels
from workbench.formats.runs.run_text import fits_trec, format_run
from workbench.messages import Message, counted
from workbench.rankings import Qrels, Run
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.graded import Graded
from workbench.scoring.join import Join
from workbench.scoring.measures import RESULTS, Measure
from workbench.scoring.method import Method
from workbench.scoring.names import parse_measures
from workbench.scoring.trec_report import RELSTRING_DEPTH, TrecFlags, report_lines, report_measures
from workbench.tables import Cell, Table

_SUMMARISED = ["AP", "nDCG", "nDCG@10", "P@10", "R@100", "Rprec", "RR", "Bpref"]
_VALUES_AT_ONCE = 20_000  # of each measure
_TOPICS_AT_ONCE = 1000
_RESULTS_HELD = 500_000  # a larger run is read twice, a piece at a time
_README = """\
{campaign}: results for {team}

{remarks}
A grade of {relevant_from} or more counts as relevant. A topic that a run omits counts as zero.

{qrels_name}
    The grades that the runs were scored by.
runs/
    Your runs, as they were scored.
scores/
    For each of your runs, what trec_eval {version} prints for each topic and overall.
best-median-worst.csv
    For each topic, the best, median and worst score among the campaign's {runs}.

To reproduce the scores, run this in this folder:

{commands}
"""


def by_team(store: Store, release: str | None) -> dict[str, list[runs.StoredRun]]:
    teams = defaultdict(list)
    for run in runs.listing(store, release=release):
        teams[run.team].append(run)
    return dict(sorted(teams.items()))


class Packs:
    """The packs for one choice of qrels, all from the campaign as it stood at one moment."""

    def __init__(self, store: Store, choice: QrelsChoice, request: PackExport) -> None:
        self._store, self._team = store, request.team
        with store.snapshot():
            self._method = scores.completed(store, Method(version=request.version), choice)
            found = scores.require_scores(scores.evaluation(store, choice, self._method))
            self._qrels = resolve.resolved(store, choice)
            self.remarks = resolve.remarks(store, choice)
            self.teams = by_team(store, choice.runs_of)
            self._held = runs.listing(store, with_withdrawn=True, release=choice.runs_of)
        if choice.release and not choice.residual:
            checksum = releases.named(store, choice.release).checksum
            self.remarks.append(
                Message("SHA-256 of the qrels in TREC's format: {sum}", sum=checksum)
            )
        self._flags = TrecFlags(
            measures=["all_trec"],
            per_topic=True,
            complete=True,
            relevant_from=found.relevant_from,
            version=request.version,
        )
        self._found, self._measures = found, report_measures(self._flags)
        self._qrels_name, self._qrels_text = _qrels_file(self._qrels)
        found.scored.prepare([*self._measures, *parse_measures(_SUMMARISED)])
        self._ranges = list(_ranges(found))
        self._values: dict[str, dict[Measure, Values]] = {}  # for the runs that come next

    def files(self, on_progress: OnProgress = lambda _: None) -> Iterator[File]:
        """A folder for the team that was asked for, or for each."""
        team = self._team
        if team is not None and team not in self.teams:
            raise NotFoundError(
                "team {team!r} has no run among those scored, so it has no pack", team=team
            )
        folders = safe_names(self.teams if team is None else [team])
        for done, (name, folder) in enumerate(folders.items(), 1):
            yield from ((f"{folder}/{path}", text) for path, text in self._pack(name))
            on_progress(done / len(folders))

    def _pack(self, team: str) -> Iterator[File]:
        relevant_from, version = self._method.relevant_from or 1, self._method.version
        # A stored name can show that another team used the same tag.
        own = {run.name: name for name, run in submissions.by_own_names(self._held, team).items()}
        names, commands = safe_names(own.values()), []
        for stored in self.teams[team]:
            run = stored._replace(name=own[stored.name])
            held = list(self._pieces(run)) if run.results <= _RESULTS_HELD else None
            as_trec, top = self._survey(held or self._pieces(run))
            run_path = f"runs/{names[run.name]}.{'txt' if as_trec else 'tsv'}"
            yield run_path, _run_text(held or self._pieces(run), as_trec)
            yield f"scores/{names[run.name]}.txt", self._report(top, self._values_of(stored.name))
            del top  # or it would be held while the next is read
            command = exports.trec_eval_command(relevant_from, self._qrels_name, run_path, True)
            if not (as_trec and self._qrels_name.endswith(".txt")):
                # trec_eval itself cannot read such ids.
                command = command.replace(
                    "trec_eval", f"workbench trec-eval --trec-eval {version}", 1
                )
            commands.append(command)
        yield self._qrels_name, [self._qrels_text]
        yield "best-median-worst.csv", self._ranges
        readme = _README.format(
            campaign=self._store.settings.name,
            team=team,
            remarks="\n".join(self.remarks),
            relevant_from=relevant_from,
            qrels_name=self._qrels_name,
            version=version,
            runs=counted(len(self._found.runs), "run"),
            commands="\n".join(commands),
        )
        yield "README.txt", [readme]

    def _pieces(self, run: runs.StoredRun) -> Iterator[Run]:
        return map(self._method.remaining, pieces_of(self._store, run))

    def _survey(self, pieces: Iterable[Run]) -> tuple[bool, Run]:
        """Whether TREC's format can carry the run, and as much of it as its report needs."""
        as_trec, tops = True, []
        for piece in pieces:
            as_trec &= fits_trec(piece)
            tops.append(self._method.prepare(piece).top(RELSTRING_DEPTH))
        return as_trec, Run.joined(tops)

    def _values_of(self, name: str) -> dict[Measure, Values]:
        """By measure and topic. Several runs' are fetched together, as far as memory allows."""
        if name not in self._values:
            order = [run.name for own in self.teams.values() for run in own]
            some = order[order.index(name) :][: 1 + _VALUES_AT_ONCE // len(self._found.topics)]
            chosen = self._found.select(some)
            values = {measure: chosen.values(measure) for measure in self._measures}
            self._values = {
                one: {measure: by_run[row] for measure, by_run in values.items()}
                for row, one in enumerate(some)
            }
        return self._values.pop(name)

    def _report(self, top: Run, values: dict[Measure, Values]) -> Iterable[str]:
        answered = values[RESULTS] > 0
        if not answered.any():
            return ["This run has no results for any topic of the qrels.\n"]
        graded = Graded(Join.of_run(top, self._qrels), self._qrels.grades)
        return report_lines(top.tag or top.name, graded, answered, values.__getitem__, self._flags)


def _run_text(pieces: Iterable[Run], as_trec: bool) -> Iterator[str]:
    for number, piece in enumerate(pieces):
        text = format_run(piece, as_trec)
        yield text if as_trec or not number else text.partition("\n")[2]


def _qrels_file(grades: Qrels) -> tuple[str, str]:
    try:
        return "qrels.txt", format_qrels(grades, "trec")
    except WorkbenchError:  # an id that TREC's format cannot carry
        return "qrels.tsv", format_qrels(grades, "tsv")


def _ranges(found: Evaluation) -> Iterator[str]:
    """A table of each topic's best, median and worst score. It names no run and no team."""
    figures = {
        str(measure): np.quantile(found.values(measure), [1, 0.5, 0], axis=0).T
        for measure in parse_measures(_SUMMARISED)
    }
    for start in range(0, len(found.topics), _TOPICS_AT_ONCE):
        rows: list[list[Cell]] = [
            [topic, measure, *by_topic[index].tolist()]
            for index, topic in enumerate(found.topics[start : start + _TOPICS_AT_ONCE], start)
            for measure, by_topic in figures.items()
        ]
        text = exports.table_file(
            Table(["topic", "measure", "best", "median", "worst"], rows), "csv"
        )
        yield text.partition("\n")[2] if start else text
