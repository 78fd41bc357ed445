"""The `workbench` command. Each command's module is imported only when it is run."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from workbench.cli.options import db_option
from workbench.cli.wording import worded
from workbench.errors import RequestError, WorkbenchError

# The command `trec-eval` is the function `trec_eval` in the module of the same name.
COMMANDS = {
    "demo": "Build a sample campaign and serve it.",
    "start": "Go from run files to judging in one step.",
    "init": "Create a campaign file.",
    "add": "Import runs, topics, documents, judgments or a pool.",
    "fetch": "Get a run from a search engine, or from the built-in one.",
    "imports": "List the imports, or take one back.",
    "check": "Validate runs and report every problem.",
    "plan": "Show pool size and hours of judging at each depth.",
    "pool": "Merge the top results of runs into a pool.",
    "label": "Have a language model label the pool.",
    "invite": "Make a sign-in link for an assessor, coordinator or team.",
    "serve": "Serve the campaign's pages and API.",
    "status": "Show progress, and what to do next.",
    "settings": "Show or change the scale, guidelines, overlap and the like.",
    "runs": "List runs; withdraw one, or set its team or priority.",
    "topics": "List topics; assign one, drop it or have it judged again.",
    "people": "List people; revoke a link or exclude an assessor.",
    "score": "Score runs.",
    "trec-eval": "Score one run with trec_eval's flags and output.",
    "compare": "Test the differences between runs for significance.",
    "verdict": "Say which run is better and how sure that is, or judge until it is.",
    "agreement": "Measure how well assessors agree.",
    "disputes": "List the pairs on which assessors disagree, or decide one.",
    "audit": "Ask whether the qrels can be trusted.",
    "estimate": "Estimate precision and recall from a random sample.",
    "replay": "Play a pooling strategy against known grades.",
    "release": "Freeze the qrels; list, publish, compare and trace releases.",
    "backup": "Copy the campaign safely, even while it is served.",
    "restore": "Put a backup in the campaign's place.",
    "export": "Write qrels, the pool, topics, judgments or team packs.",
}


class Workbench(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(import_module(f"workbench.cli.{name}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RequestError as error:
            raise click.UsageError(worded(error)) from error
        except WorkbenchError as error:
            click.echo(worded(error), err=True)
            ctx.exit(1)


@click.group(cls=Workbench, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="trec-workbench")
@db_option
def workbench() -> None:
    """Pool runs, judge them in a browser, score them and export qrels."""


def main() -> None:
    # Starting BLAS threads costs every command more than they save on our small matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # By default, searching judgments for garbage as they load takes a third of the time.
    gc.set_threshold(100_000)
    # Python would search every module for garbage as it exits, which slows a short command.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    workbench(prog_name="workbench")
