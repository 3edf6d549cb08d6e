"""HTML comes only from templates, which escape whatever they are given."""

from pathlib import Path

import jinja2


def template_environment(*folders: Path) -> jinja2.Environment:
    """For the templates in these folders, and the engine's own."""
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, Path(__file__).parent / "_plots" / "templates"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
