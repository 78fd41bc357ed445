import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks.")

# pytest has threads of its own, and a process that has any does not fork.
START = """
import json, os, signal, threading, time
from workbench import parallel
parallel._CORES, parent = 3, os.getpid()
from multiprocessing import Barrier
barrier, met = Barrier(3), []

def meet():
    "Each process waits at its first item for the others, so that none can take them all."
    if not met:
        met.append(barrier.wait(60))
    return os.getpid()
"""


def outcome(program):
    done = subprocess.run([sys.executable, "-c", START + program], capture_output=True, text=True)
    return json.loads(done.stdout) if done.returncode == 0 else done.stderr.splitlines()[-1]


@pytest.mark.parametrize("count", [7, 1000])
def test_forks_share_the_work_and_keep_its_order(count):
    found = outcome(
        f"print(json.dumps(list(parallel.in_forks(lambda n: (n, meet()), range({count})))))"
    )
    assert [n for n, _ in found] == list(range(count))
    assert len({process for _, process in found}) == 3


def test_the_work_of_a_killed_fork_is_done_again():
    program = """
def work(n):
    if meet() != parent:
        os.kill(os.getpid(), signal.SIGKILL)
    return n * n
print(list(parallel.in_forks(work, range(7))))
"""
    assert outcome(program) == [0, 1, 4, 9, 16, 25, 36]


def test_the_first_error_is_raised_whichever_process_meets_it():
    program = "parallel.in_forks(lambda n: meet() and {0: 0}[n], range(7))"
    assert outcome(program) == "KeyError: 1"


@pytest.mark.parametrize(
    ("wait", "processes"), [("parallel.sleep_until", 3), ("type(end).wait", 1)]
)
def test_only_a_sleeping_thread_allows_forks(wait, processes):
    program = f"""
end = threading.Event()
threading.Thread(target={wait}, args=(end, 60), daemon=True).start()
while {processes} > 1 and not parallel._sleepers:
    time.sleep(0.01)
barrier = Barrier({processes})
print(len(set(parallel.in_forks(lambda _: meet(), range(7)))))
"""
    assert outcome(program) == processes
