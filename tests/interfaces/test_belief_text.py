"""Beliefs as people type them, their mistakes, and beliefs that cannot be kept."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import priorscope
from priorscope import PriorscopeError
from priorscope._api.fitting import recipe
from priorscope._beliefs import (
    Bound,
    Length,
    Shape,
    Size,
    Value,
    read_belief,
    require_consistent,
    written,
)
from priorscope._inference.building import build_model

INF = math.inf
RNG = np.random.default_rng(0)
CLINIC = pd.DataFrame(
    {
        "Age": RNG.uniform(20, 80, 40).round(),
        "Dose (mg, daily)": RNG.uniform(0, 10, 40),
        "time in care": RNG.uniform(0, 5, 40),
        "City": ["Paris, FR", "Rome and Lazio", "Oslo", "Oslo"] * 10,
        "smoker": [True, False] * 20,
        "seen": pd.date_range("2024-01-01", periods=40, freq="7D"),
        "outcome": ["negative", "positive"] * 20,
    }
)
DATA = {
    "clinic": recipe(CLINIC, {"target": "outcome", "inputs": list(CLINIC)[:-1]})[0],
    "iris": recipe("iris", {})[0],
    "crash": recipe("motorcycle", {})[0],
}
MARCH = (pd.Timestamp("2024-03-01") - pd.Timestamp("1970-01-01")).days


def meaning(name, text):
    return replace(read_belief(text, DATA[name]), text="")


SPELLINGS = [
    (
        Shape("", 1, "Age", None, "increasing"),
        "increasing in Age; INCREASING IN AGE; Rises with age.; outcome is increasing in 'Age'; "
        "positive increases with age; P(positive) rising in age; monotone increasing in age; "
        "risk rises with age; the risk rises as age increases",
    ),
    (Shape("", 0, "Age", None, "increasing"), "negative increasing in age"),
    (
        Shape("", 1, "time in care", (-2, 2), "concave"),
        "concave in time in care from -2 to 2; concave in Time_in_care from −2 to 2; "
        "concave in time in care between 2 and -2; concave in time in care, from -2 to 2",
    ),
    (Shape("", 1, "Age", (40, INF), "decreasing"), "falls with age above 40"),
    (
        Shape("", 1, "seen", (MARCH, MARCH + 31), "convex"),
        "convex in seen from 2024-03-01 to 2024-04-01",
    ),
    (
        Value("", 1, ({"Dose (mg, daily)": 1.5},), 0.1, 0.3),
        "dose (mg, daily)=1.5: 0.1 to 0.3; at Dose (mg, daily) = 1.5 : between 10 and 30%; "
        "dose (mg, daily)=1,5: 10% - 30%; dose (mg, daily)=1.5: 10–30 percent; "
        "positive at dose (mg, daily)=1.5: .3 to .1; dose (mg, daily)=1.5: 20 ± 10%",
    ),
    (
        Value("", 1, ({"Age": 60}, {"Age": 40}), 0.05, 0.2),
        "age=60 vs age=40: 0.05 to 0.2; AGE = 60 VS. AGE = 40: 5% to 20%; age=60 versus 40: 5-20%",
    ),
    (
        Value("", 1, ({"City": 1, "smoker": 1}, {"City": 2, "smoker": 0}), 0, INF),
        "city=paris, fr, smoker=true vs city=Rome and Lazio and smoker=0: above 0; "
        "City=Paris, FR, smoker=1 vs City=Rome and Lazio, smoker=False: positive",
    ),
    (Value("", 1, ({"Age": 20},), -INF, 0.1), "age=20: 0 to 10%; age=20: below 0.1"),
    (
        Bound("", 1, None, None, 0.35, 0.95),
        "between 0.35 and 0.95; between 35 and 95%; above 35% and below 95%; from 0.35 to 0.95",
    ),
    (
        Bound("", 1, "Age", (20, 40), -INF, 0.3),
        "below 0.3 for age from 20 to 40; at most 30% when age between 20 and 40; <0.3 for Age "
        "from 20 to 40",
    ),
    (
        Shape("", 1, "Age", (40, INF), "decreasing", {"City": 0, "smoker": 1}),
        "falls with age above 40 for city=Oslo, smoker=true; "
        "decreasing in age above 40, when city=oslo and smoker=1",
    ),
    (Bound("", 1, None, None, 0.1, INF, {"City": 1}), "above 10% for city=Paris, FR"),
    (
        Bound("", 1, "Age", (20, 40), -INF, 0.3, {"City": 0}),
        "below 0.3 for age from 20 to 40 and city=Oslo",
    ),
    (
        Value("", 1, ({"City": 0}, {"City": 2}), -INF, 0),
        "Oslo vs Rome and Lazio: below 0; city=Oslo < city=Rome and Lazio",
    ),
    (Shape("", 1, "seen", (MARCH - 60, INF), "increasing"), "increasing in seen above 2024"),
    (Length("", 1, "seen", 14), "changes over seen=2 weeks; changes over seen=14"),
    (Size("", 1, 0.2), "varies by 0.2; Varies by about 20%"),
    (Length("", 1, "Age", 5), "changes over age=5; Changes over Age = 5"),
]


@pytest.mark.parametrize(("belief", "texts"), SPELLINGS, ids=lambda value: str(value)[:40])
def test_every_spelling_means_the_same_and_is_written_back(belief, texts):
    for text in *texts.split("; "), written(belief, DATA["clinic"]):
        assert meaning("clinic", text) == belief, text


@pytest.mark.parametrize(
    ("name", "text", "belief"),
    [
        ("crash", "never negative", Bound("", 0, None, None, 0, INF)),
        ("crash", "acceleration_g is never negative", Bound("", 0, None, None, 0, INF)),
        ("crash", "above -1,200 from 5 to 9", Bound("", 0, "time_ms", (5, 9), -1200, INF)),
        ("crash", "decreasing", Shape("", 0, "time_ms", None, "decreasing")),
        ("crash", "time_ms=5: -20 to -10", Value("", 0, ({"time_ms": 5},), -20, -10)),
        ("crash", "changes over 5", Length("", 0, "time_ms", 5)),
        (
            "iris",
            "Virginica rises with petal length",
            Shape("", 2, "petal_length", None, "increasing"),
        ),
        ("iris", "setosa petal_width=1: 1 to 5%", Value("", 0, ({"petal_width": 1},), 0.01, 0.05)),
    ],
)
def test_names_that_go_without_saying_may_be_left_out(name, text, belief):
    assert meaning(name, text) == meaning(name, written(belief, DATA[name])) == belief


@pytest.mark.parametrize(
    ("name", "text", "parts"),
    [
        ("clinic", "incresing in age", ["'incresing'", "Did you mean 'increasing in age'"]),
        ("clinic", "increasing in agee", ["no input 'agee'", "Did you mean 'Age'"]),
        ("clinic", "agee=3: 0.1 to 0.2", ["no input 'agee'", "Did you mean 'Age'"]),
        ("clinic", "danger rises with age", ["no class 'danger'", "leave it out"]),
        ("clinic", "increasing in age for age=3", ["cannot have one value too"]),
        ("clinic", "increasing", ["names no input"]),
        ("clinic", "increasing in city", ["City is a label", "vs City=Oslo: above 0"]),
        ("clinic", "city=Olso: 0.1 to 0.2", ["'Olso'", "Did you mean 'Oslo'"]),
        ("clinic", "age=60 0.1 to 0.3", ["after a colon"]),
        ("clinic", "age=old: 0.1 to 0.3", ["'old' is not a number"]),
        ("clinic", "age=60: 0.3", ["'0.3' is not a range", "two ends"]),
        ("clinic", "age=60: 10 to 30", ["from 0 to 1, not 10", "Did you mean 10%"]),
        ("clinic", "age=60: 0.3 to 0.3", ["two ends are the same"]),
        ("clinic", "age=60 vs age=60: 0 to 0.1", ["same place"]),
        ("clinic", "age=60 smoker=1: 0.1 to 0.2", ["commas between inputs"]),
        ("clinic", "above 100%", ["No probability lies there"]),
        ("clinic", "varies by 0.7", ["below 0.5"]),
        ("clinic", "increasing in age above 1000", ["far outside the data"]),
        ("clinic", "seen=soon: 0.1 to 0.2", ["must be a date", "'soon'"]),
        ("iris", "increasing in petal_length", ["'virginica increasing in petal_length'"]),
        ("iris", "virginca above 0.1", ["no class 'virginca'", "Did you mean 'virginica'"]),
        ("crash", "above 30%", ["not a probability or a share"]),
        ("crash", "above inf", ["'inf' is not a number"]),
        ("crash", "smooth", ["'smooth' begins no kind of belief", "'increasing in time_ms'"]),
    ],
)
def test_a_mistake_is_named_with_its_fix(name, text, parts):
    with pytest.raises(PriorscopeError) as refusal:
        read_belief(text, DATA[name])
    for part in repr(text), *parts:
        assert part in str(refusal.value)


def test_a_target_in_per_cents_keeps_its_own_numbers(tmp_path):
    rows = "".join(f"{at};{10 + 3 * at},5%\n" for at in range(20))
    (path := tmp_path / "yield.csv").write_text(f"heat;gain\n{rows}")
    belief = read_belief("heat=2,5: 12,5% to 30%", recipe(path, {})[0])
    assert (belief.places, belief.low, belief.high) == (({"heat": 2.5},), 12.5, 30)


def test_there_is_a_limit_on_their_number_and_length():
    with pytest.raises(PriorscopeError, match="21 beliefs, and the limit is 20"):
        priorscope.fit("motorcycle", beliefs=[f"above {-at}" for at in range(21)])
    with pytest.raises(PriorscopeError, match="over 500 characters"):
        priorscope.fit("motorcycle", beliefs=["above " + "0" * 500])
    with pytest.raises(PriorscopeError, match="list of texts"):
        priorscope.fit("motorcycle", beliefs={"above": 0})


CLASHES = [
    ("crash", ["increasing", "decreasing from 3 to 9"]),
    ("crash", ["concave from 0 to 30", "convex from 20 to 40"]),
    ("crash", ["above 5", "below 3 from 1 to 2"]),
    ("crash", ["time_ms=10: 5 to 6", "time_ms=10: 7 to 8"]),
    ("crash", ["time_ms=10: 5 to 6", "time_ms=10.01: 1 to 2", "increasing"]),
    ("crash", ["time_ms=10: -9 to -8", "never negative"]),
    ("crash", ["time_ms=9 vs 5: 2 to 3", "time_ms=9: 0 to 1", "time_ms=5: 4 to 5"]),
    ("crash", ["time_ms=0: 5 to 6", "time_ms=5: 0 to 1", "time_ms=10: 5 to 6", "concave"]),
    ("crash", ["decreasing from 0 to 9", "increasing from 10 to 20", "concave"]),
    ("crash", ["varies by 20", "varies by 30"]),
    ("crash", ["between 3 and 4", "varies by 5"]),
    ("clinic", ["increasing in age", "decreasing in age for city=Oslo"]),
    ("clinic", ["above 50% for city=Oslo", "age=30, city=Oslo: 10 to 20%"]),
    ("clinic", ["decreasing in age", "age=60, city=Oslo vs age=40, city=Oslo: 5% to 20%"]),
    ("clinic", ["positive increasing in age", "negative increasing in age"]),
    ("iris", ["setosa above 60%", "virginica at petal_width=1: 50% to 70%"]),
]


@pytest.mark.parametrize(("name", "texts"), CLASHES, ids=str)
def test_a_contradiction_is_named_and_no_innocent_belief_with_it(name, texts):
    data = DATA[name]
    innocent = {"crash": "below 9000", "clinic": "below 99.9%", "iris": "versicolor below 0.99"}
    beliefs = [read_belief(text, data) for text in (innocent[name], *texts)]
    with pytest.raises(PriorscopeError, match="contradict each other") as refusal:
        require_consistent(beliefs, data)
    assert refusal.value.texts == tuple(texts)
    for left_out in range(1, len(beliefs)):
        require_consistent(beliefs[:left_out] + beliefs[left_out + 1 :], data)


def test_beliefs_about_different_groups_do_not_clash():
    texts = "increasing in age for city=Oslo", "decreasing in age for city=Paris, FR"
    assert (
        require_consistent([read_belief(text, DATA["clinic"]) for text in texts], DATA["clinic"])
        is None
    )


ZIGZAG = ["time_ms=10: 5 to 6", "time_ms=20: -50 to -40", "time_ms=30: 5 to 6"]
POSITIVE = dict.fromkeys(["input_weights", "output_weights"], stats.expon())


@pytest.mark.parametrize(
    ("options", "beliefs", "words"),
    [
        ({"hidden": 1}, ZIGZAG, "1 hidden unit cannot keep the beliefs 'time_ms=10: 5 to 6', "),
        ({"hidden": 1}, ["rises from 0 to 9", "falls from 20 to 30"], "9' and 'falls from"),
        ({"hidden": 1, "standardize": False}, ZIGZAG, "cannot keep"),
        ({"prior": "flat", "bound": 2}, ["time_ms=9: 500 to 600"], "within a bound of 2"),
        ({"distributions": POSITIVE}, ["decreasing"], "weights that this prior allows"),
        ({"prior": "gp", "covariance": "matern12"}, ["increasing"], "no slope anywhere"),
        ({"covariance": "periodic", "period": 20}, ["increasing"], "repeats every 20"),
        ({}, ["time_ms=9: 32000 to 38000"], "very far from the data.*Check its units"),
        ({"prior": "mackay"}, ["varies by 20"], "the data choose the scales"),
        ({"inference": "maximum-likelihood"}, ["increasing"], "no beliefs"),
        ({"prior": "gaussian", "hidden": 0}, ["changes over 5"], "change along time_ms over 13\\."),
        ({"prior": "gaussian"}, ["changes over 50"], "change along time_ms over [\\d.]+ to 13\\."),
    ],
)
def test_a_belief_that_this_model_cannot_keep_is_refused(options, beliefs, words):
    if "distributions" in options:
        options = {"prior": priorscope.Prior("positive", **options)}
    with pytest.raises(PriorscopeError, match=words):
        priorscope.fit("motorcycle", beliefs=beliefs, **options)


@pytest.mark.parametrize("options", [{}, {"standardize": False}, {"prior": "flat"}], ids=str)
def test_beliefs_that_two_units_can_keep_are_not_refused(options):
    options = {"prior": "gaussian", "hidden": 2, "beliefs": [*ZIGZAG, "above -60"]} | options
    assert len(build_model(*recipe("motorcycle", options)[:2]).terms) == 4


def test_a_floor_at_zero_asks_nothing_of_a_curve_that_is_always_positive():
    table = {"x": np.arange(12.0), "y": np.arange(12) % 5}
    model = build_model(*recipe(table, {"task": "counts", "beliefs": ["never negative"]})[:2])
    assert not model.log_belief(RNG.normal(0, 3, (9, model.blocks.width))).any()
    with pytest.raises(PriorscopeError, match="always above 0"):
        priorscope.fit(table, task="counts", beliefs=["below 0"])
