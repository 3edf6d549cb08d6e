"""Where `show` says that its page is, behind a hub."""

import re

import pytest

from priorscope import PriorscopeError
from priorscope_dashboard import show


@pytest.mark.parametrize(
    ("hub", "users_prefix", "expected"),
    [
        ("", None, "/"),
        ("/jupyter", None, "/jupyter/"),
        ("/jupyter/user/me/", None, "/jupyter/user/me/"),
        ("", "/user/me/", "/user/me/"),
        ("", "/jupyter/user/me/", "/jupyter/user/me/"),
        ("/jupyter/", "/jupyter/user/me/", "/jupyter/user/me/"),
        ("/jupyter", "/user/me/", "/jupyter/user/me/"),
        ("/jupyter/hub/home", "/jupyter/user/me/", "/jupyter/user/me/"),
        ("/user/me/lab/tree/a.ipynb", "/user/me/", "/user/me/"),
    ],
)
def test_the_base_path_is_kept_once(monkeypatch, hub, users_prefix, expected):
    monkeypatch.delenv("JUPYTERHUB_SERVICE_PREFIX", raising=False)
    if users_prefix:
        monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", users_prefix)
    page = show(hub=f"https://hub.example.edu{hub}")
    page.close()
    assert re.fullmatch(rf"https://hub\.example\.edu{expected}proxy/\d+/[\w-]+", page.url)


def test_a_hub_without_a_scheme_is_refused():
    with pytest.raises(PriorscopeError, match="is no address"):
        show(hub="hub.example.edu/jupyter")
