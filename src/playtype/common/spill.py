"""Arrays that are stored in memory up to a budget, and past it in a scratch file."""

import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from playtype.common.arrays import Floats
from playtype.common.errors import PlaytypeError

MEMORY_BYTES = 384 << 20


@dataclass(frozen=True)
class _Spilled:
    offset: int
    dtype: np.dtype[Any]
    count: int


Stored = NDArray[Any] | _Spilled


class Spill:
    """Keeps arrays, on disk once memory is used up. The file has no name, so it goes with the process."""

    def __init__(self) -> None:
        self._room = MEMORY_BYTES
        self._file: IO[bytes] | None = None
        self._end = 0
        self._lock = threading.Lock()

    def put(self, values: NDArray[Any]) -> Stored:
        with self._lock:
            if values.nbytes <= self._room:
                self._room -= values.nbytes
                return values
            with _scratch_errors():
                self._file = self._file or tempfile.TemporaryFile(prefix="playtype-")  # noqa: SIM115
                self._file.seek(self._end)
                self._file.write(np.ascontiguousarray(values).data)
                self._file.flush()
            self._end += values.nbytes
            return _Spilled(self._end - values.nbytes, values.dtype, len(values))

    def get(self, stored: Stored, start: int = 0, stop: int | None = None) -> NDArray[Any]:
        if not isinstance(stored, _Spilled):
            return stored[start:stop]
        assert self._file
        with self._lock:
            self._file.seek(stored.offset + start * stored.dtype.itemsize)
            size = ((stored.count if stop is None else stop) - start) * stored.dtype.itemsize
            return np.frombuffer(self._file.read(size), stored.dtype)

    def close(self) -> None:
        if self._file:
            with suppress(OSError):  # a full disk refuses the last flush too
                self._file.close()
            pa.default_memory_pool().release_unused()  # memory was short, and Arrow holds on to what it frees


def stacked(rows: Iterable[Floats], shape: tuple[int, int]) -> Floats:
    """Stacks the rows as one array. Past the budget it is a mapped scratch file, whose pages load on use."""
    if 8 * shape[0] * shape[1] <= MEMORY_BYTES:
        values = np.empty(shape)
        for number, row in enumerate(rows):
            values[number] = row
        return values
    with _scratch_errors(), tempfile.TemporaryFile(prefix="playtype-") as file:
        file.writelines(row.data for row in rows)
        file.flush()
        return np.asarray(np.memmap(file, np.float64, "c", shape=shape))


@contextmanager
def _scratch_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PlaytypeError(
            f"The data does not fit in memory, and writing to the scratch folder {tempfile.gettempdir()} "
            f"failed: {error.strerror}. Free some space, or set TMPDIR to a folder on a larger disk."
        ) from None
