"""The Compare, Sweep and Paper views: progress, a verdict, tables and charts."""

from collections.abc import Callable
from html import escape

import panel as pn

from priorscope._compiled.progress import compile_progress
from priorscope._plots.chart import Findings
from priorscope._plots.html import table_html
from priorscope._registry import REPRODUCTIONS
from priorscope._studies.verdict import Ruling
from priorscope_dashboard._browser.markup import Markup, button
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.scene import PlotContext
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.studies import RunningStudy, Studies
from priorscope_dashboard._views.banners import strip
from priorscope_dashboard._views.cards import pin_button
from priorscope_dashboard._views.chart_view import ChartView

_PARTIAL = "What is shown so far may change."
_SWEEP_QUESTIONS = {
    "bound": "Lee says that the bound makes no difference. A sweep fits each ticked prior at "
    "each bound, to see.",
    "hidden": "How many hidden units predict best? A sweep fits each ticked prior at each size.",
}


class StudyView:
    def __init__(
        self,
        state: PageState,
        studies: Studies,
        controls: pn.viewable.Viewable,
        act: Callable[[str], None],
    ) -> None:
        self._state, self._studies = state, studies
        self._status = Markup(act, sizing_mode="stretch_width", margin=(0, 5))
        self._text = Markup(act, sizing_mode="stretch_width", margin=(0, 8))
        self._charts = pn.Column(sizing_mode="stretch_width", margin=0)
        self._views: dict[str, ChartView] = {}
        self._drawn: object = None
        self._afterword = Markup(sizing_mode="stretch_width", margin=(0, 8))
        parts = controls, self._status, self._text, self._charts, self._afterword
        self.layout = pn.Column(*parts, sizing_mode="stretch_width", margin=0)

    def refresh(self, fits: list[Fit], context: PlotContext) -> bool:
        study, before = self._studies.current, (self._status.html, self._drawn)
        sampling = self._still_sampling(context)
        verdict = "" if sampling else _verdict(study)
        self._status.html = (
            self._chips(context) + self._progress(study, context, sampling) + verdict
        )
        findings = study.findings if study else None
        if (findings, self._state.is_dark) != self._drawn:
            self._drawn = findings, self._state.is_dark
            self._draw(findings or Findings(""), context)
        return before != (self._status.html, self._drawn)

    def _draw(self, findings: Findings, context: PlotContext) -> None:
        notes = findings.notes[1:] if findings.headline else findings.notes
        is_paper = context.view.tab == "paper"
        opening = f"<h2>{escape(findings.title)}</h2>" * is_paper + "".join(
            f'<p class="warning">{escape(text)}</p>' for text in findings.warnings
        )
        details = "".join(
            f'<div class="tables">{table_html(each)}</div>' for each in findings.tables
        )
        details += "".join(f"<p>{escape(text)}</p>" for text in notes)
        plots_lead = (
            context.view.study.startswith("figure") if is_paper else context.view.tab == "sweep"
        )
        self._text.html = f'<div class="findings">{opening}{details * (not plots_lead)}</div>'
        self._afterword.html = f'<div class="findings">{details * plots_lead}</div>'
        self._charts.visible = bool(findings.charts)
        ink = "#F2F4F7" if self._state.is_dark else "#16191E"
        for chart in findings.charts:
            if chart.name not in self._views:
                self._views[chart.name] = ChartView()
            self._views[chart.name].draw(chart, ink, heading=chart.title != findings.title)
        layouts = [self._views[chart.name].layout for chart in findings.charts]
        if layouts and self._charts.objects != layouts:
            self._charts.objects = layouts

    def _chips(self, context: PlotContext) -> str:
        """Every run that might be compared, and why any is not."""
        if context.view.tab != "compare":
            return ""
        ranked, chips = {fit.key for fit in self._studies.contenders()}, []
        for fit in (fit for fit in self._state.all_fits() if fit.is_posterior):
            reason = (
                "not available"
                if fit.problem
                else "on other rows"
                if fit.is_settled
                else "still sampling"
            )
            note = "" if fit.key in ranked else f' <span class="muted">({reason})</span>'
            chips.append(
                f'<span class="chip chip-{fit.key}" style="--colour: {fit.colour}" '
                f'title="{escape(fit.problem or "")}">'
                f"{escape(fit.title)}{note}{pin_button(fit)}</span>"
            )
        return f'<div class="chips">{"".join(chips)}</div>'

    def _still_sampling(self, context: PlotContext) -> int:
        """The runs that will join the comparison, and may yet lead it."""
        fits = self._state.all_fits() if context.view.tab == "compare" else []
        return sum(fit.is_posterior and not fit.is_settled for fit in fits)

    def _progress(self, study: RunningStudy | None, context: PlotContext, sampling: int) -> str:
        if study is None:
            return self._invitation(context)
        results = study.results
        count = f"{study.jobs_shown} of {results.total} jobs done."
        if context.view.tab == "sweep" and self._studies.sweep_is_outdated:
            stop = button("Cancel", "cancel") * (not results.finished)
            again = button("Run the sweep", "launch", "primary")
            return strip(
                f"This sweep is of earlier settings. {count}", stop, again, style="caution"
            )
        if results.cancelled:
            return strip(f"Cancelled, with {count}", button("Resume", "launch"), style="progress")
        if study.is_partial:
            doing = "Working" if compile_progress() is None else "Compiling, once"
            bar = f'<progress value="{study.jobs_shown}" max="{results.total}"></progress>'
            cancel = button("Cancel", "cancel", enabled=not results.finished)
            return strip(f"{doing}: {count} {_PARTIAL}", bar, cancel, style="progress")
        if sampling:
            runs = "1 run is" if sampling == 1 else f"{sampling} runs are"
            return strip(
                f"{runs} still sampling. {_PARTIAL}", "<progress></progress>", style="progress"
            )
        if context.view.tab == "paper" and context.view.study == "figure-4":
            return strip("All jobs are done.", button("Open it in the Fit view", "figure-4"))
        return ""

    def _invitation(self, context: PlotContext) -> str:
        view = context.view
        if view.tab == "sweep":
            return strip(_SWEEP_QUESTIONS[view.swept], button("Run the sweep", "launch", "primary"))
        if view.tab == "paper":
            study = REPRODUCTIONS[view.study]
            text = f"<b>{study.title}.</b> {study.about} It takes about {study.cost} on two cores."
            return strip(text, button("Compute it", "launch", "primary"))
        if self._studies.problem:
            return strip(escape(self._studies.problem), style="caution")
        return strip(
            "Runs are ranked here as they finish. Pin one to keep it while you change the settings."
        )


def _verdict(study: RunningStudy | None) -> str:
    findings = study.findings if study else None
    if not (study and findings and findings.headline):
        return ""
    if study.ruling is Ruling.INCOMPLETE and study.is_busy:
        return ""
    text = f"<b>{escape(findings.headline)}</b> {escape(findings.notes[0])}"
    remedy = ""
    if study.ruling is Ruling.UNRELIABLE:
        remedy = button("Run k-fold", "kfold", "primary")
    is_sound = study.ruling in (Ruling.WINNER, Ruling.NO_DIFFERENCE)
    return strip(text, remedy, style="verdict" + " caution" * (not is_sound))
