"""Writing a set of results into a folder: all or none, and never over anyone else's file."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from playtype.common.errors import PlaytypeError
from playtype.common.writing import scratch_beside

Writer = Callable[[Path], object]


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def written_before(folder: Path, index: str) -> set[str]:
    """Returns the files that an earlier run's index lists, and that nobody has changed."""
    try:
        listed = json.loads((folder / index).read_bytes())
        digests = dict(listed["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return set()
    if "playtype" not in listed:
        return set()
    plain = (path for path in folder.iterdir() if path.name in digests and not path.is_symlink())
    return {index, *(path.name for path in plain if path.is_file() and _digest(path) == digests[path.name])}


def check_free(folder: Path, index: str, names: Iterable[str]) -> set[str]:
    """Refuses a folder in which one of ``names`` is someone else's. Returns the files to replace."""
    if folder.exists() and not folder.is_dir():
        raise PlaytypeError(f"{folder} is a file, but the results need a folder. Choose another with -o.")
    ours = written_before(folder, index)
    for name in (index, *names):
        if name not in ours and os.path.lexists(folder / name):
            raise PlaytypeError(
                f"{folder / name} was not written by playtype, or has been changed since, so it will not be"
                " replaced. Move it, or choose another folder with -o."
            )
    return ours


def write_folder(folder: Path, index: str, summary: Mapping[str, Any], writers: Mapping[str, Writer]) -> None:
    """Writes each file, and the summary as ``index``. An earlier run's other files are removed."""
    ours = check_free(folder, index, writers)
    with scratch_beside(folder / index) as scratch:
        for name, write in writers.items():
            write(scratch / name)
        listed = {**summary, "files": {name: _digest(scratch / name) for name in writers}}
        (scratch / index).write_text(json.dumps(listed, indent=1, allow_nan=False) + "\n", encoding="utf-8")
        moves = [(folder / name, scratch / f"earlier {name}") for name in sorted(ours)]
        _move_all(moves + [(scratch / name, folder / name) for name in (*writers, index)])


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """Makes every move or, if one is interrupted, puts all the files back."""
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise
