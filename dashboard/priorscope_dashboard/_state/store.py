"""The one mutable state of a tab. Controls write to it, and views are drawn from it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import param

from priorscope._assessment.utilities import LOG_DENSITY, utilities_for
from priorscope._data.dataset import Dataset
from priorscope._data.prepare import prepare
from priorscope._data.source import Source
from priorscope._errors import PriorscopeError, quoted
from priorscope._runs.snapshot import Snapshot
from priorscope._settings import DataSettings
from priorscope_dashboard._state.fit import Fit
from priorscope_dashboard._state.pins import Pin, free_slot
from priorscope_dashboard._state.scene import Scene
from priorscope_dashboard._state.settings import PageSettings
from priorscope_dashboard._state.shelf import OwnData, open_for_tab, own_file_name, salvaged
from priorscope_dashboard._state.workbench import Workbench

_MOST_PROBLEMS = 6


class Store(param.Parameterized):
    revision = param.Integer(0, doc="Rises with every change, accepted or refused.")

    def __init__(
        self, settings: PageSettings, problems: Sequence[str] = (), own: OwnData | None = None
    ) -> None:
        """`problems` are those found in the link that the settings came from."""
        super().__init__()
        self.own = own
        self.awaited: PageSettings | None = None  # a link's settings, until its file is uploaded
        self.workbench = Workbench(self._prepared)
        self.is_dark = False
        needs = ""
        try:
            self.data, more = salvaged(settings.data, own)
        except PriorscopeError as error:
            self.data, more = self._prepared(PageSettings().data), [f"source: {error}"]
            if (name := own_file_name(settings.data.source)) is not None:
                self.awaited, more, settings = (
                    settings,
                    [],
                    replace(settings.changed(tab="data"), pins=()),
                )
                needs = f"This link needs the file {quoted(name)}. Upload it, under that name. "
        self.settings = self._suited(replace(settings, data=self.data.settings), self.data)
        self.source = open_for_tab(self.settings.data, own)
        self.scene = Scene(self.data, self.settings.view)
        ignored = [*problems, *more][:_MOST_PROBLEMS]
        opening = "Part of the link was ignored, and the rest applies. " * bool(ignored)
        self.notice, self.notice_is_calm = needs + opening + " ".join(ignored), not ignored

    def _prepared(self, settings: DataSettings) -> Dataset:
        return prepare(open_for_tab(settings, self.own), settings)

    @staticmethod
    def _suited(settings: PageSettings, data: Dataset) -> PageSettings:
        if settings.contest.utility in utilities_for(data):
            return settings
        return replace(settings, contest=replace(settings.contest, utility=LOG_DENSITY))

    def start(self) -> None:
        self.workbench.follow(self.data, self.settings)
        self.revision += 1

    def change(self, **values: Any) -> None:
        """Apply the values, or refuse them all with a notice and keep the current work."""
        if (
            self.own
            and values.get("source") == self.own.settings.source != self.data.settings.source
        ):
            values = vars(self.own.settings) | values  # back to an upload, as it was left
        try:
            self.move_to(self.settings.changed(**values))
        except PriorscopeError as error:
            self.tell(f"{error} Nothing was changed.")

    def move_to(self, settings: PageSettings) -> None:
        source, data = self.source, self.data
        if settings.data != self.settings.data:
            source = open_for_tab(settings.data, self.own)
            data = prepare(source, settings.data)
            if source.is_blank and settings.data.source != self.settings.data.source:
                settings = settings.changed(tab="fit", edit="add")
        if replace(settings, view=self.settings.view) != self.settings or settings.view.lesson:
            self.awaited = None  # the visitor has moved on from the link
        self._settle(settings, source, data)

    def _settle(self, settings: PageSettings, source: Source, data: Dataset) -> None:
        self.settings, self.source, self.data = self._suited(settings, data), source, data
        if self.own and self.own.settings.source == settings.data.source:
            self.own = self.own.read_as(settings.data)
        self.scene, self.notice = Scene(data, settings.view), ""
        self.start()
        if self.scene.traced_name not in self.traceable():
            self.change(traced=None)

    def adopt(self, own: OwnData | None, source: Source, data: Dataset) -> None:
        """Turn to data that the Data view has prepared."""
        settings = self.settings.changed(**vars(data.settings), tab="fit")
        if self.awaited and self.awaited.data.source == data.settings.source:
            settings = replace(self.awaited, data=data.settings)
        self.awaited = None
        self.own = own
        self._settle(settings, source, data)

    def reopen(self, run: Snapshot, own: OwnData) -> None:
        assert own.source
        model, settings = run.model.settings, self.settings
        pin = Pin(free_slot(settings.pins), own.settings, model, run.sampler)
        shared = {k: v for k, v in vars(model).items() if k not in ("prior", "residual", "widths")}
        settings = settings.changed(
            **vars(own.settings),
            **shared,
            **vars(run.sampler),
            priors=(),
            tab="fit",
            pins=(*settings.pins, pin),
        )
        self.own, self.awaited = own, None
        self.workbench.pinned.keep(pin, run)
        self._settle(settings, own.source, run.model.data)

    def pin(self, key: str) -> None:
        run = next((fit.snapshot for fit in self.fits() if fit.key == key and not fit.pin), None)
        if run is None or not (run.state.is_final and run.has_draws):
            return
        try:
            pin = Pin(
                free_slot(self.settings.pins), self.settings.data, run.model.settings, run.sampler
            )
        except PriorscopeError as error:
            self.tell(str(error))
            return
        self.workbench.pinned.keep(pin, run)
        self.change(pins=(*self.settings.pins, pin))

    def unpin(self, key: str) -> None:
        self.change(pins=tuple(pin for pin in self.settings.pins if pin.key != key))

    def tell(self, notice: str, calm: bool = False) -> None:
        self.notice, self.notice_is_calm = notice, calm
        self.revision += 1

    def all_fits(self) -> list[Fit]:
        return self.workbench.fits(self.settings.models(self.data.is_regression))

    def fits(self) -> list[Fit]:
        """Those that can share the plots' axes."""
        return [fit for fit in self.all_fits() if fit.shares_axes(self.data)]

    def traceable(self) -> list[str]:
        runs = [fit.snapshot for fit in self.fits() if fit.snapshot]
        names = [name for run in runs for name in run.model.variables]
        return list(dict.fromkeys([*self.scene.output_labels, *names]))
