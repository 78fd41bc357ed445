"""`workbench trec-eval`"""

from typing import Any

import click

from workbench.cli.options import between, version_option
from workbench.cli.output import write_output
from workbench.errors import WorkbenchError
from workbench.formats.io.options import ReadOptions
from workbench.formats.qrels.reader import read_qrels
from workbench.formats.runs.reader import read_runs
from workbench.scoring.trec_report import TrecFlags, trec_report

_COUNT = between(0, 2**62)


@click.command("trec-eval")
@click.argument("qrels_file", metavar="QRELS")
@click.argument("run_file", metavar="RUN")
@click.option("-q", "--query_eval_wanted", "per_topic", is_flag=True, help="Print each topic too.")
@click.option(
    "-m",
    "--measure",
    "measures",
    multiple=True,
    metavar="NAME[.PARAMETERS]",
    help="A measure, such as map or P.5,10, or a group: official (the default), set, all_trec.",
)
@click.option(
    "-c",
    "--complete_rel_info_wanted",
    "complete",
    is_flag=True,
    help="Count a topic that the run omits as zero.",
)
@click.option(
    "-l",
    "--level_for_rel",
    "relevant_from",
    type=_COUNT,
    default=1,
    metavar="G",
    help="The lowest grade that counts as relevant.",
)
@click.option("-n", "--nosummary", "no_summary", is_flag=True, help="Print no summary.")
@click.option(
    "-J", "--Judged_docs_only", "judged_only", is_flag=True, help="Take unjudged results out."
)
@click.option(
    "-M",
    "--Max_retrieved_per_topic",
    "depth",
    type=between(1, 2**62),
    metavar="K",
    help="Keep each topic's first K results.",
)
@click.option(
    "-N",
    "--Number_docs_in_coll",
    "collection",
    type=_COUNT,
    default=0,
    metavar="N",
    help="The size of the collection, for utility.",
)
@click.option("-R", "--Rel_info_format", "qrels_format", default="qrels", hidden=True)
@click.option("-T", "--Results_format", "run_format", default="trec_results", hidden=True)
@click.option("-Z", "--Zscore", "z_scores", hidden=True)
@version_option
def trec_eval(
    qrels_file: str,
    run_file: str,
    qrels_format: str,
    run_format: str,
    z_scores: str | None,
    **flags: Any,
) -> None:
    """Score one run with trec_eval's flags and output. RUN may be - for standard input."""
    if z_scores:
        raise WorkbenchError("-Z is not supported; use trec_eval itself for z-scores")
    if (qrels_format, run_format) != ("qrels", "trec_results"):
        raise WorkbenchError(
            "only -R qrels and -T trec_results are supported; "
            "use trec_eval itself for preference or group judgments"
        )
    options = ReadOptions(order="score", lenient=True)
    qrels = read_qrels(qrels_file, options)
    run, *others = read_runs(run_file, options)
    if others:
        raise WorkbenchError(
            "{run_file}: holds several runs; score it with `workbench score`", run_file=run_file
        )
    write_output(trec_report(run, qrels, TrecFlags(**flags)), None)
