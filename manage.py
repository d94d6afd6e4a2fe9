"""The `foodrisk` command, for a checkout."""

import sys

from foodrisk.management.cli import main

if __name__ == "__main__":
    sys.exit(main())
