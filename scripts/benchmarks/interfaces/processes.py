"""The time and memory of each command and Python function, as a whole process.

They run in a folder beside the shape's files.
"""

import shlex
import sys
from pathlib import Path

from benchmarks.interfaces.figures import FAILED, STOPPED, Figures, Quantity, in_place_of_a_figure
from benchmarks.measuring import WORKBENCH, Command, cost_of_one

# In each list, a command may build on those before it.
_IMPORTS = """
init --scale graded --relevant-from 2
add topics ../topics.jsonl
add runs ../runs --teams ../teams.tsv
pool --depth 10
add documents ../documents.jsonl --only retrieved
add judgments ../judgments
release first --keep-unfinished
"""
_ON_A_CAMPAIGN = """
status
topics
plan
pool --strategy rbp --budget 100 --dry-run
score
compare --baseline run000
verdict run001 run000
agreement
agreement --matters
disputes
audit
export qrels
export qrels --resolve dawid-skene
export judgments
export packs
backup copy.db
fetch builtin --topics five-topics.tsv -o first.txt
fetch builtin --topics five-topics.tsv -o again.txt
"""
_ON_FILES = """
--help
check ../runs
plan ../runs
pool ../runs --depth 10
score ../runs --qrels ../model-labels.txt
compare ../runs --qrels ../model-labels.txt --baseline run000
verdict ../runs/run001.txt ../runs/run000.txt --qrels ../judgments/first.txt
audit ../runs --qrels ../model-labels.txt
replay ../runs --qrels ../model-labels.txt --strategy learned --budget 5
trec-eval -m all_trec ../model-labels.txt ../runs/run000.txt
"""
_IN_PYTHON = """
read_run('../runs/run000.txt')
read_qrels('../model-labels.txt')
pool('../runs', 10)
evaluate('../model-labels.txt', '../runs')
compare('../model-labels.txt', '../runs', baseline='run000')
forecast('../judgments/first.txt', '../runs').verdict('run001', 'run000')
"""
_VERDICTS = (0, 3, 4)  # exit statuses


def build(work: Path, figures: Figures) -> None:
    for line in _IMPORTS.strip().splitlines():
        if not _measure(line, [WORKBENCH, *shlex.split(line)], work, figures, limit=0):
            sys.exit("The campaign could not be built.")


def on_a_campaign(work: Path, figures: Figures) -> None:
    (work / "five-topics.tsv").write_text("".join(f"{n}\tcopper {n}\n" for n in range(1, 6)))
    _commands(_ON_A_CAMPAIGN, work, figures)


def on_files(work: Path, figures: Figures) -> None:
    _commands(_ON_FILES, work, figures)


def in_python(work: Path, figures: Figures) -> None:
    for call in _IN_PYTHON.strip().splitlines():
        _measure(
            call,
            [sys.executable, "-c", f"import workbench; workbench.{call}"],
            work,
            figures,
            figures.limit,
        )


def _commands(lines: str, work: Path, figures: Figures) -> None:
    for line in lines.strip().splitlines():
        _measure(line, [WORKBENCH, *shlex.split(line)], work, figures, figures.limit)


def _measure(line: str, command: Command, work: Path, figures: Figures, limit: int) -> bool:
    """Whether it worked. A failure is a figure too, so that the rest are still measured."""
    try:
        statuses = _VERDICTS if line.startswith("verdict") else (0,)
        seconds, megabytes = cost_of_one(command, work, statuses, limit)
    except TimeoutError:
        seconds = megabytes = STOPPED
    except RuntimeError as error:
        seconds = megabytes = in_place_of_a_figure(error)
    name = f"`{line.replace('../', '')}`"
    figures.add(Quantity.TIME, name, seconds)
    figures.add(Quantity.MEMORY, name, megabytes)
    return seconds != FAILED
