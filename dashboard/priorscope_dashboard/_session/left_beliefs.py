"""A belief speaks of one target and some inputs. It is set aside while the tab lacks those."""

from collections.abc import Callable

from priorscope._beliefs import can_be_read
from priorscope._data import Dataset
from priorscope._errors import named
from priorscope_dashboard._session.own_data import UPLOAD
from priorscope_dashboard._session.settings import PageSettings


def _subject(data: Dataset) -> object:
    """A corrected copy of an upload keeps its beliefs, if it keeps its target."""
    source = data.settings.source
    return UPLOAD if source.startswith(UPLOAD) else source, data.target, data.output_names


class LeftBeliefs:
    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._left: dict[object, dict[str, tuple[str, ...]]] = {}

    def suited(
        self, before: PageSettings, old: Dataset, after: PageSettings, new: Dataset
    ) -> PageSettings:
        """The settings `after`, once the visitor has turned from the old data to the new."""
        is_carried_over = (
            after.stated == before.stated
            and after.view.place_in_lesson == before.view.place_in_lesson
        )
        if old is new or not is_carried_over:
            return after
        if _subject(old) == _subject(new):
            return self._without_lost(after, old, new)
        self._left[_subject(old)] = {
            "beliefs": before.model.beliefs,
            "beliefs_off": before.beliefs_off,
        }
        if before.stated:
            self._tell(f"Your beliefs about {named(old.target)} are set aside until you return.")
        return after.changed(**self._left.pop(_subject(new), {"beliefs": (), "beliefs_off": ()}))

    def _without_lost(self, settings: PageSettings, old: Dataset, new: Dataset) -> PageSettings:
        lost = [
            text
            for text, is_on in settings.stated.items()
            if is_on and can_be_read(text, old) and not can_be_read(text, new)
        ]
        if not lost:
            return settings
        self._tell(f"Switched off, since the inputs in use no longer suit: {named(lost)}.")
        return settings.changed(beliefs_off=[*settings.beliefs_off, *lost])
