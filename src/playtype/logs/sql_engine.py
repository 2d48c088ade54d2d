"""DuckDB, shut off from files and the network: it sees only the Arrow columns that it is handed."""

import threading
from collections.abc import Mapping
from functools import cache
from typing import Any

import pyarrow as pa

_SETTINGS = """
set global TimeZone = 'UTC';
set global Calendar = 'gregorian';
create macro last_part(x) as nullif(regexp_extract(x, '([^/#]*)[/#]*$', 1), '');
create macro dated(x, order_) as regexp_replace(
    regexp_replace(x, '^(\\d\\d?)[-/.](\\d\\d?)[-/.](\\d+)', order_), '^(\\d\\d)-', '20\\1-');
create macro day_first(x) as dated(x, '\\3-\\2-\\1');
create macro month_first(x) as dated(x, '\\3-\\1-\\2');
set lock_configuration = true;
"""
_lock = threading.Lock()


class QueryError(Exception):
    """DuckDB refused a query. The message is the first line of its own."""


def select(sql: str, columns: Mapping[str, Any]) -> list[pa.Array]:
    """Runs a query over ``columns``, which it knows as the table ``given``. Rows keep their order."""
    import duckdb  # a log of plain columns never needs it, and so does not wait for it

    with _lock:
        cursor = _connection().cursor()
    try:
        cursor.register("given", pa.table(dict(columns)))
        table = cursor.sql(sql).to_arrow_table()
    except duckdb.Error as error:
        raise QueryError(str(error).partition("\n")[0]) from None
    finally:
        cursor.close()
    return [col.chunk(0) if col.num_chunks == 1 else col.combine_chunks() for col in table.columns]


def literal(text: str) -> str:
    """Quotes text as a SQL constant."""
    return "'" + text.replace("\0", "").replace("'", "''") + "'"


@cache
def _connection() -> Any:
    import duckdb

    connection = duckdb.connect(
        config={
            "enable_external_access": False,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "memory_limit": "1GB",
            "temp_directory": "",
            "threads": 1,  # callers run blocks side by side
        }
    )
    connection.execute(_SETTINGS)
    return connection
