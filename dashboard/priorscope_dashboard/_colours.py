"""One colour for each run, used wherever that run appears."""

from bokeh.colors import RGB

from priorscope._priors import PRIORS

# Okabe and Ito's colour-blind-safe set, with its blue lightened to show on a dark page too.
_PALETTE = ("#1F83C9", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8A6FD6", "#9A9A2E")
GREY = "#7F8791"


def prior_colour(name: str) -> str:
    return _PALETTE[list(PRIORS).index(name) % len(_PALETTE)]


def chain_shades(colour: str, chains: int) -> list[str]:
    """The run's colour from darker to lighter, to tell its chains apart."""
    base = RGB.from_hex_string(colour)

    def shade(amount: float) -> str:
        towards = 255 if amount > 0 else 0
        mixed = (round(part + abs(amount) * (towards - part)) for part in (base.r, base.g, base.b))
        return str(RGB(*mixed).to_hex())

    return [shade(-0.35 + 0.9 * chain / max(chains - 1, 1)) for chain in range(chains)]
