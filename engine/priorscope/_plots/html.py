"""Findings as HTML, for the page and for a report that needs no other file."""

import base64
from collections.abc import Sequence
from html import escape
from importlib.metadata import version

from priorscope._plots.chart import Chart, Findings, Table

_STYLE = """
body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem; font: 16px/1.5 system-ui, sans-serif;
       color: #1c2430; background: white; }
h2 { margin-top: 2.2rem; border-bottom: 2px solid #27405e; }
img { max-width: 100%; }
figure { margin: 1.5rem 0; }
figcaption, footer { color: #555f6b; font-size: 14px; }
table { margin: 1rem 0; border-collapse: collapse; font-size: 14px; }
caption { font-weight: 600; text-align: left; }
th, td { padding: 3px 10px; border-bottom: 1px solid #d8dde3; text-align: right; }
.words { text-align: left; }
.warning { color: #b5470a; }
pre { padding: 1rem; background: #f3f5f7; overflow-x: auto; }
"""
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def table_html(table: Table) -> str:
    styles = [
        ' class="words"' if any(isinstance(cell, str) for cell in column) else ""
        for _, column in table.frame.items()
    ]

    def row(cells: Sequence[str], tag: str) -> str:
        pairs = zip(styles, cells, strict=True)
        return f"<tr>{''.join(f'<{tag}{style}>{escape(c)}</{tag}>' for style, c in pairs)}</tr>"

    head = row([str(name) for name in table.frame.columns], "th")
    body = "".join(row(cells, "td") for cells in table.spelled())
    caption = f"<caption>{escape(table.title)}</caption>"
    return f'<table class="table-{table.name}">{caption}{head}{body}</table>'


def _figure(chart: Chart) -> str:
    from priorscope._plots.drawing import draw  # Matplotlib is slow to import

    picture = base64.b64encode(draw(chart, "svg")).decode()
    return (
        f'<figure><img alt="{escape(chart.title)}" src="data:image/svg+xml;base64,{picture}">'
        f"<figcaption><b>{escape(chart.title)}.</b> {escape(chart.caption)}</figcaption></figure>"
    )


def _section(findings: Findings, title: str) -> str:
    parts = [
        f"<h2>{escape(findings.title)}</h2>" * (findings.title != title),
        f"<p><b>{escape(findings.headline)}</b></p>" * bool(findings.headline),
        *(f"<p>{escape(note)}</p>" for note in findings.notes),
        *(f'<p class="warning">{escape(note)}</p>' for note in findings.warnings),
        *map(table_html, findings.tables),
        *map(_figure, findings.charts),
    ]
    return "\n".join(parts)


def report(title: str, sections: Sequence[Findings], script: str = "") -> bytes:
    code = f"<h2>To reproduce it</h2><pre>{escape(script)}</pre>" * bool(script)
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{escape(title)}</title><style>{_STYLE}</style></head>
<body><h1>{escape(title)}</h1>
{"".join(_section(each, title) for each in sections)}{code}
<footer>Made by Priorscope {version("priorscope")}.</footer></body></html>
""".encode()
