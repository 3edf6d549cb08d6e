"""The one mutable state of a tab. Controls write to it, and views are drawn from it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import param

from priorscope._data import CANVASES, Dataset, Source
from priorscope._errors import PriorscopeError, unknown
from priorscope._inference import refusal
from priorscope._plots import Fit, PlotContext, with_priors
from priorscope._runs import Visitor
from priorscope._settings import LOG_DENSITY, DataSettings, ModelSettings
from priorscope_dashboard._session.attempts import Attempt, attempt_with, salvaged
from priorscope_dashboard._session.background import Background
from priorscope_dashboard._session.default_model import suited_to
from priorscope_dashboard._session.kept import KeptWork
from priorscope_dashboard._session.left_beliefs import LeftBeliefs
from priorscope_dashboard._session.own_data import (
    OwnData,
    OwnFiles,
    own_file_name,
    without_fingerprint,
)
from priorscope_dashboard._session.pins import Pin, free_slot
from priorscope_dashboard._session.runs import SessionRuns
from priorscope_dashboard._session.settings import SET_FOR_EACH_MODEL, PageSettings
from priorscope_dashboard._session.setups import Setups
from priorscope_dashboard._session.view_settings import TIED_TO_DATA, ViewSettings

_MOST_PROBLEMS = 6
# While a file is awaited, these are about the data that stand in for it.
_OF_THE_DATA_IN_SIGHT = {*DataSettings.fields(), *TIED_TO_DATA, "tab", "utility", "edit"}
_OF_THE_DATA_IN_SIGHT = (_OF_THE_DATA_IN_SIGHT | {"beliefs", "beliefs_off"}) - {"standardize"}


class _Request(NamedTuple):
    settings: PageSettings
    awaited: PageSettings | None
    is_edit: bool  # of the roles or the rows, by the visitor, and so to be remembered
    is_chosen: bool = False  # the visitor picked these data, and no link or lesson did


class PageState(param.Parameterized):
    revision = param.Integer(0, doc="Rises with every change, accepted or refused.")
    settings: PageSettings
    context: PlotContext
    attempt: Attempt
    source: Source
    data: Dataset

    def __init__(
        self, settings: PageSettings, problems: Sequence[str] = (), own: OwnData | None = None
    ) -> None:
        """`problems` are those found in the link that the settings came from."""
        super().__init__()
        self.visitor = visitor = Visitor()
        self.files = OwnFiles(visitor)
        self.kept = KeptWork()
        self.runs = SessionRuns(self.files, visitor, partial(self.tell, calm=True))
        self.awaited: PageSettings | None = None  # what to show once its file is here
        self.notice = ""
        self.notice_is_calm = True
        self.setups = Setups(self.kept)
        self._left_beliefs = LeftBeliefs(partial(self.tell, calm=True))
        self.preparing: Background[Attempt] = Background(visitor, "data")
        self._request: _Request | None = None  # whose data are being prepared
        if own:
            self.files.add(own)
        if self.files.lacks(settings.data.source):
            self.awaited = settings
            settings = _while_awaiting(settings, PageSettings().data)
        attempt, more = salvaged(settings.data, self.files.get(settings.data.source))
        self._take(settings, attempt)
        if (own or self.settings.data.is_edited) and not settings.view.lesson:
            self.setups.remember(self.settings.data, in_browser=False)
        self._link_problems = [*problems, *more]
        self._is_link_checked = False
        self._tell_link_problems()

    @property
    def own(self) -> OwnData | None:
        """The visitor's own data, if those are in sight."""
        return self.files.get(self.settings.data.source)

    @property
    def wanted(self) -> PageSettings:
        """What the visitor has asked for, even if its file is still to come."""
        return self.awaited or self.settings

    @property
    def latest(self) -> PageSettings:
        """The settings in sight, or those that will be once their data are prepared."""
        return self._request.settings if self._request else self.settings

    @property
    def heading_for(self) -> PageSettings:
        """What the visitor has asked for, even if its data are to come or to be prepared."""
        return (self._request.awaited or self._request.settings) if self._request else self.wanted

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
        if self.runs.is_starting:  # their parameters are not known yet
            return
        is_from_link = not (self._is_link_checked or self.awaited)
        self._is_link_checked = self._is_link_checked or is_from_link
        wrong = self.context.unknown_names(self.traceable())
        against = self.settings.view.against
        if against and against not in (titles := [fit.title for fit in self.all_fits()]):
            wrong["against"] = str(unknown("run", against, titles))
        if wrong:
            view = self.settings.view.with_values(self.context.without(wrong))
            self.settings = replace(self.settings, view=view)
            self.context = PlotContext(self.data, view, self.settings.stated)
            if is_from_link:
                self._link_problems += [f"{field}: {why}" for field, why in wrong.items()]
                self._tell_link_problems()

    def _tell_link_problems(self) -> None:
        if problems := " ".join(self._link_problems[:_MOST_PROBLEMS]):
            self.tell(f"Part of the link was ignored, and the rest applies. {problems}")

    def change(self, **values: Any) -> None:
        """Apply the values, or refuse them all with a notice and keep the current work."""
        latest = self.latest
        source = values.get("source", latest.data.source)
        if len(values) == 1 and source != latest.data.source and (setup := self.setup(source)):
            values = vars(setup) | {"standardize": latest.data.standardize}
        try:
            if "source" in values:
                self.move_to(latest.changed(**values), is_chosen="priors" not in values)
                return
            awaited = self._request.awaited if self._request else self.awaited
            shared = {k: v for k, v in values.items() if k not in _OF_THE_DATA_IN_SIGHT}
            awaited = awaited.changed(**shared) if awaited and shared else awaited
            settings = latest.changed(**values)
            is_edit = settings.data != latest.data or bool(self._request and self._request.is_edit)
            self._ask_for(_Request(settings, awaited, is_edit, is_chosen=is_edit))
        except PriorscopeError as error:
            self.tell(f"{error} Nothing was changed.")

    def move_to(self, settings: PageSettings, is_chosen: bool = False) -> None:
        """If its file is not in this tab, wait for that, and ask the browser for it."""
        source = settings.data.source
        if self.files.lacks(source):
            self.kept.fetch(source, own_file_name(source) or "", again=True)
            self._ask_for(_Request(_while_awaiting(settings, self.settings.data), settings, False))
        else:
            self._ask_for(_Request(settings, None, False, is_chosen))

    def _ask_for(self, request: _Request) -> None:
        """Other data are prepared in the background, and the present picture stays meanwhile."""
        wanted = request.settings.data
        before = self.latest.data
        if self.awaited:  # so that its roles still apply if the file comes later
            self.setups.remember(self.awaited.data, in_browser=False)
        self._request = request
        self.notice = ""
        if wanted == self.settings.data:
            self._grant(request, self.attempt)
        elif wanted != before:
            self.preparing.start(partial(attempt_with, wanted, self.files.get(wanted.source)))

    def poll(self) -> None:
        """Take in the data and the models that have been made in the background."""
        try:
            if (attempt := self.preparing.collect()) and self._request:
                if attempt.problem:
                    raise PriorscopeError(attempt.problem)
                if attempt.own:  # which may have been read in another way
                    self.files.add(attempt.own)
                self._grant(self._request, attempt)
        except PriorscopeError as error:
            self._request = None
            self.tell(f"{error} Nothing was changed.")
        if self.runs.poll() and not self.runs.is_starting:
            self._drop_unknown_names()
            self.revision += 1

    def _grant(self, request: _Request, attempt: Attempt) -> None:
        before = self.settings.data
        settings = request.settings
        may_overwrite = not self.other_kept_edits
        after = settings.data
        if request.is_chosen and after.source in CANVASES and after.source != before.source:
            settings = settings.changed(tab="fit")
        if request.is_chosen and attempt.data:
            settings = self._with_suited_model(settings, attempt)
        self._settle(settings, attempt, request.awaited)
        is_own_work = bool(self.own or after.is_edited or before.is_edited)
        if request.is_edit and after != before and is_own_work and not settings.view.lesson:
            self.setups.remember(after, in_browser=may_overwrite)
            self.revision += 1

    def _with_suited_model(self, settings: PageSettings, attempt: Attempt) -> PageSettings:
        suited = suited_to(settings, self.attempt, attempt)
        if suited.priors != settings.priors:
            self.tell(
                "Your table starts with the default model. Choose other priors to compare.",
                calm=True,
            )
        return suited

    def _take(self, settings: PageSettings, attempt: Attempt) -> None:
        assert attempt.source and attempt.data
        self.attempt = attempt
        self.source = attempt.source
        self.data = attempt.data
        self.settings = _suited(replace(settings, data=self.data.settings), self.data)
        kept = vars(self).get("context")  # with all that it has worked out
        stated = self.settings.stated
        is_same = kept and (kept.view, list(kept.stated.items())) == (
            self.settings.view,
            list(stated.items()),
        )
        if not (is_same and kept and kept.data is self.data):
            self.context = PlotContext(self.data, self.settings.view, stated)
        self.models = self.settings.models(self.data)

    def _settle(
        self, settings: PageSettings, attempt: Attempt, awaited: PageSettings | None = None
    ) -> None:
        self.preparing.cancel()
        self._request = None
        if attempt.data and not (self.awaited or awaited):
            settings = self._left_beliefs.suited(self.settings, self.data, settings, attempt.data)
        self.awaited = awaited
        self._take(settings, attempt)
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
            name for name in asked if self.files.lacks(name) and not self.kept.has_file(name)
        )
        namesakes = (
            name for name in missing if without_fingerprint(name) == without_fingerprint(source)
        )
        return None if source in asked else next(namesakes, None)

    @property
    def other_kept_edits(self) -> DataSettings | None:
        """The browser's edits of the data in sight, if this tab came by another way to them."""
        if self.awaited or self.settings.view.lesson:
            return None
        return self.setups.other_edits(self.settings.data)

    def adopt(self, attempt: Attempt, in_place_of: str | None = None) -> None:
        """Turn to data that were prepared in the background."""
        assert attempt.data
        data = attempt.data
        name = attempt.data.settings.source
        self.notice = ""
        wanted = self.wanted.with_source_renamed(in_place_of or name, name)
        self.setups.forget(in_place_of or name, in_browser=False)
        is_awaited = self.awaited is not None and wanted.data.source == name
        if not is_awaited:
            wanted = self.settings.changed(**vars(data.settings), tab="fit", pins=wanted.pins)
            wanted = self._with_suited_model(wanted, attempt)
        has_other_edits = name == self.settings.data.source and self.other_kept_edits
        may_overwrite = not (is_awaited or has_other_edits)
        self._settle(wanted, attempt)
        if self.own or data.settings.is_edited:
            self.setups.remember(data.settings, may_overwrite or self.kept.setup(name) is None)
            self.revision += 1

    def reopen(self, attempt: Attempt) -> None:
        """Show a saved run as a pin, with its data in place."""
        own = attempt.own
        assert own and own.run
        run = own.run
        pins = self.settings.pins
        if not any(self.files.saved_run(other) is run for other in pins):
            pins = (*pins, Pin(free_slot(pins), own.settings, run.model.settings, run.sampler))
        names = (name for name in ModelSettings.fields() if name not in SET_FOR_EACH_MODEL)
        shared = {name: getattr(run.model.settings, name) for name in names} | {"beliefs_off": ()}
        shared |= self.settings.ticks_for(run.model.settings)
        settings = self.settings.changed(
            **vars(own.settings), **shared, **vars(run.sampler), priors=(), tab="fit", pins=pins
        ).changed(maximum_likelihood=False)
        self.setups.remember(own.settings)
        self._settle(settings, attempt)

    def pin(self, key: str) -> None:
        run = next(
            (fit.snapshot for fit in with_priors(self.fits()) if fit.key == key and not fit.pin),
            None,
        )
        if self.preparing.is_pending or run is None or not (run.state.is_final and run.has_draws):
            return
        try:
            pin = Pin(
                free_slot(self.latest.pins), self.settings.data, run.model.settings, run.sampler
            )
            self.runs.pinned.keep(pin, run)
        except PriorscopeError as error:
            self.tell(str(error))
            return
        self.change(pins=(*self.latest.pins, pin))

    @property
    def has_baseline(self) -> bool:
        """Whether a model with no hidden units is ticked, or is pinned on the data in sight."""
        pinned = [pin.model for pin in self.settings.pins if pin.data == self.settings.data]
        return any(not model.hidden for model in (*self.models, *pinned))

    def pin_baseline(self) -> None:
        """A model with no hidden units, under the first ticked prior that allows that."""
        latest = self.latest
        linear = (
            replace(model.without_beliefs, hidden=0).by_mcmc
            for model in (*latest.models(self.data), ModelSettings("gaussian"))
            if model.uses("hidden")
        )
        model = next(
            model for model in linear if not refusal(self.data, model, latest.sampler.method)
        )
        pin = Pin(free_slot(latest.pins), self.settings.data, model, latest.sampler)
        self.change(pins=(*latest.pins, pin))

    def unpin(self, key: str) -> None:
        self.change(pins=tuple(pin for pin in self.latest.pins if pin.key != key))

    def tell(self, notice: str, calm: bool = False) -> None:
        self.notice = notice
        self.notice_is_calm = calm
        self.revision += 1

    def all_fits(self) -> list[Fit]:
        return self.runs.fits(self.models)

    def fits(self) -> list[Fit]:
        """Those that can share the plots' axes."""
        return [fit for fit in self.all_fits() if fit.shares_axes(self.data)]

    def show_next_step(self) -> None:
        """Paused chains take one. Any others are replayed from the end of their warm-up."""
        if self.runs.paused and not self.runs.finished:
            self.change(chain_step=None)
            self.runs.step()
        else:
            self.change(chain_step=(self.latest.view.chain_step or 0) + 1)

    def traceable(self) -> list[str]:
        runs = [fit.snapshot for fit in with_priors(self.fits()) if fit.snapshot]
        names = [name for run in runs for name in run.model.variables]
        return list(dict.fromkeys([*self.context.output_labels, *names]))

    def close(self) -> None:
        self.preparing.cancel()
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
    return replace(settings.changed(**unnamed, beliefs=(), beliefs_off=(), tab="data"), data=data)
