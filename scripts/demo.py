"""Set up from a fresh clone and run `workbench demo`, which is given any arguments."""

import sys

from environments import prepare, run

if __name__ == "__main__":
    run(prepare("demo"), "-m", "workbench", "demo", *sys.argv[1:])
