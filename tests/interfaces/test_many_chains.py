"""The many chains that a card offers last as long as the data that needed them."""

import pytest


@pytest.fixture
def session(browser):
    session = browser.open("priors=&chains=6&warmup=300")
    session.act("many-chains")
    return session


def chains_and_warmup(session):
    return session.state.settings.sampler.chains, session.state.settings.sampler.warmup


def test_they_outlast_other_settings_and_a_reload_but_not_the_data_set(browser, session):
    session.act("many-chains")  # as a double click does
    session.state.change(hidden=3, left_out=[1], inputs=["petal_width"])
    session = browser.reload(session)
    assert chains_and_warmup(session) == (64, None)
    session.state.change(source="motorcycle")
    assert chains_and_warmup(session) == (6, 300)


def test_an_upload_does_not_get_them(browser, session):
    browser.upload(session, "table.csv", b"x,y\n1,a\n2,b\n3,a\n4,b\n")
    assert (session.state.data.title, *chains_and_warmup(session)) == ("table.csv", 6, 300)


@pytest.mark.parametrize(
    ("typed", "expected"), [({"chains": 32}, (32, None)), ({"warmup": 50}, (6, 50))]
)
def test_what_was_typed_since_stays(session, typed, expected):
    session.state.change(**typed)
    session.state.change(source="motorcycle")
    assert chains_and_warmup(session) == expected


def test_a_link_that_asks_for_many_chains_keeps_them(browser):
    session = browser.open("priors=&chains=64")
    session.state.change(source="motorcycle")
    assert chains_and_warmup(session) == (64, None)
