"""The page's HTML, which comes only from the templates. They escape whatever they are given."""

from pathlib import Path
from typing import Any

import jinja2

from priorscope._errors import quoted, so_many
from priorscope._templates import template_environment

_templates = template_environment(Path(__file__).parent / "_views" / "templates")
_templates.filters["quoted"] = quoted
_templates.filters["so_many"] = so_many


def template(name: str) -> jinja2.Template:
    return _templates.get_template(f"{name}.html")


def render(name: str, /, **values: Any) -> str:
    return template(name).render(values)
