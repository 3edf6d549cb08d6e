"""The values at which inputs are held: a menu for a label, and a slider or a box for a number."""

from collections.abc import Collection

from priorscope._plots import PlotContext
from priorscope_dashboard._controls.form import Control, as_options, input_stops
from priorscope_dashboard._session.settings import PageSettings

_MOST_FIGURES = 10


def held_controls(context: PlotContext, varied: Collection[str | None]) -> list[Control]:
    """One for each input that the plots do not vary."""
    data = context.data
    about = PageSettings.field_of("held").help
    controls = []
    for place, name in enumerate(data.coding.sources):
        if name in varied:
            continue
        naming = f"held-{place}", f"held {name}", name, about
        value = context.held_at(name)
        text = data.coding.spell(name, value)
        if levels := data.coding.levels(name):
            controls.append(Control("choice", *naming, text, as_options(levels)))
        else:
            controls.append(Control("slider", *naming, value, (), input_stops(data, name), text))
    return controls


def row_controls(context: PlotContext) -> list[Control]:
    """The form for one row to predict for, in which any number may be typed."""
    coding = context.data.coding
    controls = []
    for place, name in enumerate(coding.sources):
        naming = f"row-{place}", f"row {name}", name, "The value to predict for."
        text = coding.spell(name, context.held_at(name), _MOST_FIGURES)
        levels = as_options(coding.levels(name))
        controls.append(Control("choice" if levels else "box", *naming, text, levels))
    return controls
