"""Figures, numbers, reports and scripts, made from a table whose names try to be code."""

import csv
import io
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from priorscope_dashboard._session.settings import PageSettings
from support.scripts import run_script
from support.session import exported, opened, settle, uploaded

X, Z, LABEL = '=1+1 <script>"x"</script>', "$\\frac{$ {z} '''", "@<img src=x>"
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame({X: RNG.normal(size=30), Z: RNG.normal(size=30), "y": [LABEL, "b"] * 15})
CONTENT = TABLE.to_csv(index=False).encode()


@pytest.fixture(scope="module")
def session():
    session = opened(PageSettings().changed(priors=["flat", "ard"], bound=3, hidden=1))
    uploaded(session, "it's.csv", CONTENT)
    yield session
    session.close()


@pytest.mark.parametrize(
    "view",
    [
        {"tab": tab, "layout": "columns"}
        for tab in ("fit", "prior", "units", "hyperparameters", "diagnostics", "compare")
    ]
    + [{"tab": "fit", "layout": layout} for layout in ("overlay", "map")],
    ids=lambda view: "-".join(view.values()),
)
def test_every_view_exports_its_plots_with_names_as_text(session, view):
    session.state.change(**view)
    settle(session)
    figures, numbers = exported(session, "svg"), exported(session, "csv")
    assert {name.replace(".svg", ".csv") for name in figures} <= set(numbers)
    texts = " ".join(
        text.strip()
        for each in figures.values()
        for text in ElementTree.fromstring(each).itertext()
    )
    assert "<script>" in texts
    cells = {
        cell
        for each in numbers.values()
        for row in csv.reader(io.StringIO(each.decode("utf-8-sig")))
        for cell in row
    }
    assert any(X in cell for cell in cells)
    assert not any(cell.startswith(("=", "@", "+")) for cell in cells)


def test_the_script_gives_the_numbers_that_were_exported(session):
    session.state.change(tab="fit", layout="columns")
    settle(session)
    flat = run_script(exported(session, "script"))[0]["results"]["Flat"]
    numbers = pd.read_csv(io.BytesIO(exported(session, "csv")["fit.csv"]))
    curve = numbers.query("series == 'Flat' and y_axis == 'P(y = b)'")
    rows = pd.DataFrame({X: curve["x"], Z: TABLE[Z].median()})
    np.testing.assert_allclose(flat.predict(rows)["b", "mean"], curve["y"])


def test_the_report_stands_alone_and_holds_no_markup_from_the_data(session):
    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append(tag)
            sources.extend(value for name, value in attributes if name in ("src", "href"))

        def handle_data(self, data):
            texts.append(data)

    tags, sources, texts = [], [], []
    settle(session)
    Reader().feed(exported(session, "report")["report.html"].decode())
    assert "script" not in tags
    assert len(sources) >= 4
    assert all(each.startswith("data:image/svg+xml") for each in sources)
    assert X in "".join(texts)


def test_fit_writes_figures_and_refuses_a_bad_path_before_sampling(command, tmp_path):
    arguments = "fit", "iris", "--inputs", "sepal_length", "--bound", 3
    assert command(*arguments, "--figures", tmp_path)[0] == 0
    assert {"fit.png", "fit.csv", "traces.png", "report.html", "reproduce.py"} <= {
        each.name for each in tmp_path.iterdir()
    }
    code, out, error = command(*arguments, "--out", tmp_path / "missing" / "run.nc")
    assert (code, out, "folder is missing" in error) == (2, "", True)
