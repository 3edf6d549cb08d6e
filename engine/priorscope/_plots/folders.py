"""Save an export into a folder that may hold a user's own files, or an earlier export.

The last line of an export's HTML report lists its other files, each with a digest.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from priorscope._errors import PriorscopeError, listing, quoted
from priorscope._files import require_no_input, write_together

_SIGNATURE = b"<footer>Made by Priorscope "
_LIST = b"\n<!-- Exported with: "
_ENTRY = re.compile(r"([\w.-]+)=([0-9a-f]{16})")
_LONGEST_ENDING = 1 << 16


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _listed_in(report: Path) -> dict[str, str] | None:
    """The digests of the files that came with a report, or None if Priorscope did not write it."""
    with suppress(OSError):
        if report.is_file():
            with report.open("rb") as file:
                file.seek(max(report.stat().st_size - _LONGEST_ENDING, 0))
                _, signature, ending = file.read().rpartition(_SIGNATURE)
            return dict(_ENTRY.findall(ending.decode("latin-1"))) if signature else None
    return None


def _unchanged(folder: Path, digests: Mapping[str, str]) -> set[str]:
    names = set()
    for name, digest in digests.items():
        with suppress(OSError):
            if (folder / name).is_file() and _digest((folder / name).read_bytes()) == digest:
                names.add(name)
    return names


def _require_replaceable(
    folder: Path, report: str, earlier: Mapping[str, str] | None, names: Iterable[str]
) -> None:
    """Only what an export wrote may be replaced, and only if nobody has changed it since."""
    if earlier == {}:  # a report of an earlier release, which lists nothing
        return
    in_the_way = {name for name in names if (folder / name).is_file()}
    if earlier:
        in_the_way.discard(report)
    for other in folder.glob("*.html"):
        digests = _listed_in(other) or {}
        in_the_way -= _unchanged(folder, {name: digests[name] for name in in_the_way & {*digests}})
    if in_the_way:
        raise PriorscopeError(
            f"The export would overwrite {listing(sorted(in_the_way))} in {quoted(folder)}, which "
            "no export wrote or which changed since. Choose another folder."
        )


def save_export(
    folder: Path, report: str, files: Mapping[str, bytes], inputs: Iterable[object]
) -> list[Path]:
    """Write the files, of which `report` names the HTML one, but never over any of `inputs`.

    Files of an earlier export go if they belong to other numbers, and are otherwise kept.
    """
    inputs = list(inputs)
    for name in files:
        require_no_input(folder / name, inputs)
    in_report = _listed_in(folder / report)
    _require_replaceable(folder, report, in_report, files)
    digests = {name: _digest(content) for name, content in files.items() if name != report}
    earlier = in_report or {}
    left_over = _unchanged(folder, {name: earlier[name] for name in earlier.keys() - digests})
    numbers = [name for name in digests if name.endswith(".csv") and name in earlier]
    if all(digests[name] == earlier[name] for name in numbers):
        digests |= {name: earlier[name] for name in left_over}
        left_over = set()
    for name in left_over:
        require_no_input(folder / name, inputs)
    entries = " ".join(f"{name}={digest}" for name, digest in sorted(digests.items()))
    listed = {report: files[report] + _LIST + f"{entries} -->\n".encode()}
    write_together(
        folder, listed | {name: files[name] for name in files if name != report}, left_over
    )
    return [folder / name for name in sorted(files)]
