"""The page's HTML, which comes only from the templates. They escape whatever they are given."""

from typing import Any

from priorscope._errors import quoted
from priorscope._plots import template_environment

_templates = template_environment("priorscope_dashboard._views")
_templates.filters["quoted"] = quoted


def render(template: str, **values: Any) -> str:
    return _templates.get_template(f"{template}.html").render(values)
