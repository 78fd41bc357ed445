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
JOBS = {
    "Start here": {
        "demo": "Build a sample campaign and serve it.",
        "start": "Go from run files to judging in one step.",
        "status": "Show progress, and what to do next.",
        "score": "Give each run's precision, recall and other scores.",
    },
    "Set up and import": {
        "init": "Create a campaign file.",
        "add": "Import runs, topics, documents, judgments or a pool.",
        "settings": "Show or change the scale, guidelines, overlap and the like.",
        "check": "Validate runs and report every problem.",
        "fetch": "Get a run from a search engine, or from the built-in one.",
        "runs": "List runs; withdraw one, or set its team or priority.",
        "imports": "List the imports, or take one back.",
    },
    "Pool and judge": {
        "plan": "Say how many judgments and hours a pool would take.",
        "pool": "Choose what to judge: by depth, by a budget or as a sample.",
        "invite": "Make a sign-in link for an assessor, coordinator or team.",
        "serve": "Serve the campaign's pages and API.",
        "topics": "List topics; assign one, drop it or have it judged again.",
        "people": "List people; revoke a link or exclude an assessor.",
        "agreement": "Say how well assessors agree.",
        "disputes": "List the pairs on which assessors disagree, or decide one.",
        "label": "Have a language model label the pool.",
        "replay": "Play a pooling strategy against known grades.",
    },
    "Get results": {
        "compare": "Say whether the differences between runs could be chance.",
        "verdict": "Say which run is better, or judge until that is settled.",
        "estimate": "Estimate precision and recall from a random sample.",
        "audit": "Say whether the qrels are fit to publish.",
        "trec-eval": "Score one run with trec_eval's flags and output.",
    },
    "Release and keep": {
        "release": "Freeze the qrels; list, publish, compare and trace releases.",
        "export": "Write qrels, the pool, topics, judgments or team packs.",
        "backup": "Copy the campaign safely, even while it is served.",
        "restore": "Put a backup in the campaign's place.",
    },
}
COMMANDS = [name for commands in JOBS.values() for name in commands]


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
        width = max(map(len, COMMANDS))
        for job, commands in JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), does) for name, does in commands.items()])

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
    """Pool runs, judge them in a browser, score them and export qrels.

    A command gives its answer first, and the rest with --details. `workbench COMMAND --help`
    explains its options.
    """


def main() -> None:
    # Starting BLAS threads costs every command more than they save on our small matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # By default, searching judgments for garbage as they load takes a third of the time.
    gc.set_threshold(100_000)
    # Once glibc has freed a block this large, it keeps the memory of smaller ones for reuse.
    # Otherwise the kernel clears it afresh for each array, which takes a sixth of the time.
    bytes(16 << 20)
    # Python would search every module for garbage as it exits, which slows a short command.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    workbench(prog_name="workbench")
