"""The one mutable state of a tab. Controls write to it, and views are drawn from it."""

from typing import Any

import param

from priorscope._data.catalog import open_source
from priorscope._data.prepare import prepare
from priorscope._errors import PriorscopeError
from priorscope_dashboard._state.fit import Fit
from priorscope_dashboard._state.scene import Scene
from priorscope_dashboard._state.settings import PageSettings
from priorscope_dashboard._state.workbench import Workbench


class Store(param.Parameterized):
    revision = param.Integer(0, doc="Rises with every change, accepted or refused.")

    def __init__(self, settings: PageSettings) -> None:
        super().__init__()
        self.settings = settings
        self.source = open_source(settings.data)
        self.data = prepare(self.source, settings.data)
        self.scene = Scene(self.data, settings.view)
        self.notice = ""
        self.workbench = Workbench()

    def start(self) -> None:
        self.workbench.follow(self.data, self.settings)
        self.revision += 1

    def change(self, **values: Any) -> None:
        """Apply the values, or refuse them all with a notice and keep the current work."""
        try:
            settings = self.settings.changed(**values)
            if settings.data != self.settings.data:
                source = open_source(settings.data)
                self.data, self.source = prepare(source, settings.data), source
        except PriorscopeError as error:
            self.tell(f"{error} Nothing was changed.")
            return
        self.settings, self.notice = settings, ""
        self.scene = Scene(self.data, settings.view)
        self.start()
        if self.scene.traced_name not in self.traceable():
            self.change(traced=None)

    def tell(self, notice: str) -> None:
        self.notice = notice
        self.revision += 1

    def fits(self) -> list[Fit]:
        return self.workbench.fits(self.settings.models(self.data.is_regression))

    def traceable(self) -> list[str]:
        names = [name for run in self.workbench.runs for name in run.model.variables]
        return list(dict.fromkeys([*self.scene.output_labels, *names]))
