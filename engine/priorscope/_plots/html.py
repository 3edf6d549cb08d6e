"""Findings as one HTML file."""

import base64
from collections.abc import Sequence
from importlib.metadata import version

from priorscope._plots.chart import Chart
from priorscope._plots.findings import Findings
from priorscope._templates import template_environment


def _picture(chart: Chart) -> str:
    from priorscope._plots.drawing import draw  # Matplotlib is slow to import

    return base64.b64encode(draw(chart, "svg")).decode()


def notebook_html(findings: Findings) -> str:
    """For a cell's output, which has the notebook's own style."""
    return template_environment().get_template("cell.html").render(found=findings, picture=_picture)


def html_report(title: str, sections: Sequence[Findings], script: str = "") -> bytes:
    """It needs no other file."""
    page = template_environment().get_template("report.html")
    parts = {"title": title, "sections": sections, "script": script, "picture": _picture}
    return page.render(parts, version=version("priorscope")).encode()
