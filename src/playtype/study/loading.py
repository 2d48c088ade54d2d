"""Reading a study file, with errors that name the key."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from charset_normalizer import from_path
from pydantic import BaseModel, ValidationError

from playtype.common.errors import PlaytypeError, did_you_mean

MAX_TEXT_BYTES = 8 * 2**20
_FAULTS_SHOWN = 5
_FIXES = {  # For a line that is not TOML, by the first of these signs that it has.
    "\xa0": "The line has a no-break space, as pasted text often does. Type its spaces again.",
    "```": "Remove the Markdown fence.",
    "“": 'Use straight quotes ("), not curly ones.',
    "\\": 'Paths take forward slashes, as in files = ["logs/*.csv"].',
    "": 'Each line is key = value, with text in "quotes".',
}
Schema = TypeVar("Schema", bound=BaseModel)


def read_text(path: Path) -> str:
    """Reads a small text file that a person has typed or edited."""
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise PlaytypeError(f"{path} is over {MAX_TEXT_BYTES >> 20} MB, the limit for such a file.")
        text = from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    except OSError as error:
        raise PlaytypeError(f"Cannot read {path}: {error.strerror}.") from None
    if text is None:
        raise PlaytypeError(f"{path} is not text. Save it as UTF-8.")
    return str(text).replace("\r\n", "\n").replace("\r", "\n")


def read_toml(schema: type[Schema], path: Path) -> Schema:
    """Reads and checks a study file or a questionnaire's key."""
    text = read_text(path)
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else ""
        fix = next(fix for sign, fix in _FIXES.items() if sign in line)
        raise PlaytypeError(f"{path} is not valid TOML: {error}. {fix}\n  {line[:200]}".rstrip()) from None
    return checked(schema, document, str(path))


def checked(schema: type[Schema], document: Mapping[str, Any], origin: str) -> Schema:
    """Returns ``document`` as an instance of ``schema``, or raises an error that lists its faults."""
    try:
        return schema.model_validate(document)
    except ValidationError as error:
        faults = {}
        for fault in error.errors():
            # Pydantic puts the branches of a union in the path, and reports each of them.
            path = [part for part in fault["loc"] if part != "str" and "[" not in str(part)]
            key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in path)
            if key not in faults:
                faults[key] = f"{origin}: {key or 'the file'}: {_explained(schema, path, fault)}"
        raise PlaytypeError("\n".join(list(faults.values())[:_FAULTS_SHOWN])) from None


def _explained(schema: type[BaseModel], path: list[Any], fault: Mapping[str, Any]) -> str:
    if fault["type"] == "extra_forbidden":
        keys = _keys_at(schema, path[:-1])
        sections = [name for name in schema.model_fields if path[-1] in _keys_at(schema, [name])]
        hint = f" It belongs under [{sections[0]}]." if sections else did_you_mean(str(path[-1]), keys)
        return "unknown key." + (hint or f" The keys here are {', '.join(keys)}.")
    if fault["type"] == "missing":
        return "this key is required."
    if isinstance(fault["input"], dict) and fault["type"] == "string_type":
        return "expected text here. A name with a dot in it needs quotes."
    return f"{fault['msg'].removeprefix('Value error, ')} (found {str(fault['input'])[:60]!r})."


def _keys_at(schema: type[BaseModel], path: list[Any]) -> list[str]:
    """Lists the keys of the table at ``path``, passing through lists and named entries."""
    for part in path:
        if part in schema.model_fields:
            inner = _table_in(schema.model_fields[part].annotation)
            if inner is None:
                return []
            schema = inner
    return list(schema.model_fields)


def _table_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_table_in, get_args(annotation))), None)
