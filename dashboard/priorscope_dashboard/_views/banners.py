"""The strips above the plots: notices, kept work, a lesson's step, and the tools for editing."""

from html import escape

from priorscope._errors import quoted
from priorscope_dashboard._browser.markup import button
from priorscope_dashboard._lessons.catalog import LESSONS
from priorscope_dashboard._lessons.player import LessonPlayer
from priorscope_dashboard._session.editing import Editor
from priorscope_dashboard._session.own_data import own_file_name, title_of
from priorscope_dashboard._session.recovery import EVERYTHING, Recovery
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.view_settings import EDITS

_HINTS = {
    ("add", True): "Click on a plot to add a point there.",
    ("add", False): "Click on a class's plot to add one case of that class.",
    ("remove", True): "Click on a point to leave it out.",
    ("remove", False): "Ticks mark each class's cases. Click below one to leave it out.",
}


def notice(state: PageState) -> str:
    style = "notice calm" if state.notice_is_calm else "notice"
    return f'<p class="{style}" role="alert">{escape(state.notice)}</p>' * bool(state.notice)


def strip(text: str, *extras: str, style: str = "") -> str:
    return f'<div class="strip {style}"><p>{text}</p>{"".join(extras)}</div>'


def awaiting_strip(state: PageState) -> str:
    if state.awaited is None:
        return ""
    source = state.awaited.data.source
    name = escape(quoted(own_file_name(source)))
    if state.files.get(source):
        return strip(f"The link waits until you fit {name} in the Data view.", style="awaiting")
    if state.kept.has_file(source) or not state.kept.is_listed:
        return strip(f"Looking for {name} in this browser…", style="awaiting")
    text = f"This link needs the file {name}. Upload it in the Data view, and its settings apply."
    return strip(text, style="awaiting caution")


def recovery_strip(state: PageState, recovery: Recovery) -> str:
    if asked := recovery.to_forget:
        what = f"{escape(title_of(asked))}, with its edits and pins"
        if asked == EVERYTHING:
            what = "all your files, edits, pins and settings"
        choices = button("Forget", "confirm-forget", "primary"), button("Keep", "keep")
        return strip(f"Forget {what}? This cannot be undone.", *choices, style="caution")
    if offer := recovery.offer:
        pins = {0: "", 1: ", with a pin"}.get(len(offer.pins), f", with {len(offer.pins)} pins")
        return strip(
            f"This browser has your last picture, of {escape(title_of(offer.data.source))}{pins}.",
            button("Bring it back", "resume", "primary"),
            button("Not now", "decline"),
            button("Forget my work", f"forget {EVERYTHING}"),
            style="offer",
        )
    if kept := state.other_kept_edits:
        shown = "Keep these instead" if state.settings.data.is_edited else "Forget them"
        return strip(
            f"This browser has other edits of {escape(title_of(kept.source))}. "
            f"Left out: {len(kept.left_out)}. Added: {len(kept.added)}.",
            button("Bring them back", "kept-edits", "primary"),
            button(shown, "these-edits"),
            style="offer",
        )
    return ""


def lesson_strip(state: PageState, player: LessonPlayer) -> str:
    name = state.settings.view.lesson
    if name is None:
        choices = button("My settings", "leave-lesson") + button("Stay here", "stay")
        offer = "<p>Return to where you were before the lesson?</p>"
        return f'<div class="strip">{offer}{choices}</div>' * player.can_go_back
    lesson = LESSONS[name]
    count = len(lesson.steps)
    step = min(state.settings.view.lesson_step, count)
    buttons = [
        button("Back", f"lesson {name} {step - 1}", enabled=step > 1),
        button("Next", f"lesson {name} {step + 1}", "primary") * (step < count),
        button("Finish", "close-lesson", "primary")
        if step == count
        else button("Close", "close-lesson"),
        button("My settings", "leave-lesson", tip="Return to where you were before the lesson.")
        * player.can_go_back,
    ]
    text = f"<b>{lesson.title}, {step} of {count}.</b> {escape(lesson.steps[step - 1].text)}"
    return f'<div class="strip lesson"><p>{text}</p>{"".join(buttons)}</div>'


def edit_strip(state: PageState, editor: Editor) -> str:
    """Edited data say so in every view, since they would otherwise pass for the original."""
    context, data = state.context, state.settings.data
    mode = context.view.edit if context.view.tab == "fit" and context.layout != "map" else None
    is_edited = data.is_edited
    if not (mode or is_edited):
        return ""
    text = _HINTS[mode, (not state.data.likelihood.is_categorical)] if mode else ""
    text += f" <b>Left out: {len(data.left_out)}. Added: {len(data.added)}.</b>" * is_edited
    modes = (
        button(title, f"edit {name}", "primary" * (name == mode)) for name, title in EDITS.items()
    )
    buttons = [
        *(modes if mode else ()),
        button("Undo", "undo", enabled=editor.can_undo),
        button("Clear" if state.data.is_blank else "Restore all", "restore", enabled=is_edited),
    ]
    return f'<div class="strip editing"><p>{text}</p>{"".join(buttons)}</div>'
