"""HTML, which comes only from templates that escape whatever they are given."""

import base64
from collections.abc import Sequence
from importlib.metadata import version

import jinja2

from priorscope._plots.chart import Chart
from priorscope._plots.findings import Findings


def template_environment(*packages: str) -> jinja2.Environment:
    """For the folders named `templates` in these packages, and the engine's own."""
    return jinja2.Environment(
        loader=jinja2.ChoiceLoader([*map(jinja2.PackageLoader, (*packages, "priorscope._plots"))]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def html_report(title: str, sections: Sequence[Findings], script: str = "") -> bytes:
    """It needs no other file."""
    from priorscope._plots.drawing import draw  # Matplotlib is slow to import

    def picture(chart: Chart) -> str:
        return base64.b64encode(draw(chart, "svg")).decode()

    page = template_environment().get_template("report.html")
    parts = {"title": title, "sections": sections, "script": script, "picture": picture}
    return page.render(parts, version=version("priorscope")).encode()
