"""The tutorial, in a real Jupyter kernel."""

import shutil
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import priorscope

ROOT = Path(__file__).parents[2]


class Watched(NotebookClient):
    """It also keeps what was shown only for a while."""

    def process_message(self, msg, cell, cell_index):
        self.shown.append(msg["content"].get("data", {}).get("text/html", ""))
        return super().process_message(msg, cell, cell_index)


def test_it_runs_shows_its_progress_and_finds_what_it_says(tmp_path):
    shutil.copytree(ROOT / "assets" / "datasets", tmp_path / "assets" / "datasets")
    (folder := tmp_path / "docs").mkdir()
    notebook = nbformat.read(ROOT / "docs" / "tutorial.ipynb", 4)
    claims = """
assert sizes.models["elpd"].max() - sizes.models["elpd"].iloc[0] < 4
means = sweep.followed["yes", "mean"].to_numpy()
assert abs(means[:3] - means[0]).max() < 0.05 and means[3] < means[5] - 0.05
assert believing.beliefs()["conflict"].tolist() == [False, True]
"""
    notebook.cells.append(nbformat.v4.new_code_cell(claims))
    client = Watched(notebook, resources={"metadata": {"path": folder}})
    client.shown = []
    client.execute()

    outputs = [each for cell in notebook.cells for each in cell.get("outputs", ())]
    lasting = "".join(each.get("data", {}).get("text/html", "") for each in outputs)
    for text in "<iframe", "The chains agree", "No misfit", "Log evidence":
        assert text in lasting
    assert any("<progress" in each and " jobs" in each for each in client.shown)
    assert "<progress" not in lasting
    assert "glucose" in (folder / "paper" / "effects.svg").read_text("utf-8")
    assert priorscope.load(folder / "paper" / "run.nc").converged
