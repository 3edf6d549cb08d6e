"""Bring a table, see how it was read, and give its columns their roles."""

from collections.abc import Callable
from html import escape

import pandas as pd
import panel as pn

from priorscope._data.dataset import Dataset
from priorscope._data.input_coding import is_text
from priorscope._data.roles import Roles
from priorscope._settings.data import DataSettings
from priorscope_dashboard._browser.markup import Markup, button
from priorscope_dashboard._browser.table_input import TableInput
from priorscope_dashboard._controls.data import draft_controls
from priorscope_dashboard._session.draft import Attempt
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.own_data import own_file_name, titles_of
from priorscope_dashboard._session.recovery import EVERYTHING
from priorscope_dashboard._session.scene import PlotContext
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.uploads import Uploads
from priorscope_dashboard._views.banners import strip

_ROWS, _COLUMNS, _LONGEST_CELL = 8, 60, 60


class DataView:
    def __init__(self, state: PageState, uploads: Uploads, act: Callable[[str], None]) -> None:
        self._state, self._uploads = state, uploads
        self._status = Markup(act, sizing_mode="stretch_width", margin=(4, 5, 0, 5))
        self._preview = Markup(sizing_mode="stretch_width", margin=(0, 5))
        self._shown: object = None
        self._kept = Markup(act, sizing_mode="stretch_width", margin=(0, 5))
        self.layout = pn.Column(
            TableInput(sizing_mode="stretch_width", margin=(4, 5)),
            self._kept,
            self._status,
            draft_controls(uploads.draft),
            self._preview,
            sizing_mode="stretch_width",
            margin=0,
            css_classes=["data-view"],
        )

    def refresh(self, fits: list[Fit], context: PlotContext) -> bool:
        state, draft, kept = self._state, self._uploads.draft, _kept_work(self._state)
        shown = draft.revision, self._uploads.is_busy, kept
        if shown == self._shown:
            return False
        self._shown, attempt, self._kept.html = shown, draft.attempt, kept
        read = attempt.data or (attempt.source and attempt.source.reading)
        listed = "".join(f"<li>{escape(note)}</li>" for note in read.notes) if read else ""
        self._status.html = self._standing() + f'<ul class="notes">{listed}</ul>' * bool(listed)
        if attempt.source:
            self._preview.html = _preview(attempt, draft.settings.data, "The")
        else:
            in_use = Attempt(state.own, state.source, state.data)
            opening = f"Still in use: {escape(state.data.title)}. Its"
            self._preview.html = _preview(in_use, state.settings.data, opening)
        return True

    def _standing(self) -> str:
        attempt = self._uploads.draft.attempt
        if self._uploads.is_busy:
            return strip("Reading…")
        back = button("Dismiss", "discard", tip="Go back to the data in use.")
        if attempt.problem or not attempt.data:
            text = f"{escape(attempt.problem)} <b>The present runs are untouched.</b>"
            return f'<div role="alert">{strip(text, back, style="caution")}</div>'
        if attempt.data is self._state.data:
            return strip(_summary(attempt.data), button("In use", "accept", "primary", False))
        return strip(_summary(attempt.data), back, button("Fit these data", "accept", "primary"))


def _kept_work(state: PageState) -> str:
    if state.kept.is_empty:
        return ""
    chips = []
    for source, name in titles_of(state.kept.sources).items():
        title = escape(name) + ("" if own_file_name(source) else ", edited")
        is_open = source == state.settings.data.source
        show = button("Open", f"open {source}", "tiny", enabled=not is_open)
        forget = button("Forget", f"forget {source}", "tiny")
        chips.append(f'<span class="chip">{title}{show}{forget}</span>')
    label = "Kept in this browser:" if chips else "Your pins or settings are kept in this browser."
    forget = button("Forget all my work", f"forget {EVERYTHING}", "tiny")
    return (
        f'<div class="chips kept"><span class="muted">{label}</span>{"".join(chips)}{forget}</div>'
    )


def _summary(data: Dataset) -> str:
    classes = "" if (not data.likelihood.is_categorical) else f" ({len(data.output_names)} classes)"
    inputs = len(data.coding.sources)
    text = (
        f"{data.task.capitalize()} of {', '.join(data.target)}{classes} from {inputs} "
        f"input{'s' * (inputs > 1)}. Rows: {len(data.train):,} to train, {len(data.test):,} to "
        f"test, {data.rows_dropped:,} dropped."
    )
    return f"<b>{escape(data.title)}.</b> {escape(text)}"


def _role(name: str, roles: Roles | None, fold_by: str | None) -> tuple[str, str]:
    """A style and a word."""
    if roles is None:
        return "", ""
    for members, role in (roles.target, "target"), (roles.inputs, "input"):
        if name in members:
            return role, role
    for role, names in {
        "groups": roles.groups,
        "folds": (fold_by,),
        "split": (roles.split,),
    }.items():
        if name in names:
            return "", role
    return "unused", "left out" if name in roles.set_aside else "not used"


def _cell(value: object) -> str:
    if value is None or value != value:
        return '<i class="muted">missing</i>'
    return escape(f"{value:.10g}" if isinstance(value, float) else str(value)[:_LONGEST_CELL])


def _preview(attempt: Attempt, settings: DataSettings, opening: str) -> str:
    source, roles = attempt.source, attempt.roles(settings)
    if source is None or source.is_blank:
        return ""
    dates = attempt.data.coding.dates if attempt.data else {}
    table: pd.DataFrame = source.table.iloc[:, :_COLUMNS]
    head, styles = "<th>Row</th>", []
    for name, column in table.items():
        style, role = _role(str(name), roles, settings.fold_by)
        kind = f"{column.nunique():,} labels" if is_text(column) else "numbers"
        kind = dates[str(name)].kind if name in dates else kind
        gaps = f", {column.isna().sum():,} missing" * bool(column.isna().any())
        styles.append(f"{style} {'words' * is_text(column)}")
        head += (
            f'<th class="{styles[-1]}"><b>{escape(str(name))}</b><br>{role}<br>{kind}{gaps}</th>'
        )
    places = sorted(
        {*range(min(_ROWS - 2, len(table))), *range(max(len(table) - 2, 0), len(table))}
    )
    body = "".join(
        f'<tr><th scope="row">{place + 1:,}</th>'
        + "".join(
            f'<td class="{style}">{_cell(cell)}</td>'
            for style, cell in zip(styles, table.iloc[place], strict=True)
        )
        + "</tr>"
        for place in places
    )
    total = source.table.shape[1]
    shown = f"{opening} first and last of {len(table):,} rows"
    shown += f", in {_COLUMNS} of {total:,} columns" * (total > _COLUMNS)
    return (
        f'<div class="preview"><table><caption>{shown}</caption><tr>{head}</tr>{body}</table></div>'
    )
