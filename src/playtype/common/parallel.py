"""Work side by side, on threads. Arrow, DuckDB, NumPy and our kernels release the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKERS = min(os.cpu_count() or 1, 4)


def ahead(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Maps ``work`` over the items with the next few under way. Unlike a pool, it holds only those few."""
    with ThreadPoolExecutor(_WORKERS) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > _WORKERS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


_controller = cache(ThreadpoolController)


def one_thread_each() -> AbstractContextManager[Any]:
    """Turns off the numeric libraries' own threads, which only slow many small matrix products."""
    return _controller().limit(limits=1)  # type: ignore[no-any-return]
