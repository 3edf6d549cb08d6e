"""Bring a table, see how it was read, and give its columns their roles."""

from collections.abc import Callable

from priorscope._data import OFFER_TO_FILL, Roles
from priorscope._errors import so_many
from priorscope._settings import DataSettings
from priorscope._tables import MOST_BYTES
from priorscope_dashboard._browser.picture import Placed, picture_of
from priorscope_dashboard._controls.data import draft_controls
from priorscope_dashboard._html import render
from priorscope_dashboard._session.attempts import Attempt
from priorscope_dashboard._session.own_data import own_file_name, titles_of
from priorscope_dashboard._session.recovery import EVERYTHING
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.uploads import Uploads
from priorscope_dashboard._views.base import Shown

_FIRST_ROWS = 6
_LAST_ROWS = 2
_LONGEST_CELL = 60


class DataView:
    def __init__(self, state: PageState, uploads: Uploads) -> None:
        self._state = state
        self._uploads = uploads

    def prepare(self, columns: int) -> Callable[[], Shown]:
        state = self._state
        draft = self._uploads.draft
        controls = render(
            "data_controls",
            offer_to_fill=OFFER_TO_FILL,
            state=state,
            attempt=draft.attempt,
            is_reading=self._uploads.is_busy,
            kept=titles_of(state.kept.sources),
            own_file_name=own_file_name,
            everything=EVERYTHING,
            sections=draft_controls(draft),
            megabytes=MOST_BYTES // 2**20,
        )
        shown = draft.attempt, draft.settings.data, ""
        if draft.attempt.source is None:
            shown = state.attempt, state.settings.data, state.data.title
        return lambda: Shown(
            controls, picture_of([Placed("preview", _preview(*shown, columns > 2))])
        )


def _role(name: str, roles: Roles | None, settings: DataSettings) -> str:
    if roles is None:
        return ""
    members = {
        "target": roles.target,
        "input": roles.inputs,
        "groups": roles.groups,
        "folds": (settings.fold_by,),
        "weights": (roles.weight,),
        "exposure": (settings.exposure,),
        "split": (roles.split,),
        "left out": tuple(roles.set_aside),
    }
    return next((role for role, names in members.items() if name in names), "not used")


def _cell(value: object) -> str | None:
    if value is None or value != value:
        return None
    return f"{value:.10g}" if isinstance(value, float) else str(value)[:_LONGEST_CELL]


def _preview(attempt: Attempt, settings: DataSettings, in_use: str, is_wide: bool) -> str:
    """`in_use` names the data that are shown for want of a draft that can be read."""
    if attempt.source is None or attempt.source.is_blank:
        return ""
    table = attempt.source.table
    dates = attempt.data.coding.dates if attempt.data else {}
    columns = []
    for name, (labels, gaps) in attempt.tallies.items():
        role = _role(name, attempt.roles, settings)
        kind: str = (
            dates[name].kind if name in dates else so_many(labels, "label") if labels else "numbers"
        )
        style = "unused" if role in ("left out", "not used") else role
        kind += f", {gaps:,} missing" if gaps else ""
        columns.append((name, role, f"{style} words" if labels else style, kind))
    every = range(len(table))
    places = sorted({*every[:_FIRST_ROWS], *every[-_LAST_ROWS:]})
    rows = {place: [*map(_cell, table.iloc[place, : len(columns)])] for place in places}
    return render(
        "data_preview",
        in_use=in_use,
        shape=table.shape,
        columns=columns,
        rows=rows,
        is_wide=is_wide,
    )
