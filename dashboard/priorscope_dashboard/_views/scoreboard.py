"""The text above and below the plots: each column's card, and its confusion tables."""

import time
from collections.abc import Callable
from html import escape

from priorscope._analysis.bands import scores
from priorscope._likelihoods.base import Score
from priorscope_dashboard._browser.markup import Markup
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.scene import PlotContext
from priorscope_dashboard._views.cards import card

_SECONDS_BETWEEN_SCORES = 0.7
_ROWS_AT_FULL_SAMPLE = 1500  # with more, fewer draws are used, or every tab would wait


class Scoreboard:
    def __init__(self, act: Callable[[str], None]) -> None:
        self.cards = Markup(act, sizing_mode="stretch_width", margin=0)
        self.tables = Markup(sizing_mode="stretch_width", margin=(8, 0, 0, 0))
        self._scores: dict[str, tuple[Fit, float, dict[str, Score]]] = {}

    def refresh(self, fits: list[Fit], context: PlotContext) -> bool:
        self._scores = {fit.key: self._score(fit) for fit in fits}
        cards, tables = [], []
        for fit in fits:
            parts = self._scores[fit.key][2]
            cards.append(card(fit, _headline(parts)))
            shown = (
                _table(fit, name, part, context.data.output_names)
                for name, part in parts.items()
                if part.confusion is not None
            )
            tables.append(f'<div class="tables" id="tables-{fit.key}">{"".join(shown)}</div>')
        before = self.cards.html, self.tables.html
        self.cards.html = f'<div class="columns">{"".join(cards)}</div>'
        self.tables.html = f'<div class="columns">{"".join(tables)}</div>'
        return before != (self.cards.html, self.tables.html)

    def _score(self, fit: Fit) -> tuple[Fit, float, dict[str, Score]]:
        """Scoring visits every row, so a live run keeps its last score for a while."""
        share = 1.0
        if fit.snapshot:
            data = fit.snapshot.model.data
            affordable = _ROWS_AT_FULL_SAMPLE / (len(data.train) + len(data.test))
            share = min(0.3 if (not data.likelihood.is_categorical) else 1, affordable)
        sample = fit.sample(share)
        if kept := self._scores.get(fit.key):
            scored, when, _ = kept
            earlier = scored.sample()
            same_model = bool(earlier and sample and earlier[0] is sample[0])
            is_recent = time.monotonic() - when < _SECONDS_BETWEEN_SCORES and not fit.is_settled
            if scored.stamp == fit.stamp or (same_model and is_recent):
                return kept
        return fit, time.monotonic(), scores(*sample) if sample else {}


def _headline(parts: dict[str, Score]) -> str:
    if "Test" not in parts:
        return "".join(part.sentence for part in parts.values()).capitalize()
    training, test = parts["Training"], parts["Test"]
    measure = test.name
    return f"{measure} {training.brief}, test {test.brief}"


def _table(fit: Fit, part: str, score: Score, classes: tuple[str, ...]) -> str:
    assert score.confusion is not None
    names = [escape(name) for name in classes]
    head = "".join(f'<th scope="col">{name}</th>' for name in names)
    body = ""
    for observed, counts in enumerate(score.confusion):
        cells = "".join(
            f'<td class="{"right" if predicted == observed else ""}">{count:,}</td>'
            for predicted, count in enumerate(counts)
        )
        body += f'<tr><th scope="row">{names[observed]}</th>{cells}</tr>'
    return (
        f'<table style="--colour: {fit.colour}"><caption>{part} rows: {score.sentence}'
        f"</caption><tr><th>Observed ↓ predicted →</th>{head}</tr>{body}</table>"
    )
