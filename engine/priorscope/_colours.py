"""One colour for each run, used wherever that run appears."""

import cmath
import colorsys

from priorscope._settings import MAXIMUM_LIKELIHOOD, METHOD_CARDS, PRIOR_CARDS, ModelSettings

# Pinned runs often share a prior with a live one, so they have hues of their own.
PIN_COLOURS = ("#44AA99", "#8C6D5A", "#5F8F2F", "#6B5FD0", "#B8860B", "#AA3377")
# For the levels of a label. Further ones get hues of their own.
_LEVEL_COLOURS = ("#4477AA", "#EE6677", "#228833", "#C9A400", "#AA3377", "#33AACC", "#EE7733")
GREY = "#7F8791"
BELIEF_COLOUR = "#D6336C"
ACCEPTED_COLOUR = "#1B9E4B"
REJECTED_COLOUR = "#E03E52"
INK = "ink"  # black on paper, and the text's colour on the page

# Other residual models keep their prior's hue, and differ in lightness.
_RESIDUAL_SHADES = {
    "normal": 0.0,
    "t": -0.33,
    "group-normal": 0.3,
    "group-t": -0.17,
    "varying": -0.48,
    "negative-binomial": -0.33,
}
_TRANSFORM_SHADE = 0.4
# Each other method turns its prior's hue further round a wheel, so that neighbours differ most.
_HUES = 7
_STEPS_BETWEEN_METHODS = 3
_LIGHTNESS_STEP = 0.2  # between hues that lie side by side on the wheel
_CHROMA = 0.27


def _shade(colour: str, amount: float) -> str:
    towards = 255 if amount > 0 else 0
    mixed = (round(part + abs(amount) * (towards - part)) for part in bytes.fromhex(colour[1:]))
    return f"#{bytes(mixed).hex()}"


def run_colour(prior: str, residual: str = "normal", transform: str = "none") -> str:
    colour = _shade(PRIOR_CARDS[prior].colour, _RESIDUAL_SHADES[residual])
    return colour if transform == "none" else _shade(colour, _TRANSFORM_SHADE)


def model_colour(model: ModelSettings) -> str:
    if not model.method.uses_prior:
        return GREY
    colour = run_colour(model.prior, model.residual, model.transform)
    if model.method_name == PRIOR_CARDS[model.prior].usual_inference:
        return colour
    methods = [name for name in METHOD_CARDS if name != MAXIMUM_LIKELIHOOD]
    return _turned(colour, _STEPS_BETWEEN_METHODS * methods.index(model.method_name) % _HUES)


def _turned(colour: str, steps: int) -> str:
    """Another hue of middling lightness, which shows on either page."""
    lightness, *chroma = colorsys.rgb_to_yiq(*(part / 255 for part in bytes.fromhex(colour[1:])))
    hue = cmath.rect(_CHROMA, cmath.phase(complex(*chroma)) + 2 * cmath.pi * steps / _HUES)
    lightness += steps % 2 * (_LIGHTNESS_STEP if lightness < 0.5 else -_LIGHTNESS_STEP)
    tint = colorsys.yiq_to_rgb(lightness, hue.real, hue.imag)
    return f"#{bytes(round(255 * part) for part in tint).hex()}"


def level_colours(count: int) -> list[str]:
    if count <= len(_LEVEL_COLOURS):
        return list(_LEVEL_COLOURS[:count])
    tints = (colorsys.hls_to_rgb(at / count, (0.38, 0.56)[at % 2], 0.65) for at in range(count))
    return [f"#{bytes(round(255 * part) for part in tint).hex()}" for tint in tints]


def chain_shades(colour: str, chains: int) -> list[str]:
    """The run's colour from darker to lighter, to tell its chains apart."""
    return [_shade(colour, -0.35 + 0.9 * chain / max(chains - 1, 1)) for chain in range(chains)]


def graded(colour: str, count: int) -> list[str]:
    """From lighter to darker, for the steps of a sweep."""
    reach = min(1.0, (count - 1) / 2)
    return [_shade(colour, reach * (0.55 - 0.9 * at / max(count - 1, 1))) for at in range(count)]
