import contextlib
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from priorscope import PriorscopeError
from priorscope._data.prepare import load_dataset
from priorscope._settings import DataSettings
from priorscope._settings.fields import Choice, Columns, Listed, Number, Numbers, Switch
from priorscope_dashboard._session.link import MOST_CHARACTERS, from_query, link_digest, to_query
from priorscope_dashboard._session.pins import Pin
from priorscope_dashboard._session.settings import NAMES, PageSettings
from support.session import PatientState

TEXT = st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=8) | st.sampled_from(
    ["[a]", "a,b", "1", "a?b&c=d#"]
)


def values_of(field):
    if isinstance(field, Choice):
        return st.sampled_from([*field.options, *[None] * field.optional])
    if isinstance(field, Number):
        numbers = (
            st.integers(int(field.low), int(field.high))
            if field.whole
            else st.floats(field.low, field.high)
        )
        return numbers | st.none() if field.optional else numbers
    if isinstance(field, Numbers):
        return st.lists(st.floats(field.low, field.high), min_size=1, max_size=4)
    if isinstance(field, Listed):
        return st.lists(values_of(field.item), max_size=3)
    if isinstance(field, Columns):
        return st.none() | st.lists(TEXT, max_size=3)
    if isinstance(field, Switch):
        return st.booleans()
    return TEXT | st.tuples(TEXT, st.floats(-9, 9))


@st.composite
def page_settings(draw):
    page = PageSettings()
    for name in draw(st.lists(st.sampled_from(NAMES), max_size=12)):
        with contextlib.suppress(PriorscopeError):
            page = page.changed(**{name: draw(values_of(PageSettings.field_of(name)))})
    return page


@settings(max_examples=150)
@given(page_settings(), page_settings())
def test_a_link_gives_back_the_settings_that_made_it(page, other):
    page = page.changed(
        pins=(Pin(2, other.data, other.model, other.sampler),), started=page.view.started
    )
    assert from_query(to_query(page)) == (page, [])


JUNK = st.sampled_from(
    [
        "",
        "nan",
        "1e999",
        "-1",
        "[",
        "[[]]",
        "[1]",
        "[null]",
        '["\\ud800"]',
        "[" * 2000,
        f"[{'9' * 400}]",
        '[{"slot":1,"prior":[]}]',
        '[{"slot":1,"widths":5}]',
        '[["gp","noise","x"]]',
        "true",
        "gp",
    ]
)


@settings(max_examples=300)
@given(
    st.dictionaries(
        st.sampled_from([*NAMES, "pins", "v", "other"]).filter(lambda name: name != "seed"),
        TEXT | JUNK,
        max_size=4,
    )
)
def test_whatever_else_a_link_holds_a_sound_field_applies(fields):
    page, problems = from_query(urlencode(fields | {"seed": 77}))
    state = PatientState(page, problems)
    assert state.settings.sampler.seed == 77
    assert state.notice or not problems


@pytest.mark.parametrize(
    ("change", "query"),
    [
        ({}, "v=1"),
        ({"bound": 5, "tab": "units"}, "v=1&bound=5&tab=units"),
        ({"source": "pima", "priors": ["ard", "gp"]}, "v=1&source=pima&priors=ard,gp"),
    ],
)
def test_a_link_holds_only_what_differs_from_a_new_page(change, query):
    assert to_query(PageSettings().changed(**change)) == query


def test_the_defaults_that_short_links_lean_on_never_change():
    """Those of release 0.1.0 are fixed by their digest, in the test of kept work below."""
    later = "numeric=&gaps=drop&row_weights=&exposure=&shared_sigma=false&period=&by=&row="
    later += "&covariance=squared-exponential&chains_before=&maximum_likelihood=true&still=false"
    assert from_query(f"{later}&layout=before-and-after") == (PageSettings(), [])


def test_a_link_of_version_1_still_means_the_same():
    page, problems = from_query(
        (Path(__file__).parents[1] / "data" / "link-1.txt").read_text().strip()
    )
    assert problems == []
    assert (page.data.source, page.data.left_out, page.data.added) == (
        "motorcycle",
        (3,),
        ((20, -5.5),),
    )
    assert [
        (each.prior, each.residual, each.widths) for each in page.models(load_dataset(page.data))
    ] == [
        ("flat", "normal", ()),
        ("ard", "t", (("noise", "0.1:1"),)),
    ]
    assert (page.model.bound, page.sampler.seed, page.view.layout) == (7.5, 9, "overlay")
    assert [(pin.slot, pin.model.hidden, pin.model.bound) for pin in page.pins] == [(1, 4, 7.5)]


def test_bad_fields_are_named_and_the_rest_apply():
    state = PatientState(
        *from_query(
            "source=pima&inputs=glucose,nope&hidden=99999&colour=red&bound=5?utm_source=mail&test_share=0.5"
        )
    )
    for expected in "no column 'nope'", "hidden: Hidden units", "no field 'colour'":
        assert expected in state.notice
    assert (state.data.title, state.settings.model.bound, len(state.data.test)) == (
        "Pima diabetes",
        5,
        266,
    )
    assert "over 28,000 characters" in from_query("x" * (MOST_CHARACTERS + 1))[1][0]


@pytest.mark.parametrize("prefix", ["", "upload:", "run:"])
def test_a_visitor_cannot_make_the_server_read_a_path(tmp_path, prefix):
    (path := tmp_path / "private.csv").write_text("secret,y\n1,a\n2,b\n")
    source = f"{prefix}{path}"
    state = PatientState(*from_query(urlencode({"source": source})))
    assert state.awaited if prefix else "no bundled data set" in state.notice
    state.change(source=source)
    state.change(
        priors=(),
        pins=from_query(urlencode({"pins": f'[{{"slot":1,"source":"{source}"}}]'}))[0].pins,
    )
    assert state.data.title == "Iris"
    assert state.fits()[-1].snapshot is None
    state.runs.close()


def test_a_link_that_names_a_lessons_step_sets_its_controls():
    settings, problems = from_query("lesson=bound&lesson_step=2&seed=4")
    assert (settings.priors, settings.model.bound, settings.sampler.seed) == (("flat",), 100, 4)
    assert (settings.pins[0].model.bound, problems) == (5, [])
    assert from_query("lesson=bound&lesson_step=3")[0].view.started
    changed = settings.changed(bound=7, pins=())
    assert from_query(to_query(changed))[0] == changed


def test_kept_work_is_found_under_the_keys_that_release_0_1_0_gave_it():
    opening = PageSettings().changed(layout="columns")
    edited = replace(opening, data=DataSettings("motorcycle", left_out=(3,)))
    assert [link_digest(opening), link_digest(edited)] == ["aed8a9229c6b", "95a963235f82"]


def test_a_link_from_before_each_target_had_its_own_sigma_keeps_one():
    pinned = 'pins=[{"slot":1,"source":"robot-arm","inputs":null}]'
    assert from_query("v=1&source=robot-arm")[0].model.shared_sigma
    assert from_query(f"v=1&source=iris&{pinned}")[0].pins[0].model.shared_sigma
    present = PageSettings().changed(source="robot-arm")
    assert from_query(to_query(present))[0] == present and not present.model.shared_sigma


def test_a_presets_one_sigma_and_a_period_end_with_their_data_set():
    settings = PageSettings().changed(**PageSettings().preset_change("robot-arm"))
    settings = settings.changed(covariance="periodic", period={"x2": 6.28})
    assert from_query(to_query(settings))[0] == settings and settings.model.shared_sigma
    later = settings.changed(source="motorcycle").model
    assert (later.shared_sigma, later.period) == (False, ())
