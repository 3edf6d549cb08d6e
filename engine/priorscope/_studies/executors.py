"""Give work to a user's executor, and say in plain words why any of it did not come back."""

from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from functools import partial

from priorscope._errors import PriorscopeError

_LOST_SCHEDULER = (
    "The connection to the Dask scheduler was lost. Check that it is running, and try again."
)
_SHUT_DOWN = "The executor was shut down before this job ran. Try again with one that is open."
_DEAD_WORKER = (
    "The worker that had this job died, perhaps for lack of memory. Give the workers more, or use "
    "fewer rows or hidden units."
)


def _is_from_dask(value: object) -> bool:
    """Dask is optional, so its classes are known by their module."""
    return type(value).__module__.partition(".")[0] == "distributed"


def _gone(executor: Executor | None) -> PriorscopeError:
    return PriorscopeError(_LOST_SCHEDULER if _is_from_dask(executor) else _SHUT_DOWN)


def submit_to[Value](executor: Executor, work: Callable[[], Value]) -> Future[Value]:
    """An executor that has gone gives a failed future, so that the jobs before it are kept."""
    try:
        return executor.submit(work)
    except Exception as error:
        if not (isinstance(error, RuntimeError) or _is_from_dask(error)):
            raise
        refused: Future[Value] = Future()
        refused.set_exception(error if isinstance(error, BrokenExecutor) else _gone(executor))
        return refused


def result_of[Value](future: Future[Value], executor: Executor | None) -> Value:
    """The future's result. Raises PriorscopeError if the executor lost the job."""
    try:
        return future.result()
    except CancelledError:  # which is all that Dask's executor says of a lost scheduler
        raise _gone(executor) from None
    except Exception as error:
        if isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker":
            raise PriorscopeError(_DEAD_WORKER) from None
        raise


def results_on[Value](
    executor: Executor, work: Callable[[int], Value], numbers: Iterable[int]
) -> list[Value]:
    """The result of the work for each number. The first failure drops the jobs that still wait."""
    futures = [submit_to(executor, partial(work, number)) for number in numbers]
    try:
        return [result_of(future, executor) for future in futures]
    finally:
        for future in reversed(futures):
            future.cancel()
