"""The views that have something to show for a tab's present runs."""

from priorscope._plots import VIEWS, with_priors
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.view_settings import PREDICT, SWEEP_TABS, TABS


def _with_something_to_show(state: PageState) -> set[str]:
    fits = state.fits()
    names = {name for name, view in VIEWS.items() if any(map(view.suits, fits))}
    names |= {"fit", "paper", "data"}
    if any(not fit.problem for fit in fits):
        names.add(PREDICT)
    if len(state.data.train) and with_priors(state.all_fits()):
        names.add("compare")
    if len(state.data.train) and state.models:
        names.update(SWEEP_TABS)
    return names


class OfferedViews:
    def __init__(self, state: PageState) -> None:
        self._state = state
        self._names = set(TABS) - {"coefficients"}  # a guess, until the first models are built

    def names(self) -> list[str]:
        """With the view in sight, since a link may lead to any. They hold while runs start."""
        if not self._state.runs.is_starting:
            self._names = _with_something_to_show(self._state)
        shown = self._state.latest.view.tab
        return [name for name in TABS if name in self._names or name == shown]
