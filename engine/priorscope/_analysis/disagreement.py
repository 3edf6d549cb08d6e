"""How much it matters that chains disagree: the gap between their own mean curves."""

from dataclasses import dataclass

import numpy as np

from priorscope._analysis.bands import band
from priorscope._analysis.chains import chain_means
from priorscope._arrays import Floats
from priorscope._errors import two_figures
from priorscope._posterior import Predictor

_MOST_ROWS = 200


@dataclass(frozen=True)
class Disagreement:
    """Gaps are from the lowest chain's mean to the highest's, in the data's units."""

    output: str
    largest: float
    share_of_band: float  # of the pooled 95% band's width, where the gap is largest
    typical: float  # the median over rows
    typical_share_of_band: float

    @property
    def sentence(self) -> str:
        return (
            f"At the data, the chains' curves differ by up to {two_figures(self.largest)} in "
            f"{self.output}, {self.share_of_band:.0%} of the band there, and typically by "
            f"{two_figures(self.typical)}."
        )


def disagreement(model: Predictor, draws: Floats) -> Disagreement:
    """At the probes and evenly spaced training rows. `draws` is (chains, draws, width)."""
    data = model.data
    inputs = np.vstack([data.probes, data.train.inputs[:: -(-len(data.train) // _MOST_ROWS)]])
    gaps = np.ptp(chain_means(model, draws, inputs), axis=0)
    widths = band(model, draws.reshape(-1, draws.shape[-1]), inputs, 0.95).width
    shares = np.divide(gaps, widths, out=np.zeros_like(gaps), where=widths > 0)
    outputs = np.array(data.distinct_outputs)
    scaled = gaps.max(axis=0) / np.ptp(data.train.per_unit, axis=0).clip(1e-100)
    output = int(outputs[scaled[outputs].argmax()])
    row = gaps[:, output].argmax()
    return Disagreement(
        output=data.output_label(output),
        largest=float(gaps[row, output]),
        share_of_band=float(shares[row, output]),
        typical=float(np.median(gaps[:, output])),
        typical_share_of_band=float(np.median(shares[:, output])),
    )
