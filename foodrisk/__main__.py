import sys

from foodrisk.management.cli import main

sys.exit(main())
