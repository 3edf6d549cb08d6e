"""A belief speaks of one target. It is set aside while the tab shows another, and then returns."""

from priorscope._data import Dataset
from priorscope_dashboard._session.own_data import UPLOAD
from priorscope_dashboard._session.settings import PageSettings


def _subject(data: Dataset) -> object:
    """A corrected copy of an upload keeps its beliefs, if it keeps its target."""
    source = data.settings.source
    return UPLOAD if source.startswith(UPLOAD) else source, data.target, data.output_names


class LeftBeliefs:
    def __init__(self) -> None:
        self._left: dict[object, dict[str, tuple[str, ...]]] = {}

    def suited(
        self, before: PageSettings, old: Dataset, after: PageSettings, new: Dataset
    ) -> PageSettings:
        """The settings `after`, once the visitor has turned from the old data to the new."""
        is_carried_over = (
            after.stated == before.stated
            and after.view.place_in_lesson == before.view.place_in_lesson
        )
        if _subject(old) == _subject(new) or not is_carried_over:
            return after
        self._left[_subject(old)] = {
            "beliefs": before.model.beliefs,
            "beliefs_off": before.beliefs_off,
        }
        return after.changed(**self._left.pop(_subject(new), {"beliefs": (), "beliefs_off": ()}))
