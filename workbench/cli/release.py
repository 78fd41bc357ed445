import sys
from dataclasses import replace
from typing import Any

import click

from workbench.agreement.qrels_choice import QrelsChoice
from workbench.answers import lists
from workbench.answers.brief import Answer, led_by_first_note, trimmed
from workbench.campaign.export import freezing
from workbench.campaign.export.freezing import FreezeRequest
from workbench.campaign.qrels import releases, tracing
from workbench.campaign.qrels.resolve import MODEL_RULE, label_provenance
from workbench.campaign.state.store import Store
from workbench.cli.help import command
from workbench.cli.options import answer_options, db_option, open_campaign
from workbench.cli.output import print_answer, print_table, progress, remark, render
from workbench.cli.request_options import request_options
from workbench.messages import counted

_MOST_LISTED = 10


@command(everyday="--leave-out-unfinished --publish --show --diff")
@click.argument("name", required=False)
@click.option(
    "--leave-out-unfinished/--keep-unfinished",
    default=None,
    help="What to do with topics that have judging or disputes open.  [default: ask, else keep]",
)
@request_options(FreezeRequest, "given", only=["leave_out", "rule", "with_models"], make=dict)
@click.option("--publish/--unpublish", default=None, help="Let teams download NAME, or stop them.")
@click.option("--show", is_flag=True, help="Describe NAME, with what was unfinished.")
@click.option("--diff", metavar="EARLIER", help="List what changed from EARLIER to NAME.")
@click.option(
    "--trace", nargs=2, metavar="TOPIC DOCUMENT", help="List the judgments behind a line of NAME."
)
@answer_options
@db_option
def release(
    name: str | None,
    leave_out_unfinished: bool | None,
    given: dict[str, Any],
    publish: bool | None,
    show: bool,
    diff: str | None,
    trace: tuple[str, str] | None,
) -> None:
    """Freeze the qrels and runs as the release NAME, for good. With no NAME, list releases.

    --publish, --unpublish, --show, --diff and --trace work on a release that is frozen already.
    """
    freezes = leave_out_unfinished is not None or bool(given)
    actions = sum([freezes, publish is not None, show, diff is not None, trace is not None])
    if actions > 1:
        raise click.UsageError("freeze, publish, show, compare or trace: one at a time")
    if actions and name is None:
        raise click.UsageError("give the release's NAME")
    store = open_campaign()
    if name is None:
        print_answer(releases.as_table(releases.listing(store)), lists.releases)
    elif publish is not None:
        remark(releases.set_published(store, name, publish))
        if publish:
            remark("Submissions are closed.")
    elif show:
        _describe(store, name)
    elif diff is not None:
        print_answer(releases.differences(store, diff, name), led_by_first_note)
    elif trace is not None:
        print_table(tracing.trace(store, name, *trace))
    else:
        _freeze(store, name, FreezeRequest(**given), leave_out_unfinished)


def _freeze(store: Store, name: str, request: FreezeRequest, leave_out: bool | None) -> None:
    freezing.check_name(store, name)
    if undecided := freezing.count_undecided(store, request.leave_out):
        remark(f"Warning: the campaign has {releases.undecided_pairs(undecided)}.")
    unfinished = [
        one for one in freezing.unfinished(store) if one.topic_id not in request.leave_out
    ]
    if unfinished and _leaves_out(unfinished, leave_out):
        # Only the topics that were shown, whatever has been judged while the user decided.
        shown = (topic.topic_id for topic in unfinished)
        request = replace(request, leave_out=(*request.leave_out, *shown))
    with progress("Freezing the qrels"):
        frozen = freezing.freeze(store, name, request)
    _introduce(store, frozen, f"Froze {name}:")
    remark("Teams cannot see it until you run this again with --publish.")


def _describe(store: Store, name: str) -> None:
    frozen = releases.named(store, name)
    _introduce(store, frozen, f"{name} holds")
    remark(f"Scale: {', '.join(f'{one.value} {one.label}' for one in frozen.scale.grades)}.")
    if frozen.runs_inferred:
        remark(releases.RUNS_INFERRED)
    if frozen.unfinished:
        remark(render(releases.unfinished_table(frozen.unfinished)))


def _introduce(store: Store, frozen: releases.Release, opening: str) -> None:
    remark(f"{opening} {counted(frozen.pairs, 'pair')} in {counted(frozen.topics, 'topic')}.")
    print_answer(releases.as_table([frozen]), lambda row: Answer("", trimmed(row)))
    remark(*frozen.caveats(), *([MODEL_RULE] if frozen.with_models else []))
    remark(*label_provenance(store, QrelsChoice(release=frozen.name)))


def _leaves_out(unfinished: list[releases.Unfinished], answer: bool | None) -> bool:
    """List the unfinished topics, and ask what to do with them unless the user has said."""
    listed = releases.unfinished_table(unfinished[:_MOST_LISTED], with_state=False)
    remark(f"The campaign has {releases.open_work(unfinished)}:", render(listed).rstrip())
    if len(unfinished) > _MOST_LISTED:
        remark(f"And {counted(len(unfinished) - _MOST_LISTED, 'more topic')}.")
    if answer is None and sys.stdin.isatty() and sys.stderr.isatty():
        question = "Leave these topics out of the release? (Ctrl+C freezes nothing)"
        answer = click.confirm(question, default=None, err=True)
    return bool(answer)
