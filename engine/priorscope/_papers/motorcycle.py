"""Lee's Figures 1 and 2: two units whose weights cannot be read."""

import numpy as np
import pandas as pd

from priorscope._analysis import Axis
from priorscope._colours import GREY, INK, chain_shades, run_colour
from priorscope._data import load_dataset
from priorscope._papers.base import Effort, Plan, with_troubles
from priorscope._plots import Chart, Findings, Mark, Plot, Shape, Table
from priorscope._settings import MAXIMUM_LIKELIHOOD, DataSettings
from priorscope._studies import TRAINING, BatchResults

_INFIMUM, _NNET = 68_367.0, 71_663.0  # by variable projection, and where R's nnet stops
_NOTE = (
    "Two nearly equal units, with large weights of opposite sign, make a curve with three bends. "
    "The best fit lies at infinity, where the units coincide, so the size of the weighted units "
    "depends on where the optimiser stops. That is why ours need not match Lee's."
)


def plan(effort: Effort, figure: int) -> Plan:
    data = load_dataset(DataSettings("motorcycle"))
    axis, target = Axis.along(data), data.target[0]
    job = effort.job(data, MAXIMUM_LIKELIHOOD, 2, scored=(TRAINING,), line=axis.rows)
    title = f"Figure {figure}: " + ("a two-unit fit" if figure == 1 else "the units of that fit")

    def report(results: BatchResults) -> Findings:
        fit = results[job]
        if fit is None or fit.curve is None or fit.units is None:
            return with_troubles(Findings(title), [job], results)
        curve, squares = fit.curve.mean[:, 0], fit.scores[TRAINING].values[:, 0].sum(axis=1)
        bends = np.count_nonzero(np.diff(np.diff(curve, 2) > 0))
        squared_error = squares[data.likelihood.utilities.index("squared-error")]
        excess = np.ptp(fit.units) / np.ptp(curve)
        rows = [
            ("Residual sum of squares", squared_error, "–"),
            ("  its infimum, by variable projection", _INFIMUM, "–"),
            ("  where R's nnet stops", _NNET, "–"),
            ("Inflection points", float(bends), "3"),
            ("Range of the units over that of the curve", excess, "about 100"),
        ]
        marks = [
            Mark(Shape.SPECKS, "Data", GREY, x=data.train.inputs[:, 0], y=data.train.outputs[:, 0]),
            Mark(Shape.LINE, "Maximum likelihood", INK, x=axis.x, y=curve),
        ]
        if figure == 2:
            shades = chain_shades(run_colour("flat"), 2)
            marks = [
                Mark(Shape.LINE, f"Weighted unit {unit + 1}", shade, x=axis.x, y=fit.units[:, unit])
                for unit, shade in enumerate(shades)
            ]
        chart = Chart(
            f"figure-{figure}", title, [Plot("", axis.name, target, marks)], 1, height=1.5
        )
        frame = pd.DataFrame(rows, columns=["Figure", "Value", "Lee"])
        table = Table(f"figure-{figure}-summary", "Motorcycle data, two units", frame)
        return Findings(title, "", [_NOTE, fit.message], [table], [chart])

    return Plan([job], report)
