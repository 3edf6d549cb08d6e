"""A row with one part for each fit, built once and redrawn only when its content changes."""

from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

import panel as pn

from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.scene import PlotContext
from priorscope_dashboard._views.figures import COLUMN_STYLE


class Part(Protocol):
    @property
    def layout(self) -> pn.viewable.Viewable: ...

    def draw(self, fit: Fit, context: PlotContext) -> None: ...


class View(Protocol):
    @property
    def layout(self) -> pn.viewable.Viewable: ...

    def refresh(self, fits: list[Fit], context: PlotContext) -> bool:
        """Bring the view up to date. Returns whether anything changed."""


SomePart = TypeVar("SomePart", bound=Part)


class Freshness:
    """Remembers what each fit's part last showed."""

    def __init__(self) -> None:
        self._shown: dict[str, object] = {}

    def renew(self, fit: Fit, context: PlotContext) -> bool:
        """Whether the part is out of date. It then counts as drawn."""
        stamp = fit.stamp, context
        stale = self._shown.get(fit.key) != stamp
        self._shown[fit.key] = stamp
        return stale

    def forget(self, key: str) -> None:
        self._shown.pop(key, None)


class PerFit(Generic[SomePart]):
    def __init__(self, build: Callable[[Fit], SomePart]) -> None:
        self.layout = pn.Row(sizing_mode="stretch_width", margin=0)
        self._build = build
        self._parts: dict[str, SomePart] = {}
        self._freshness = Freshness()

    def refresh(self, fits: list[Fit], context: PlotContext) -> bool:
        rearranged = [fit.key for fit in fits] != list(self._parts)
        if rearranged:
            for key in self._parts.keys() - {fit.key for fit in fits}:
                self._freshness.forget(key)
            self._parts = {fit.key: self._parts.get(fit.key) or self._build(fit) for fit in fits}
        stale = [fit for fit in fits if self._freshness.renew(fit, context)]
        for fit in stale:
            self._parts[fit.key].draw(fit, context)
        if rearranged:
            self.layout.objects = [part.layout for part in self._parts.values()]
        return rearranged or bool(stale)


class Aside:
    """Fills the maximum-likelihood column, which has no chains, with something else."""

    def __init__(self, content: pn.viewable.Viewable) -> None:
        self.layout = pn.Column(content, styles=COLUMN_STYLE, sizing_mode="stretch_width", margin=0)

    def draw(self, fit: Fit, context: PlotContext) -> None:
        """The content looks after itself."""


class Rebuilt:
    """Holds a view whose plots must be made afresh when their axes change."""

    def __init__(self) -> None:
        self.layout = pn.Column(sizing_mode="stretch_width", margin=(4, 0, 0, 0))
        self._view: View | None = None
        self._structure: object = None

    def refresh(
        self, structure: object, build: Callable[[], View], fits: list[Fit], context: PlotContext
    ) -> bool:
        if self._view is None or structure != self._structure:
            self._view, self._structure = build(), structure
        changed = self._view.refresh(fits, context)
        if self.layout.objects != [self._view.layout]:
            self.layout.objects = [self._view.layout]
        return changed
