"""What a tab's plots are of. The browser drops a zoom once its subject has gone."""

from priorscope._settings import PlotSettings
from priorscope_dashboard._session.session import Session

_MOVE_NOTHING = ("edit", "level")


class Subjects:
    """Counts the changes of the data set, and those of the runs or of what is drawn from them."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._last: dict[str, object] = {}
        self._counts = {"data": 0, "runs": 0}

    def counts(self) -> dict[str, int]:
        for name, subject in ("data", self._data()), ("runs", self._runs()):
            if subject != self._last.get(name):
                self._last[name] = subject
                self._counts[name] += 1
        return dict(self._counts)

    def _data(self) -> object:
        data = self._session.state.data
        return data.settings.source, data.target

    def _runs(self) -> object:
        state = self._session.state
        settings = state.settings
        drawn = [settings.get(name) for name in PlotSettings.fields() if name not in _MOVE_NOTHING]
        fitted = settings.data, settings.model, settings.pins, state.runs.entries
        studied = (
            settings.comparison,
            settings.view.against,
            [*self._session.studies.by_view.values()],
        )
        return drawn, fitted, studied
