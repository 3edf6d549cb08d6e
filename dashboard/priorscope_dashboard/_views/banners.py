"""Messages that float over the view, and the strips above it for a lesson and for editing."""

from priorscope._settings import EDITS
from priorscope_dashboard._html import render
from priorscope_dashboard._lessons.catalog import LESSONS, lesson_after
from priorscope_dashboard._session.own_data import own_file_name, title_of
from priorscope_dashboard._session.recovery import EVERYTHING
from priorscope_dashboard._session.session import Session
from priorscope_dashboard._session.view_settings import TOOLS

_PATIENCE = 0.5  # seconds, after which slow work is announced


def banners(session: Session, seconds_drawing: float = 0.0) -> str:
    return render(
        "banners",
        session=session,
        is_slow_to_prepare=session.state.preparing.seconds_pending > _PATIENCE,
        is_slow_to_draw=seconds_drawing > _PATIENCE,
        everything=EVERYTHING,
        own_file_name=own_file_name,
        title_of=title_of,
    )


def strips(session: Session) -> str:
    return render(
        "strips", session=session, lessons=LESSONS, after=lesson_after, edits=EDITS, tools=TOOLS
    )
