"""Run an exported script as its reader would: in an empty folder, beside its own files."""

import contextlib
import io
import runpy
import tempfile
from pathlib import Path
from unittest import mock

import pandas as pd

from support.session import exported


def without_drawing():
    """Figures take most of an export's time, and have tests of their own."""
    return mock.patch("priorscope._plots.drawing.draw", return_value=b"")


def run_script(files):
    """The script's variables, and the files that it wrote."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), without_drawing():
        for name, content in files.items():
            Path(name).write_bytes(content)
        variables = runpy.run_path("reproduce.py")
        return variables, {file.name: file.read_bytes() for file in Path("reproduced").iterdir()}


def saved_files(report):
    with tempfile.TemporaryDirectory() as folder, without_drawing():
        return {file.name: file.read_bytes() for file in report.save(folder)}


def as_table(content):
    return pd.read_csv(io.BytesIO(content), dtype=str)


def assert_same_numbers(shown, repeated):
    assert shown and set(shown) <= set(repeated)
    for name, content in shown.items():
        tables = as_table(repeated[name]), as_table(content)
        pd.testing.assert_frame_equal(*tables, check_exact=True, obj=name)


def assert_view_repeats(session):
    """Every CSV of the view in sight comes back from its script. Returns the script's files."""
    files = exported(session, "script")
    assert_same_numbers(exported(session, "csv"), run_script(files)[1])
    return files


def assert_report_repeats(report):
    """Every CSV of a saved report comes back from its script. Returns the script's files."""
    files = saved_files(report)
    script = {name: content for name, content in files.items() if name.startswith("reproduce")}
    numbers = {name: files[name] for name in files if name.endswith(".csv") and name not in script}
    assert_same_numbers(numbers, run_script(script)[1])
    return script
