"""Findings as one HTML file."""

import base64
from collections.abc import Sequence
from importlib.metadata import version

from priorscope._plots.chart import Chart
from priorscope._plots.findings import Findings
from priorscope._templates import template_environment


def html_report(title: str, sections: Sequence[Findings], script: str = "") -> bytes:
    """It needs no other file."""
    from priorscope._plots.drawing import draw  # Matplotlib is slow to import

    def picture(chart: Chart) -> str:
        return base64.b64encode(draw(chart, "svg")).decode()

    page = template_environment().get_template("report.html")
    parts = {"title": title, "sections": sections, "script": script, "picture": picture}
    return page.render(parts, version=version("priorscope")).encode()
