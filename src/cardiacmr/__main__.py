"""`python -m cardiacmr`."""

import sys

from cardiacmr.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
