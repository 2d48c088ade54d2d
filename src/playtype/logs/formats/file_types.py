"""Choosing the reader for a file. Its content decides, since names are often wrong."""

import re

from playtype.common.errors import PlaytypeError
from playtype.logs.formats.csv import Delimited
from playtype.logs.formats.excel import Workbook
from playtype.logs.formats.files import File
from playtype.logs.formats.json import open_json
from playtype.logs.formats.parquet import Parquet
from playtype.logs.formats.source import Source
from playtype.logs.formats.xml import Markup

_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
DATA_SUFFIXES = {".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".parquet", ".pq", ".xml"} | _WORKBOOKS
_ZIP = b"PK\3\4"  # how a zip archive starts, and so an xlsx or ods workbook
_XLS = b"\xd0\xcf\x11\xe0"
_UNREADABLE = (_ZIP, b"SQLi", b"%PDF", b"\x89PNG", b"ARRO", b"\x28\xb5\x2f\xfd")  # the last is Zstandard
_REMARKS = r"(?:\s*(?:#|//|```)[^\n]*\n)*+\s*"
_JSON = re.compile(_REMARKS + r"""(?:\{\s*(?:["'}]|//|$)|\[\s*(?:[{\[\]]|//|$))""")


def may_be_data(file: File) -> bool:
    """Tells whether a file that was found in a folder is worth opening, going by its name."""
    suffix = file.plain.suffix.lower()
    return suffix in DATA_SUFFIXES or suffix in ("", ".txt", ".log", ".dat") or suffix[1:].isdigit()


def open_source(file: File) -> Source:
    """Returns the reader for a file, going by its first bytes and then by the start of its text."""
    with file.bytes() as stream:
        start = stream.read(262)
    magic, suffix = start[:4], file.plain.suffix.lower()
    if magic == b"PAR1":
        return Parquet(file)
    if magic == _XLS or (magic == _ZIP and suffix != ".zip"):
        return Workbook(file)
    if magic in _UNREADABLE or start[257:] == b"ustar":  # a tar archive
        raise PlaytypeError(
            f"{file} is not a kind of file that playtype reads. Unpack it, or export it as CSV, JSON, "
            "Parquet, XML or xlsx."
        )
    head = file.head()
    if re.match(r"\s*<[?!\w]", head) and suffix not in (".csv", ".tsv"):
        return Markup(file, head)
    if _JSON.match(head) or suffix in (".jsonl", ".ndjson"):
        return open_json(file, head)
    return Delimited(file, head)
