"""Tie widgets to the state: an edit changes the settings, and the settings set the widgets."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, TypeVar

import panel as pn
import panel_material_ui as pmui

from priorscope._settings import Choice, Columns, Field, Listed, Number, Switch
from priorscope_dashboard._session.draft import Draft
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.state import PageState

Widget = TypeVar("Widget", bound=pn.viewable.Viewable)
Bound = TypeVar("Bound", PageState, Draft)
STRETCH: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": (7, 10)}
FOLDED: dict[str, Any] = STRETCH | {"margin": (7, 3)}
# A button's tooltip opens over its neighbour, which must stay clickable.
CLICK_THROUGH = ".MuiTooltip-popper, .MuiTooltip-popper * { pointer-events: none !important; }"
_UNSET = " "  # no column is so named, since names are stripped
_SMALL_CHIPS = """
.MuiChip-root { height: 22px !important; font-size: 13px !important; }
.MuiChip-label { padding: 0 8px !important; }
.MuiChip-deleteIcon { font-size: 16px !important; }
.MuiSelect-select > div { gap: 3px !important; }
.MuiSelect-select { min-height: 22px !important; padding-block: 7px !important; }
label[data-shrink="false"] { transform: translate(14px, 8px) !important; }
"""


def described(name: str) -> dict[str, Any]:
    field = PageSettings.field_of(name)
    return {"label": field.label, "description": field.help, "css_classes": [f"control-{name}"]}


def limits(name: str) -> Number:
    field = PageSettings.field_of(name)
    assert isinstance(field, Number)
    return field


class Binder(Generic[Bound]):
    def __init__(self, state: Bound) -> None:
        self.state: Bound = state
        self._followers: list[Callable[[], None]] = []
        self._following = False
        state.param.watch(lambda _: self._follow(), "revision")

    def _follow(self) -> None:
        self._following = True
        try:
            with pn.io.hold():
                for follower in self._followers:
                    follower()
        finally:
            self._following = False

    def after_change(self, follower: Callable[[], None]) -> None:
        """Call this now and after every change. What it does to widgets is not an edit."""
        self._followers.append(follower)
        following, self._following = self._following, True
        try:
            follower()
        finally:
            self._following = following

    def show(self, widget: Widget, **parameters: Callable[[], Any]) -> Widget:
        """Keep each of the widget's named parameters at what its function returns."""

        def follow() -> None:
            wanted = {name: read() for name, read in parameters.items()}
            changed = {k: value for k, value in wanted.items() if getattr(widget, k) != value}
            if changed:
                widget.param.update(**changed)

        self.after_change(follow)
        return widget

    def on_edit(self, widget: Any, changes: Callable[[Any], Mapping[str, Any]]) -> None:
        def edited(event: Any) -> None:
            if not self._following:
                self.state.change(**changes(event.new))

        widget.param.watch(edited, "value")

    def bind(self, widget: Widget, name: str, **parameters: Callable[[], Any]) -> Widget:
        self.show(widget, **{"value": lambda: self.state.settings.get(name), **parameters})
        self.on_edit(widget, lambda value: {name: value})
        return widget

    def widget(
        self, name: str, layout: Mapping[str, Any] = STRETCH, **parameters: Callable[[], Any]
    ) -> Any:
        """The widget that suits a setting's field. Given `options`, a name gets a menu of them."""
        field = PageSettings.field_of(name)
        if isinstance(field, Switch):
            return self.bind(
                pmui.Switch(size="small", **described(name), **layout), name, **parameters
            )
        if isinstance(field, Choice):
            titled = {title: option for option, title in field.titles.items()}
            parameters = {"options": lambda: titled, **parameters}
        if "options" not in parameters:
            return self.show(self._typed(name, field, layout), **parameters)
        if isinstance(field, Columns | Listed):
            return self.bind(self.chips(name, layout), name, **parameters)
        box = pmui.Select(size="small", **described(name), **layout)
        if "value" in parameters or PageSettings.default_of(name) is not None:
            return self.bind(box, name, **parameters)
        return self._optional(box, name, **parameters)

    def _optional(
        self,
        box: Widget,
        name: str,
        options: Callable[[], Iterable[str]],
        **parameters: Callable[[], Any],
    ) -> Widget:
        """A menu whose first entry leaves the setting as None."""
        unset = "(none)" if name == "fold_by" else "(automatic)"

        def labelled() -> dict[str, str]:
            names = [*options(), self.state.settings.get(name)]
            return {unset: _UNSET} | {each: each for each in names if each}

        self.on_edit(box, lambda value: {name: None if value == _UNSET else value})
        return self.show(
            box,
            options=labelled,
            value=lambda: self.state.settings.get(name) or _UNSET,
            **parameters,
        )

    def _typed(self, name: str, field: Field, layout: Mapping[str, Any]) -> pmui.TextInput:
        """It takes any text, so that a mistake is explained, not clipped."""
        unset = "automatic" if isinstance(field, Number) else ""
        return self.text(
            lambda: field.format(self.state.settings.get(name)) or unset,
            lambda text: {name: field.parse(text) if text or unset else None},
            **described(name) | dict(layout),
        )

    @staticmethod
    def chips(name: str, layout: Mapping[str, Any]) -> pmui.MultiChoice:
        style = {"visual_size": "small", "stylesheets": [_SMALL_CHIPS]}
        return pmui.MultiChoice(**style, **described(name), **layout)

    def slider(self, name: str, **options: Any) -> pmui.IntSlider:
        field = limits(name)
        span = {"start": int(field.low), "end": int(field.high)}
        slider = pmui.IntSlider(size="small", **described(name), **(STRETCH | span | options))
        return self.bind(slider, name, value=lambda: round(self.state.settings.get(name)))

    def text(
        self, read: Callable[[], str], changes: Callable[[str], Mapping[str, Any]], **options: Any
    ) -> pmui.TextInput:
        box = self.show(pmui.TextInput(size="small", **options), value=read)
        self.on_edit(box, changes)
        return box
