"""Taking fields out of a raw table by their dotted names, through JSON, structs and key/value lists."""

import ast
import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playtype.common.arrays import Flags
from playtype.common.errors import PlaytypeError
from playtype.events.field_paths import routes, short
from playtype.logs import casts, limits, sql_engine
from playtype.logs.formats.source import INTERNAL, RECORD

_MOST_FIELDS = 2_000  # past this many, extract_all opens no more payloads
_MIN_OBJECT_SHARE = 0.1  # a text column is a payload if more than this share of its cells are objects
_MAX_LITERAL_LENGTH = 1 << 20  # characters of a Python dict that are given to Python's parser
_PAIRS_AS_OBJECT = """
select '{' || array_to_string([
    to_json(coalesce(pair.key, pair.name)) || ':' || coalesce(
        list_filter(
            json_extract(pair.value, ['string_value', 'int_value', 'double_value', 'float_value']),
            lambda value: value::varchar != 'null')[1]::varchar,
        case when not json_exists(pair.value, 'string_value') then pair.value::varchar end,
        'null')
    for pair in try(json_transform(x, '[{"key": "varchar", "name": "varchar", "value": "json"}]'))
], ',') || '}' from given
"""


@dataclass
class Fields:
    """The fields that were found, and for each the rows in which the JSON that holds it is broken."""

    values: dict[str, pa.Array] = field(default_factory=dict)
    broken: dict[str, Flags] = field(default_factory=dict)
    unreadable: Flags | None = None
    """The rows that are themselves broken JSON."""

    def add(self, name: str, values: pa.Array) -> None:
        """Adds a spelling of a field. Two that share a row are different fields, and the first stays."""
        known = self.values.get(name)
        if known is None:
            self.values[name] = values
        elif not pc.and_(known.is_valid(), values.is_valid()).true_count:
            self.values[name] = pc.coalesce(casts.spelled(known), casts.spelled(values))


def extract(table: pa.Table, names: list[str]) -> Fields:
    """Returns the named fields of a raw table. One that no row has is left out."""
    beside = _descend({name: table[name] for name in table.column_names}, names)
    if RECORD not in table.column_names:
        return beside
    inside = _open(casts.whole(table[RECORD]), [name for name in names if name not in beside.values])
    inside.values |= beside.values
    return inside


def extract_all(table: pa.Table) -> dict[str, pa.Array]:
    """Returns every field of a raw table that holds plain values, by its dotted name."""
    columns = {name: casts.whole(table[name]) for name in table.column_names if name not in INTERNAL}
    if RECORD in table.column_names:
        columns |= _children(casts.whole(table[RECORD]))
    found = Fields()
    waiting = [(short(name), values, 1) for name, values in columns.items()]
    for name, values, depth in waiting:
        opens = depth < limits.NESTING and len(waiting) < _MOST_FIELDS and _holds_objects(values)
        children = _children(values) if opens else {}
        if children or (opens and not pc.starts_with(casts.spelled(values), "[").true_count):
            waiting += [(f"{name}.{short(key)}", child, depth + 1) for key, child in children.items()]
        else:  # a plain value, or a list that has no keys
            found.add(name, values)
    return found.values


def _holds_objects(values: pa.Array) -> bool:
    if pa.types.is_nested(values.type):
        return True
    cells = values.dictionary if pa.types.is_dictionary(values.type) else values
    if not casts.is_text(cells.type):
        return False
    cells = casts.spelled(cells).drop_null()
    objects = pc.match_substring_regex(cells, r"""^\s*(\[\s*)?\{\s*["'}]""").true_count
    return bool(objects > _MIN_OBJECT_SHARE * len(cells))


def _children(values: pa.Array) -> dict[str, pa.Array]:
    if pa.types.is_struct(values.type):
        return dict(zip(values.type.names, values.flatten(), strict=True))
    objects = _as_objects(casts.spelled(values))
    objects = _repair(objects, _members(objects, [])[1])
    return _members(objects, _keys(objects)[:_MOST_FIELDS])[0]


def _descend(children: Mapping[str, pa.Array], names: list[str]) -> Fields:
    """Finds dotted names among some columns, opening those that the names lead into."""
    found = {name: routes(name, children) for name in names}
    deeper = defaultdict(list)
    for key, rest in (route for ways in found.values() for route in ways if route[1]):
        deeper[key].append(rest)
    opened = {key: _open(casts.whole(children[key]), rests) for key, rests in deeper.items()}
    fields = Fields()
    for name, ways in found.items():
        for key, rest in ways:
            if not rest:
                fields.add(name, casts.whole(children[key]))
                continue
            inner = opened[key]
            if rest in inner.values:
                fields.add(name, inner.values[rest])
            for broken in (inner.unreadable, inner.broken.get(rest)):
                if broken is not None:
                    fields.broken[name] = fields.broken.get(name, False) | broken
    return fields


def _open(values: pa.Array, names: list[str]) -> Fields:
    """Finds dotted names inside one column of structs or JSON."""
    if pa.types.is_struct(values.type):
        return _descend(_children(values), names)
    objects = _as_objects(casts.spelled(values))
    heads = list(dict.fromkeys(name.partition(".")[0] for name in names))
    children, unreadable = _members(objects, heads)
    if unreadable is not None:
        objects = _repair(objects, unreadable)
        children, unreadable = _members(objects, heads)
    # Only where a key is absent can it be there under another spelling, and looking costs a second pass.
    if any(child.null_count > min(objects.null_count, len(child) - 1) for child in children.values()):
        keys = _keys(objects)
        wanted = dict.fromkeys(key for name in names for key, _ in routes(name, keys))
        absent = {key for key, child in children.items() if child.null_count == len(child)}
        children = {key: child for key, child in children.items() if key in wanted or key not in absent}
        others = [key for key in wanted if key not in children]
        if others:
            children |= _members(objects, others)[0]
    fields = _descend(children, names)
    fields.unreadable = unreadable
    return fields


def _as_objects(cells: pa.Array) -> pa.Array:
    """Keeps JSON objects and arrays, turns lists of keys and values into objects, and nulls other text."""
    if pc.starts_with(cells, "{").true_count == len(cells) - cells.null_count:
        return cells
    cells = pc.utf8_ltrim_whitespace(cells)
    pairs = pc.match_substring_regex(cells, r'^\[\s*\{\s*"(key|name|value)"').fill_null(False)
    if pairs.true_count:
        (objects,) = sql_engine.select(_PAIRS_AS_OBJECT, {"x": cells.filter(pairs)})
        cells = pc.replace_with_mask(cells, pairs, pc.coalesce(objects, cells.filter(pairs)))
    return pc.if_else(pc.match_substring_regex(cells, r"^[{\[]"), cells, None)


def _members(objects: pa.Array, keys: list[str]) -> tuple[dict[str, pa.Array], Flags | None]:
    """Returns each key's values as text, read in one pass, and the rows that are not JSON, if any."""
    lists = _look_up("json_extract_string", objects, keys)
    members = {key: pc.list_element(lists, index) for index, key in enumerate(keys)}
    # A number is spelled as in a table, 3 and not 3.0; but the text "3.0" stays, so its type is looked up.
    rounded = {key: casts.flags(pc.ends_with(members[key], ".0")) for key in keys}
    rounded = {key: rows for key, rows in rounded.items() if rows.any()}
    if rounded:
        asked = np.logical_or.reduce(list(rounded.values()))
        kinds = _look_up("json_type", objects.filter(asked), list(rounded))
        for index, (key, rows) in enumerate(rounded.items()):
            rows[asked] &= casts.flags(pc.equal(pc.list_element(kinds, index), "DOUBLE"))
            members[key] = pc.if_else(rows, pc.utf8_slice_codeunits(members[key], 0, -2), members[key])
    broken = lists.null_count > objects.null_count
    return members, np.asarray(pc.and_(objects.is_valid(), lists.is_null())) if broken else None


def _look_up(function: str, objects: pa.Array, keys: list[str]) -> pa.Array:
    escaped = [key.replace("~", "~0").replace("/", "~1") for key in keys or [""]]
    pointers = ", ".join(sql_engine.literal(f"/{key}") for key in escaped)
    return sql_engine.select(f"select try({function}(x, [{pointers}])) from given", {"x": objects})[0]


def _keys(objects: pa.Array) -> list[str]:
    (lists,) = sql_engine.select("select try(json_keys(x)) from given", {"x": objects})
    keys = lists.flatten().unique()
    if len(keys) > limits.COLUMNS:
        raise PlaytypeError(
            f"The log's JSON has more different keys at one level than the limit of {limits.COLUMNS:,}. "
            "Log ids and times as values, not as keys."
        )
    return [key for key in keys.to_pylist() if key]


def _repair(objects: pa.Array, unreadable: Flags | None) -> pa.Array:
    """Rewrites the unreadable rows as JSON, where they are Python's dicts."""
    if unreadable is None:
        return objects
    repaired = [_as_json(text) for text in objects.filter(unreadable).to_pylist()]
    return pc.replace_with_mask(objects, pa.array(unreadable), pa.array(repaired, pa.string()))


def _as_json(text: str) -> str:
    if '"' not in text and "\\" not in text:  # every quote is a delimiter, so no parser is needed
        parts = text.split("'")
        outside = "'".join(parts[::2])
        outside = outside.replace("True", "true").replace("False", "false").replace("None", "null")
        parts[::2] = outside.replace("(", "[").replace(")", "]").split("'")
        return '"'.join(parts)
    try:
        return json.dumps(ast.literal_eval(text), default=str) if len(text) < _MAX_LITERAL_LENGTH else text
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
