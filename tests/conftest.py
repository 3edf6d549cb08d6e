import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from priorscope._priors.base import PRIORS

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


# The quick run leaves these files out, and all the browser's tests but those marked `quick`.
LONG_FILES = {
    *("test_calibration", "test_joint_distribution", "test_reference", "test_regression"),
    *("test_executors", "test_moves", "test_reference_prior", "test_lessons", "test_priors_alone"),
    *("test_counts_and_laplace", "test_importance_sampling", "test_limiting_models"),
    *("test_own_prior", "test_more_models", "test_evidence", "test_estimators", "test_tutorial"),
    *("test_checks", "test_sensitivity", "test_questions", "test_scripts"),
    *("test_unreliable_exports", "test_own_state_in_lessons", "test_check_cases", "test_paper"),
    *("test_views", "test_leave_one_out", "test_slow_work", "test_legibility"),
    *("test_beliefs", "test_belief_accounts", "test_microcanonical", "test_deep_networks"),
    *("test_lessons_on_inference", "test_methods_on_the_page"),
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests of a file share fixtures and compiled code, so they go to one process."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.stem))
        is_browser = item.path.parent.name == "browser"
        if (is_browser or item.path.stem in LONG_FILES) and not item.get_closest_marker("quick"):
            item.add_marker(pytest.mark.long)


def pytest_make_parametrize_id(val, argname):
    """A packed file holds the time, and every process must give a test the same name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    """The two test processes fill the cores, and BLAS's own threads would spin against them."""
    import scipy.linalg  # noqa: F401 (only a BLAS that is loaded can be limited)

    with threadpool_limits(1, user_api="blas"):
        yield


@pytest.fixture(scope="module", autouse=True)
def only_the_built_in_priors_remain():
    """Other files go through every prior, and must not meet one that was made to fail."""
    yield
    PRIORS._latest = {}


@pytest.fixture
def command(capsys):
    from priorscope_dashboard._cli import main

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run
