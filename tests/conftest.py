import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Browser tests share a server, and the others of a file share fixtures and compiled code."""
    for item in items:
        has_own_server = item.path.stem in ("test_installs", "test_lifecycle", "test_recovery")
        is_browser = item.path.parent.name == "browser" and not has_own_server
        item.add_marker(pytest.mark.xdist_group("browser" if is_browser else item.path.stem))


@pytest.fixture
def command(capsys):
    from priorscope_dashboard._cli import main

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run
