"""Python programs that repeat an export, each with the files that it needs beside it."""

from priorscope._scripts.draft import Script
from priorscope._scripts.programs import (
    comparison_script,
    grid_script,
    report_script,
    reproduction_script,
    sweep_script,
)
