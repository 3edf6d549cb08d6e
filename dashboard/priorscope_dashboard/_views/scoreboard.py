"""The text above and below the plots: each column's card, and its confusion tables."""

import time
from html import escape

from priorscope._summaries.scores import Confusion, scores
from priorscope_dashboard._browser.markup import Markup
from priorscope_dashboard._state.fit import Fit
from priorscope_dashboard._state.scene import Scene
from priorscope_dashboard._views.cards import card

_SECONDS_BETWEEN_SCORES = 0.7


class Scoreboard:
    def __init__(self) -> None:
        self.cards = Markup(sizing_mode="stretch_width", margin=0)
        self.tables = Markup(sizing_mode="stretch_width", margin=(8, 0, 0, 0))
        self._scores: dict[str, tuple[Fit, float, dict[str, Confusion]]] = {}

    def refresh(self, fits: list[Fit], scene: Scene) -> bool:
        self._scores = {fit.key: self._score(fit) for fit in fits}
        cards, tables = [], []
        for fit in fits:
            parts = self._scores[fit.key][2]
            cards.append(card(fit, _headline(parts)))
            shown = (_table(fit, *part, scene.data.output_names) for part in parts.items())
            tables.append(f'<div class="tables" id="tables-{fit.key}">{"".join(shown)}</div>')
        before = self.cards.html, self.tables.html
        self.cards.html = f'<div class="columns">{"".join(cards)}</div>'
        self.tables.html = f'<div class="columns">{"".join(tables)}</div>'
        return before != (self.cards.html, self.tables.html)

    def _score(self, fit: Fit) -> tuple[Fit, float, dict[str, Confusion]]:
        """Scoring visits every row, so a live run keeps its last score for a while."""
        sample = fit.sample()
        if kept := self._scores.get(fit.key):
            scored, when, _ = kept
            earlier = scored.sample()
            same_model = bool(earlier and sample and earlier[0] is sample[0])
            is_recent = time.monotonic() - when < _SECONDS_BETWEEN_SCORES and not fit.is_settled
            if scored.stamp == fit.stamp or (same_model and is_recent):
                return kept
        return fit, time.monotonic(), scores(*sample) if sample else {}


def _headline(parts: dict[str, Confusion]) -> str:
    if len(parts) == 1:
        return parts["Training"].describe()
    return ", ".join(f"{name} error {part.error_rate:.1%}" for name, part in parts.items())


def _table(fit: Fit, part: str, confusion: Confusion, classes: tuple[str, ...]) -> str:
    names = [escape(name) for name in classes]
    head = "".join(f'<th scope="col">{name}</th>' for name in names)
    body = ""
    for observed, counts in enumerate(confusion.counts):
        cells = "".join(
            f'<td class="{"right" if predicted == observed else ""}">{count:,}</td>'
            for predicted, count in enumerate(counts)
        )
        body += f'<tr><th scope="row">{names[observed]}</th>{cells}</tr>'
    return (
        f'<table style="--colour: {fit.colour}"><caption>{part} rows: {confusion.describe()}'
        f"</caption><tr><th>Observed ↓ predicted →</th>{head}</tr>{body}</table>"
    )
