"""What the game measures: the mean and the spread of each numeric field."""

import re
from collections.abc import Iterable

import numpy as np

from playtype.common.arrays import Floats
from playtype.features.automatic.census import Census, FieldCensus
from playtype.features.automatic.proposal import Proposal
from playtype.program.check import BUILT_IN
from playtype.program.definitions import Definitions, field_reference

MAX_FIELDS = 40
_ID_OR_DATE = 1e8  # A field whose typical value is this large measures nothing.
_FEW_STEPS = 0.1  # With fewer steps than this for each value, each player has about one, such as a score.
_NEARLY_ALWAYS = 0.9  # The share of a field's steps that makes it a clock or a counter.
_LABELS = {
    *("id", "ids", "uid", "uuid", "guid", "key", "hash", "token", "seed", "version", "build", "branch"),
    *("ip", "addr", "address", "port", "zip", "zipcode", "postcode", "phone"),
    *("latitude", "longitude", "lat", "lng", "lon", "unnamed", "index", "idx", "seq", "sequence"),
    *("timestamp", "ts", "date", "datetime", "epoch", "timezone", "tz", "utc"),
}
_CLOCKS = {"time", "elapsed", "clock", "frame", "tick", "ticks"}
_SEGMENTS = {"level", "stage", "episode"}
_PLACEHOLDER = re.compile(
    r"-?(9{3,}|2147483647|2147483648|4294967295|65535)(\.0)?|-?(3\.4028\d*e\+38|1\.797\d*e\+308)"
)


def _words(name: str) -> list[str]:
    return [
        word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", name.rpartition(".")[2])
    ]


def candidate_fields(numeric: Iterable[str], own: Definitions) -> list[str]:
    """Picks the numeric fields whose names leave open that they hold measurements."""
    taken = BUILT_IN | own.fields
    usable = [name for name in numeric if name not in taken and all(name.split("."))]
    return [name for name in usable if _LABELS.isdisjoint(_words(name))][: 2 * MAX_FIELDS]


def add_measurements(proposal: Proposal, census: Census) -> None:
    """Adds features for the fields that the most events have."""
    by_coverage = sorted(census.fields.items(), key=lambda item: (-sum(map(len, item[1].values)), item[0]))
    for name, found in [item for item in by_coverage if _is_measurement(*item)][:MAX_FIELDS]:
        values, x = np.concatenate(found.values), field_reference(name)
        for placeholder in _placeholders(values):
            x = f"nullif({x}, {repr(placeholder).removesuffix('.0')})"
        short = name.rpartition(".")[2].strip("_") or name
        proposal.add(f"mean_{short}", f"avg({x})", f"average {short}")
        if found.steps["within"] and not np.isin(values, (0, 1)).all():
            proposal.add(f"spread_{short}", f"stddev({x})", f"spread of {short}")


def _is_measurement(name: str, found: FieldCensus) -> bool:
    """Rules out a constant, a trait of the player or the segment, a row number, an id and a clock."""
    values = np.concatenate([[], *found.values])
    values = values[~np.isin(values, _placeholders(values))]
    if len(values) < 2 or values.min() == values.max() or np.median(np.abs(values)) >= _ID_OR_DATE:
        return False
    steps, words = found.steps, _words(name)
    if steps["all"] < _FEW_STEPS * len(values):
        return True
    nearly_all = _NEARLY_ALWAYS * steps["all"]
    is_clock = steps["rising"] + steps["still"] >= nearly_all and not _CLOCKS.isdisjoint(words)
    is_segment = not steps["within"] and not _SEGMENTS.isdisjoint(words)
    return steps["still"] < steps["all"] and steps["by one"] < nearly_all and not (is_clock or is_segment)


def _placeholders(values: Floats) -> list[float]:
    """Finds values such as 999999, at either end and well clear of the rest, that stand for "none"."""
    ends = {float(values.min()), float(values.max())} if len(values) else set()
    suspects = sorted(end for end in ends if _PLACEHOLDER.fullmatch(repr(end)))
    rest = values[~np.isin(values, suspects)]
    return [end for end in suspects if not (np.sign(end) * rest > abs(end) / 2).any()]
