"""Keep finished jobs on disk, so that an interrupted study can resume."""

import contextlib
import hashlib
import io
import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path

from priorscope._compiled import cache_root, source_digest
from priorscope._errors import PriorscopeError
from priorscope._files import make_folder, write_atomically
from priorscope._studies.job import Job
from priorscope._studies.outcome import Outcome


class Journal:
    """Its folder is named by the jobs and the engine's source, so stale work is never reused."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        contents = source_digest(Path(__file__).parents[1]) + "".join(job.key for job in jobs)
        self.folder = cache_root() / "studies" / hashlib.sha256(contents.encode()).hexdigest()[:16]

    def get(self, key: str, /) -> Outcome | None:
        try:
            with (self.folder / f"{key}.npz").open("rb") as file:
                return Outcome.read(file)
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return None  # a damaged entry is computed again

    def __setitem__(self, key: str, outcome: Outcome, /) -> None:
        content = io.BytesIO()
        outcome.write(content)
        with contextlib.suppress(PriorscopeError):  # a full disk must not cost the study itself
            make_folder(self.folder)
            write_atomically(self.folder / f"{key}.npz", content.getvalue())

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
