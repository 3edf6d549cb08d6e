"""The Predict view: a form, a box and a place for a file, over each run's predictions."""

from collections.abc import Callable
from dataclasses import replace

from priorscope._data import NewRows
from priorscope._plots import Fit, PlotContext, as_csv, prediction_findings
from priorscope_dashboard._browser.picture import Placed, picture_of
from priorscope_dashboard._controls.held import row_controls
from priorscope_dashboard._html import render
from priorscope_dashboard._session.default_model import is_for_prediction
from priorscope_dashboard._session.predicting import MOST_ROWS_BYTES
from priorscope_dashboard._session.session import Session
from priorscope_dashboard._views.base import Shown
from priorscope_dashboard._views.cards import run_cards
from priorscope_dashboard._views.runs_view import in_page_order, in_rows

_EXAMPLE_ROWS = 2


class PredictView:
    def __init__(self, session: Session) -> None:
        self._session = session

    def prepare(self, columns: int) -> Callable[[], Shown]:
        state = self._session.state
        predicting = self._session.predicting
        data = state.data
        example = as_csv(data.coding.restore(data.outline.inputs[:_EXAMPLE_ROWS]))
        may_change_model = self._session.player.shows("priors")
        lead = render(
            "predict_controls",
            predicting=predicting,
            source=data.settings.source,
            form=[] if predicting.given else row_controls(predicting.form),
            example=example.decode("utf-8-sig"),
            offers_preset=may_change_model and not is_for_prediction(state.latest, state.attempt),
            megabytes=MOST_ROWS_BYTES // 2**20,
        )
        read = predicting.reader()
        fits = in_page_order(state.fits(), state.context, columns)
        context = state.context
        if not fits:
            problem = render("no_runs", has_priors=bool(state.settings.priors))
            return lambda: Shown(lead, picture_of([Placed("problem", problem)]))
        return lambda: Shown(lead, picture_of(*_parts(fits, read(), context, columns)))


def _parts(
    fits: list[Fit], rows: NewRows | str, context: PlotContext, most: int
) -> tuple[list[Placed], int]:
    """And the number of columns of cards."""
    if isinstance(rows, str):
        return [Placed("problem", render("predict_status", problem=rows))], 1
    found = prediction_findings(fits, rows, context)
    status = render("predict_status", problem="", notes=found.notes, count=len(rows.inputs))
    parts = [Placed("status", status)]
    for chart in found.charts:
        parts.append(Placed(chart.name, replace(chart, columns=min(chart.columns, most))))
    # Above plots whose columns are classes, the cards would read as their headings.
    card_rows = in_rows(fits, most)
    for row in card_rows:
        parts.append(Placed("cards", run_cards(row, fits, context, False), (0, len(row))))
    parts += [Placed(table.name, table) for table in found.tables]
    return parts, len(card_rows[0])
