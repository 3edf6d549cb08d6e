import pytest

from support.session import Browser


@pytest.fixture
def browser():
    browser = Browser()
    yield browser
    for session in browser.sessions:
        session.close()
