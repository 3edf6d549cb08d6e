"""No finding rests on the warm-up, and each from a run that is not reliable says so."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope import PriorscopeError
from priorscope._inference import standing_from
from priorscope._inference.snapshot import State
from priorscope._plots import Fit, PlotContext
from priorscope._plots.view import VIEWS
from priorscope._settings import PlotSettings

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.normal(size=(40, 2)), columns=["a", "b"])
TABLE["y"] = TABLE["a"] + RNG.normal(0, 0.3, 40)
LINE = {"prior": "gaussian", "hidden": 0}
FOLLOW = "a=1 vs a=0"
ADVICE = ("A sweep would", "Try ", "Leave-one-out is rough")


def findings_in(text):
    sentences = re.split(r"(?<=\.) (?=[A-Z'])", text)
    return [sentence for sentence in sentences if not sentence.startswith(ADVICE)]


def in_the_views(snapshot):
    fit = Fit.of(snapshot.model.settings).showing(snapshot)
    context = PlotContext(snapshot.model.data, PlotSettings(follow=FOLLOW))
    tables = [VIEWS[name].make([fit], context)[0] for name in ("effects", "checks", "sensitivity")]
    return [words for table in tables for words in table.frame["Finding"]]


def in_the_library(result):
    tables = result.effect("a"), result.importance(), result.contrast("a=1", "a=0")
    words = [table.attrs["sentence"] for table in (*tables, result.sensitivity())]
    return [*words, result.checks().verdict]


def test_a_converged_run_is_not_doubted():
    result = priorscope.fit(TABLE, **LINE)
    assert "reliable" not in " ".join(in_the_library(result) + in_the_views(result._snapshot))


def test_every_sentence_of_a_run_that_stopped_short_says_so(command, tmp_path):
    result = priorscope.fit(TABLE, max_iterations=16, **LINE)
    TABLE.to_csv(file := tmp_path / "table.csv", index=False)
    options = "--prior", "gaussian", "--hidden", 0, "--max-iterations", 16, "--follow", FOLLOW
    _, out, _ = command("fit", file, *options, "--effects", "--checks", "--sensitivity", "--json")
    found = json.loads(out)
    parts = [found[name] for name in ("effects", "checks", "sensitivity", "followed")]
    in_json = [part["sentence"] for part in (*parts, *found["effects"]["curves"].values())]
    for text in *in_the_library(result), *in_the_views(result._snapshot), *in_json:
        assert findings_in(text) and all("(not reliable" in one for one in findings_in(text))


@pytest.mark.parametrize(
    ("state", "rhat", "reason"),
    [
        (State.SAMPLING, 1.0, "still sampling"),
        (State.PAUSED, 1.0, "still sampling"),
        (State.TIMED_OUT, 1.0, "time ran out"),
        (State.TIMED_OUT, 1.5, "the chains disagree"),
    ],
)
def test_the_views_give_the_reason_for_doubt(state, rhat, reason):
    run = priorscope.fit(TABLE, **LINE)._snapshot
    doubted = replace(run, state=state, standing=standing_from(replace(run.check, rhat=rhat), run))
    for text in in_the_views(doubted):
        assert all(reason in sentence for sentence in findings_in(text))


def test_the_warm_up_gives_no_finding():
    result = priorscope.fit(TABLE, warmup=1_000_000, max_seconds=0.3, **LINE)
    assert result._snapshot.is_provisional and result._snapshot.has_draws
    for ask in (
        lambda: result.effect("a"),
        result.importance,
        lambda: result.contrast("a=1", "a=0"),
        result.checks,
        result.sensitivity,
    ):
        with pytest.raises(PriorscopeError, match="after the warm-up"):
            ask()
    for state in State.WARMING_UP, State.TIMED_OUT:
        words = in_the_views(replace(result._snapshot, state=state))
        assert len(words) == 3 and all(text.startswith("A finding needs draws") for text in words)
    assert result.report("sensitivity").tables["effects-in-words"]["Finding"].size == 1


def test_a_sweeps_sentence_on_a_contrast_says_that_its_runs_fell_short():
    options = {"hidden": 0, "follow": FOLLOW, "sweep": {"input_weights": [1, 2]}}
    swept = priorscope.compare(TABLE, priors="gaussian", max_iterations=16, **options)
    (words,) = [note for note in swept.notes if "runs from" in note]
    assert len(findings_in(words)) == words.count("(not reliable") == 2
