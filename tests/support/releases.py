import shutil
import subprocess

import pytest


@pytest.fixture
def judge(cli, write):
    """`judge("ann", "t1 t1-d1 2", ...)` imports that assessor's grades."""

    def add(name, *lines, options=""):
        write("grades.tsv", "topic\tdocument\tgrade\n" + "\n".join(lines).replace(" ", "\t"))
        cli(f"add judgments grades.tsv {options} --assessor", name)

    return add


@pytest.fixture
def trec_eval():
    """`trec_eval(*arguments)` is what the real program prints. It is taken to be version 9."""
    if not (program := shutil.which("trec_eval")):
        pytest.skip("needs trec_eval on the PATH")

    def run(*arguments, cwd=None):
        done = subprocess.run([program, *arguments], cwd=cwd, capture_output=True, check=True)
        return done.stdout.decode()

    return run
