import click

from workbench.answers.brief import Answer
from workbench.answers.progress import sentence
from workbench.campaign.status import advice, eta, progress
from workbench.cli.options import answer_options, db_option, open_campaign
from workbench.cli.output import print_answer, print_table, remark
from workbench.cli.wording import worded
from workbench.messages import counted
from workbench.tables import Table

# The command that follows each piece of advice.
_COMMANDS = {
    "runs": "add runs FOLDER",
    "pool": "pool --depth 10",
    "topics": "add topics FILE",
    "invite": "invite NAME",
    "judge": "serve",
    "adjudicate": "serve",
    "release": "release NAME",
    "results": "score",
    "scale": "settings --scale graded",
    "misfits": "runs",
    "changed": "topics --judge-changed",
    "topic texts": "status --no-text",
    "document texts": "status --no-text",
}


@click.command()
@click.option("--no-text", is_flag=True, help="List the pooled topics and documents with no text.")
@answer_options
@db_option
def status(no_text: bool) -> None:
    """Show progress, when judging should be finished, and what to do next."""
    store = open_campaign()
    if no_text:
        print_table(progress.lacking_text(store))
        return
    now = progress.status(store)
    print_answer(now.as_table(), lambda _: Answer(sentence(now), Table([], [])))
    if estimate := eta.estimate(store, now.total("missing")):
        remark(estimate)
    if to_come := now.total("to_come"):
        remark(f"The pool includes {counted(to_come, 'pair')} to be chosen as grades arrive.")
    for verdict in eta.verdicts_to_come(store):
        remark(worded(verdict.message))
    for concern in advice.concerns(store, now):
        command = _COMMANDS.get(concern.name)
        remark(f"{worded(concern.text)} (`workbench {command}`)" if command else concern.text)
    step = advice.next_step(now)
    remark(f"Next: {worded(step.text)} (`workbench {_command_for(step.name, now)}`)")


def _command_for(step: str, now: progress.Status) -> str:
    if step == "unpooled" and now.unpooled:
        fields = now.unpooled.remedy.non_defaults().items()
        return " ".join(
            ["pool", *(f"--{name.replace('_', '-')} {value}" for name, value in fields)]
        )
    if step == "documents":
        return f"add documents FILE --only {'retrieved' if now.total('to_come') else 'pooled'}"
    return _COMMANDS[step]
