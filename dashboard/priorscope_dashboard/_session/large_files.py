"""Read a large file in another process, since here it would hold up every other visitor."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from typing import cast

from priorscope._cancelling import stop_if_cancelled
from priorscope._errors import PriorscopeError
from priorscope._settings import FileSettings
from priorscope._tables import Reading, parse_table

_LARGE_BYTES = 2**20  # also of a workbook or a gzip file, which may hold ten times as much


def parse_apart(content: bytes, settings: FileSettings) -> Reading:
    if len(content) < _LARGE_BYTES:
        return parse_table(content, settings)
    command, request = [sys.executable, "-P", "-m", __name__], pickle.dumps((content, settings))
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        asking = ThreadPoolExecutor(1)
        answer = asking.submit(reader.communicate, request)
        try:
            while wait([answer], 0.1).not_done:
                stop_if_cancelled()
        finally:
            reader.kill()
            asking.shutdown()
    if not (pickled := answer.result()[0]):
        raise PriorscopeError(
            "Reading it was cut short, perhaps for lack of memory. Use fewer rows."
        )
    if isinstance(reading := pickle.loads(pickled), PriorscopeError):
        raise reading
    return cast(Reading, reading)


def _answer() -> None:
    output, sys.stdout = sys.stdout.buffer, sys.stderr  # whatever a library may print
    try:
        reading: object = parse_table(*pickle.load(sys.stdin.buffer))
    except PriorscopeError as error:
        reading = error
    pickle.dump(reading, output)


if __name__ == "__main__":
    _answer()
