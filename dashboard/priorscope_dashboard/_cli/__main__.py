"""Lets `serve` start the command in another process."""

import sys

from priorscope_dashboard._cli import main

sys.exit(main())
