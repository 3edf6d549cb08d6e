"""The options that ask more of a fit or a comparison than its summary."""

import argparse
from pathlib import Path
from typing import Any

from priorscope._errors import PriorscopeError
from priorscope._registry import listed_in
from priorscope._settings import LEVEL, EvidenceSettings, PlotSettings

QUESTIONS = {
    "effects": "What does each input do? Give its effect and its importance.",
    "checks": "Does the model fit? Set replicated and held-out data against the real data.",
    "prior_checks": "What does the prior expect? Set its simulated data against the real data.",
    "sensitivity": "Do the answers depend on the prior? Make it a little stronger and weaker.",
    "evidence": "How probable are the data under this model?",
    "gap": "What does an approximation cost? Run MCMC too, and set the two against each other.",
}


def add_questions(parser: argparse.ArgumentParser, usual: Any) -> None:
    add = parser.add_argument_group("further questions").add_argument
    for name, about in QUESTIONS.items():
        add_it = usual.add_argument if name in ("effects", "checks") else add
        add_it(f"--{name.replace('_', '-')}", action="store_true", help=about)
    add("--follow", metavar="TEXT", help=PlotSettings.fields()["follow"].help)
    about = f"{EvidenceSettings.fields()['effort'].help} Default: 1."
    add("--effort", type=float, default=1.0, metavar="N", help=about)


def add_prediction_options(usual: Any, output: Any, about: str) -> None:
    add = output.add_argument
    usual.add_argument("--predict", type=Path, metavar="FILE", help=about)
    add("--level", type=float, default=0.95, metavar="P", help=f"{LEVEL.help} Default: 0.95.")
    add("--noise", action="store_true", help="Give the band of a new number or count.")


def require_sound_prediction(arguments: argparse.Namespace, task: str) -> None:
    LEVEL.checked(arguments.level)
    if arguments.noise and (
        not arguments.predict or listed_in("_likelihoods", "likelihoods")[task].is_categorical
    ):
        raise PriorscopeError(
            "--noise is for a regression's --predict, or for counts. Leave it out."
        )
