"""Pool run files: `python scripts/make_pool.py RUN... --depth K` is `workbench pool`."""

import sys

from workbench.cli import main

if __name__ == "__main__":
    sys.argv.insert(1, "pool")
    main()
