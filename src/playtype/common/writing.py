"""Writing files: whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playtype.common.errors import PlaytypeError


def check_new(path: Path) -> None:
    """Refuses to write where something already is."""
    if path.exists():
        raise PlaytypeError(f"{path} already exists. Move it, or choose another name with -o.")


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """Makes a folder on the same disk as ``path`` that is removed afterwards, whatever happens."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".playtype-", dir=path.parent) as folder:
            yield Path(folder)
    except OSError as error:
        raise PlaytypeError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write, which takes the place of ``path`` only if the block finishes."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path  # A device or a pipe is written to, never replaced.
        return
    with scratch_beside(path) as folder:
        yield folder / path.name
        if path.is_file():
            shutil.copymode(path, folder / path.name)  # A private file stays private.
        (folder / path.name).replace(path.resolve())


FilePath = str | os.PathLike[str]
