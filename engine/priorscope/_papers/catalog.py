"""The papers' figures, tables and studies, computed afresh."""

from functools import partial

from priorscope._papers import appendix, iris, liver, motorcycle, simulation
from priorscope._papers.base import Reproduction

FIGURE_1 = Reproduction(
    "Figure 1",
    "Two units fitted to the motorcycle data.",
    "a second",
    partial(motorcycle.plan, figure=1),
)
FIGURE_2 = Reproduction(
    "Figure 2",
    "The two weighted units of that fit.",
    "a second",
    partial(motorcycle.plan, figure=2),
)
FIGURE_3 = Reproduction(
    "Figure 3", "Four methods on 50 simulated data sets.", "7 minutes", simulation.plan
)
FIGURE_4 = Reproduction(
    "Figure 4", "Iris species from sepal length, at a bound of 100.", "10 seconds", iris.figure_4
)
IRIS_FOUR_INPUTS = Reproduction(
    "Iris, four inputs", "Lee's one mistake in 150.", "15 seconds", iris.four_inputs
)
TABLE_1 = Reproduction(
    "Table 1",
    "The liver data with 2 to 4 units, on one split.",
    "a minute or two",
    partial(liver.plan, averaged=False),
)
TABLE_1_AVERAGED = Reproduction(
    "Table 1, averaged",
    "The same over 10 splits.",
    "10 minutes",
    partial(liver.plan, averaged=True),
)
ROBOT_ARM = Reproduction(
    "Robot arm",
    "The ARD network against the Gaussian process.",
    "half a minute",
    appendix.ROBOT_ARM.plan,
)
CONCRETE = Reproduction(
    "Concrete (stand-in)",
    "Network and Gaussian process with four residual models, by five-fold cross-validation.",
    "19 minutes",
    appendix.CONCRETE.plan,
)
FOLIAGE = Reproduction(
    "Foliage (stand-in)",
    "ARD against one common scale, by five-fold cross-validation.",
    "6 minutes",
    appendix.FOLIAGE.plan,
)
