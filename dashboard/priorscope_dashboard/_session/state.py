"""The one mutable state of a tab. Controls write to it, and views are drawn from it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import param

from priorscope._data.dataset import Dataset
from priorscope._data.prepare import prepare
from priorscope._data.source import Source
from priorscope._errors import PriorscopeError
from priorscope._runs.scheduler import Visitor
from priorscope._settings.data import DataSettings
from priorscope._settings.studies import LOG_DENSITY
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.kept import KeptWork
from priorscope_dashboard._session.own_data import (
    OwnData,
    OwnFiles,
    open_for_tab,
    own_file_name,
    salvaged,
    without_fingerprint,
)
from priorscope_dashboard._session.pins import Pin, free_slot
from priorscope_dashboard._session.runs import SessionRuns
from priorscope_dashboard._session.scene import PlotContext
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.setups import Setups
from priorscope_dashboard._session.view_settings import TIED_TO_DATA, ViewSettings

_MOST_PROBLEMS = 6
# While a file is awaited, these are about the data that stand in for it.
_OF_THE_DATA_IN_SIGHT = {*DataSettings.fields(), *TIED_TO_DATA, "tab", "utility", "edit"} - {
    "standardize"
}


class PageState(param.Parameterized):
    revision = param.Integer(0, doc="Rises with every change, accepted or refused.")

    def __init__(
        self, settings: PageSettings, problems: Sequence[str] = (), own: OwnData | None = None
    ) -> None:
        """`problems` are those found in the link that the settings came from."""
        super().__init__()
        visitor = Visitor()
        self.files, self.kept = OwnFiles(visitor), KeptWork()
        self.runs = SessionRuns(self.files, visitor, partial(self.tell, calm=True))
        self.awaited: PageSettings | None = None  # what to show once its file is here
        self.is_dark = False
        self.notice, self.notice_is_calm = "", True
        self.setups = Setups(self.kept)
        if own:
            self.files.add(own)
        if self.files.lacks(settings.data.source):
            self.awaited = settings
            settings = _while_awaiting(settings, PageSettings().data)
        try:
            self.data, more = salvaged(settings.data, self.files.get(settings.data.source))
        except PriorscopeError as error:
            self.data, more = salvaged(PageSettings().data, None)[0], [f"source: {error}"]
        self.settings = _suited(replace(settings, data=self.data.settings), self.data)
        self.source = open_for_tab(self.settings.data, self.own)
        if (own or self.settings.data.is_edited) and not settings.view.lesson:
            self.setups.remember(self.settings.data, in_browser=False)
        self.context = PlotContext(self.data, self.settings.view)
        self._link_problems, self._is_link_checked = [*problems, *more], False
        self._tell_link_problems()

    @property
    def own(self) -> OwnData | None:
        """The visitor's own data, if those are in sight."""
        return self.files.get(self.settings.data.source)

    @property
    def wanted(self) -> PageSettings:
        """What the visitor has asked for, even if its file is still to come."""
        return self.awaited or self.settings

    def is_awaiting(self, source: str) -> bool:
        return self.awaited is not None and self.awaited.data.source == source

    def start(self) -> None:
        self.runs.follow(self.data, self.settings)
        for source in filter(self.files.lacks, self.wanted.sources):
            self.kept.fetch(source, own_file_name(source) or "")
        self._drop_unknown_names()
        self.revision += 1

    def _drop_unknown_names(self) -> None:
        """In a link such a name is a mistake. Later it has only lapsed with a change."""
        is_from_link = not (self._is_link_checked or self.awaited)
        self._is_link_checked = self._is_link_checked or is_from_link
        titles = [fit.title for fit in self.all_fits()]
        if unknown := self.context.unknown_names(self.traceable(), titles):
            view = self.settings.view.with_values(self.context.without(unknown))
            self.settings, self.context = (
                replace(self.settings, view=view),
                PlotContext(self.data, view),
            )
            if is_from_link:
                self._link_problems += [f"{field}: {why}" for field, why in unknown.items()]
                self._tell_link_problems()

    def _tell_link_problems(self) -> None:
        if problems := " ".join(self._link_problems[:_MOST_PROBLEMS]):
            self.tell(f"Part of the link was ignored, and the rest applies. {problems}")

    def change(self, **values: Any) -> None:
        """Apply the values, or refuse them all with a notice and keep the current work."""
        source = values.get("source", self.settings.data.source)
        if (
            len(values) == 1
            and source != self.settings.data.source
            and (setup := self.setup(source))
        ):
            values = vars(setup) | {"standardize": self.settings.data.standardize}
        try:
            if "source" in values:
                self.move_to(self.settings.changed(**values))
            else:
                self._adjust(values)
        except PriorscopeError as error:
            self.tell(f"{error} Nothing was changed.")

    def _adjust(self, values: dict[str, Any]) -> None:
        before, awaited = self.settings.data, self.awaited
        may_overwrite = self.other_kept_edits is None
        if awaited:
            shared = {k: v for k, v in values.items() if k not in _OF_THE_DATA_IN_SIGHT}
            awaited = awaited.changed(**shared) if shared else awaited
        self._show(self.settings.changed(**values), awaited)
        after = self.settings.data
        is_own_work = bool(self.own or after.is_edited or before.is_edited)
        if after != before and is_own_work and not self.settings.view.lesson:
            self.setups.remember(after, in_browser=may_overwrite)
            self.revision += 1

    def move_to(self, settings: PageSettings) -> None:
        """If its file is not in this tab, wait for that, and ask the browser for it."""
        source = settings.data.source
        if self.files.lacks(source):
            self.kept.fetch(source, own_file_name(source) or "", again=True)
            self._show(_while_awaiting(settings, self.settings.data), settings)
        else:
            self._show(settings, None)

    def _show(self, settings: PageSettings, awaited: PageSettings | None) -> None:
        source, data = self.source, self.data
        if settings.data != self.settings.data:
            source = open_for_tab(settings.data, self.files.get(settings.data.source))
            data = prepare(source, settings.data)
            is_new = settings.data.source != self.settings.data.source
            if source.is_blank and is_new:
                settings = settings.changed(tab="fit", edit="add")
        if self.awaited:  # so that its roles still apply if the file comes later
            self.setups.remember(self.awaited.data, in_browser=False)
        self.awaited = awaited
        self._settle(settings, source, data)

    def _settle(self, settings: PageSettings, source: Source, data: Dataset) -> None:
        self.settings, self.source, self.data = _suited(settings, data), source, data
        self.context, self.notice = PlotContext(data, settings.view), ""
        self.start()

    def setup(self, source: str) -> DataSettings | None:
        """The roles and edits with which a data set was left, or that a link wants for it."""
        if self.is_awaiting(source):
            return self.wanted.data
        return self.setups.get(source)

    def missing_namesake(self, source: str) -> str | None:
        """A file that a link asked for, and that has this one's name but not its fingerprint."""
        asked = [*self.wanted.sources, *self.setups]
        missing = (
            each for each in asked if self.files.lacks(each) and not self.kept.has_file(each)
        )
        namesakes = (
            each for each in missing if without_fingerprint(each) == without_fingerprint(source)
        )
        return None if source in asked else next(namesakes, None)

    @property
    def other_kept_edits(self) -> DataSettings | None:
        """The browser's edits of the data in sight, if this tab came by another way to them."""
        if self.awaited or self.settings.view.lesson:
            return None
        return self.setups.other_edits(self.settings.data)

    def adopt(self, source: Source, data: Dataset, in_place_of: str | None = None) -> None:
        """Turn to data that were prepared in the background."""
        name = data.settings.source
        wanted = self.wanted.with_source_renamed(in_place_of or name, name)
        self.setups.forget(in_place_of or name, in_browser=False)
        is_awaited = self.awaited is not None and wanted.data.source == name
        if not is_awaited:
            wanted = self.settings.changed(**vars(data.settings), tab="fit", pins=wanted.pins)
        has_other_edits = name == self.settings.data.source and self.other_kept_edits
        may_overwrite = not (is_awaited or has_other_edits)
        self.awaited = None
        self._settle(replace(wanted, data=data.settings), source, data)
        if self.own or data.settings.is_edited:
            self.setups.remember(data.settings, may_overwrite or self.kept.setup(name) is None)
            self.revision += 1

    def reopen(self, own: OwnData) -> None:
        """Show a saved run as a pin, with its data in place."""
        assert own.source and own.run
        run, pins = own.run, self.settings.pins
        if not any(self.files.saved_run(each) is run for each in pins):
            pins = (*pins, Pin(free_slot(pins), own.settings, run.model.settings, run.sampler))
        model = vars(run.model.settings)
        shared = {k: v for k, v in model.items() if k not in ("prior", "residual", "widths")}
        settings = self.settings.changed(
            **vars(own.settings), **shared, **vars(run.sampler), priors=(), tab="fit", pins=pins
        )
        self.awaited = None
        self.setups.remember(own.settings)
        self._settle(settings, own.source, run.model.data)

    def pin(self, key: str) -> None:
        run = next((fit.snapshot for fit in self.fits() if fit.key == key and not fit.pin), None)
        if run is None or not (run.state.is_final and run.has_draws):
            return
        try:
            pin = Pin(
                free_slot(self.settings.pins), self.settings.data, run.model.settings, run.sampler
            )
            self.runs.pinned.keep(pin, run)
        except PriorscopeError as error:
            self.tell(str(error))
            return
        self.change(pins=(*self.settings.pins, pin))

    def unpin(self, key: str) -> None:
        self.change(pins=tuple(pin for pin in self.settings.pins if pin.key != key))

    def tell(self, notice: str, calm: bool = False) -> None:
        self.notice, self.notice_is_calm = notice, calm
        self.revision += 1

    def all_fits(self) -> list[Fit]:
        return self.runs.fits(self.settings.models(self.data))

    def fits(self) -> list[Fit]:
        """Those that can share the plots' axes."""
        return [fit for fit in self.all_fits() if fit.shares_axes(self.data)]

    def traceable(self) -> list[str]:
        runs = [fit.snapshot for fit in self.fits() if fit.snapshot]
        names = [name for run in runs for name in run.model.variables]
        return list(dict.fromkeys([*self.context.output_labels, *names]))

    def close(self) -> None:
        self.runs.close()
        for source in self.files:
            self.files.remove(source)


def _suited(settings: PageSettings, data: Dataset) -> PageSettings:
    if settings.comparison.utility in data.likelihood.utilities:
        return settings
    return replace(settings, comparison=replace(settings.comparison, utility=LOG_DENSITY))


def _while_awaiting(settings: PageSettings, data: DataSettings) -> PageSettings:
    """The same settings on data that are at hand, in the view that takes files."""
    unnamed = {name: getattr(ViewSettings, name) for name in TIED_TO_DATA}
    return replace(settings.changed(**unnamed, tab="data"), data=data)
