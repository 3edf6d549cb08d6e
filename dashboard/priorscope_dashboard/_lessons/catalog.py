"""The guided lessons. Each step's settings add to those of the steps before it."""

from dataclasses import dataclass
from typing import Any

LONE_VIRGINICA_ROW = 107


class Step:
    def __init__(
        self, text: str, look_at: str, pinned: tuple[dict[str, Any], ...] = (), **settings: Any
    ) -> None:
        """`look_at` is the chart to bring into sight, and then the run if that matters. Each of
        `pinned` is a run to show alongside, as changes to this step's model.
        """
        self.text, self.look_at, self.pinned, self.settings = text, look_at, pinned, settings


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Step, ...]


LESSONS = {
    "tour": Lesson(
        "A short tour",
        (
            Step(
                "Each dot is the share of irises of one species at one sepal length. A small "
                "neural network draws a curve through them, and the band says how sure it is.",
                "fit flat",
            ),
            Step(
                "A prior is what the network believes before it sees any flower. The thin curves "
                "are drawn from each prior. Most sit at 0 or 1, or leap from one to the other.",
                "fit flat",
                before=True,
            ),
            Step(
                "Now the data are back, and the plots are wider. Among the flowers the priors "
                "nearly agree. In the shaded parts there are none, and the flat prior's bands "
                "open much wider than the Jeffreys prior's.",
                "fit flat",
                before=False,
                beyond=100,
            ),
            Step(
                "This is one network from each posterior. Each unit makes one step, and the "
                "weights mix the steps. Now try the settings: tick a prior, or drag a slider.",
                "units flat",
                beyond=0,
                tab="units",
            ),
        ),
    ),
    "weights": Lesson(
        "Weights cannot be read",
        (
            Step(
                "Each hidden unit is one smooth step, so two units should bend twice. Count the "
                "changes of curvature in this maximum-likelihood fit: there are three.",
                "fit",
                source="motorcycle",
                priors=(),
            ),
            Step(
                "The middle plot has the two weighted units. They nearly cancel, and each is over "
                "a hundred times the size of the curve below. Neither stands for any feature of "
                "the crash.",
                "units",
                tab="units",
            ),
            Step(
                "In the lowest plot, one weight of an iris network swings from wall to wall, "
                "although the run converges. Its sign and size say nothing.",
                "traces",
                source="iris",
                inputs=("sepal_length",),
                priors=("flat",),
                tab="fit",
                traced="γ: sepal_length → unit 1",
            ),
            Step(
                "The same chains, now tracing a prediction, stay in a narrow band. So judge a "
                "network, and its prior, by its curves.",
                "traces",
                traced=None,
            ),
        ),
    ),
    "flat-is-not-flat": Lesson(
        "A flat prior is not flat on curves",
        (
            Step(
                "Every weight is equally likely, yet the curves at the top jump between 0 and 1. "
                "The grey histogram piles up at its ends: this prior expects near certainty.",
                "prior",
                priors=("flat",),
                tab="prior",
            ),
            Step(
                "With a bound of 1 the prior is just as flat on the weights, but now its curves "
                "are gentle, and hardly any comes near certainty. The bound is a belief.",
                "prior",
                bound=1,
            ),
            Step(
                "Back at 20, the data get a hundredth of their weight, and the middle plot is "
                "still wild. Drag Weight of the data up to 1, and watch it settle.",
                "prior",
                bound=20,
                data_weight=0.01,
            ),
        ),
    ),
    "flat-against-jeffreys": Lesson(
        "Flat against Jeffreys",
        (
            Step(
                "At a bound of 20 the two priors give much the same curves. Their means are "
                "nowhere as much as 0.1 apart, which is less than the bands are wide.",
                "fit",
                layout="overlay",
            ),
            Step(
                "At a bound of 100, look at P(virginica) near 4.9. Jeffreys raises a small bump "
                "there, with a wide band, and the flat prior does not. Lee shows this in Figure 4.",
                "fit jeffreys",
                layout="columns",
                bound=100,
            ),
            Step(
                "One flower made that bump: the only virginica below 5.6. Here it is left out, "
                "as the cross shows, and the bump goes.",
                "fit jeffreys",
                left_out=(LONE_VIRGINICA_ROW,),
                edit="remove",
            ),
            Step(
                "With all the flowers and a bound of 20, which prior predicts better? The gap in "
                "log predictive density is under 4, which is too small to matter. Each "
                "model is refitted five times, to predict rows that it has not seen.",
                "findings",
                left_out=(),
                edit=None,
                bound=20,
                tab="compare",
                cv="kfold",
                folds=5,
            ),
        ),
    ),
    "bound": Lesson(
        "The bound matters",
        (
            Step(
                "At a bound of 5, P(virginica) reaches only about 0.75 at the right, where every "
                "flower is one. The card shows why: about nine draws in ten are at the wall.",
                "fit flat",
                priors=("flat",),
                bound=5,
            ),
            Step(
                "At 100 it reaches about 0.95, beside the pinned run at 5. Yet some two draws in "
                "five are still at the wall, so no bound is large enough to be harmless.",
                "fit flat",
                pinned=({"bound": 5},),
                bound=100,
            ),
            Step(
                "This sweep fits each bound in turn. The curves keep moving, although the "
                "predictive score changes little from 5 upwards. At high bounds one flower sways "
                "the fit, so the warning rightly calls that score rough.",
                "curves-by-bound",
                tab="sweep",
                started=True,
            ),
        ),
    ),
    "ard": Lesson(
        "What ARD finds",
        (
            Step(
                "The hand's position depends on the angles x1 and x2. Inputs x3 and x4 are noisy "
                "copies of them, and x5 and x6 are pure noise. The network is told none of this. "
                "It is large, so its chains may not agree, and its card then says so.",
                "fit ard",
                source="robot-arm-6",
                priors=("ard",),
                hidden=8,
                standardize=False,
            ),
            Step(
                "ARD gives each input its own width. Once warm-up ends, x5 and x6 have less than "
                "a tenth of the relevance of x1 and x2. Rings mark where the chains do not agree.",
                "hyperparameters",
                tab="hyperparameters",
            ),
            Step(
                "So along x5 the fitted curve is level: the network has learnt to ignore it. That "
                "holds even if its card says that the chains do not agree on everything.",
                "fit ard",
                tab="fit",
                x_input="x5",
            ),
        ),
    ),
    "unmixed": Lesson(
        "A chain that has not mixed",
        (
            Step(
                "Four random walks, with small steps, from different starts. The band looks "
                "respectable, but the traces keep apart, so the chains do not agree.",
                "traces",
                priors=("flat",),
                method="metropolis",
                step_size=0.03,
                max_iterations=1000,
            ),
            Step(
                "Each chain holds its own ranks, each draw resembles those before it, and the "
                "chains' mean curves differ. They do not agree, so distrust the run.",
                "diagnostics",
                tab="diagnostics",
            ),
            Step(
                "The tuned sampler, on the same posterior: level ranks, autocorrelation that dies "
                "quickly, and four mean curves that nearly coincide.",
                "diagnostics",
                method="tuned",
                step_size=None,
                max_iterations=None,
            ),
        ),
    ),
}
