"""What the game measures: the mean and the spread of each numeric field."""

import re
from collections.abc import Iterable

import numpy as np

from playtype.common.arrays import Floats
from playtype.events.identifiers import LARGEST_MEASUREMENT, is_bookkeeping_field, words_in
from playtype.features.automatic.census import Census, FieldCensus
from playtype.features.automatic.proposal import Proposal
from playtype.program.check import BUILT_IN
from playtype.program.definitions import Definitions, field_reference

MAX_FIELDS = 40
_FEW_STEPS = 0.1  # With fewer steps than this for each value, each player has about one, such as a score.
_NEARLY_ALWAYS = 0.9  # The share of a field's steps that makes it a clock or a counter.
_CLOCKS = {"time", "elapsed", "clock", "frame", "tick", "ticks"}
_SEGMENTS = {"level", "stage", "episode"}
_PLACEHOLDER = re.compile(
    r"-?(9{3,}|2147483647|2147483648|4294967295|65535)(\.0)?|-?(3\.4028\d*e\+38|1\.797\d*e\+308)"
)


def candidate_fields(numeric: Iterable[str], own: Definitions) -> list[str]:
    """Picks the numeric fields whose names leave open that they hold measurements."""
    taken = BUILT_IN | own.fields
    usable = [name for name in numeric if name not in taken and all(name.split("."))]
    return [name for name in usable if not is_bookkeeping_field(name)][: 2 * MAX_FIELDS]


def add_measurements(proposal: Proposal, census: Census) -> None:
    """Adds features for the fields that the most events have."""
    by_coverage = sorted(census.fields.items(), key=lambda item: (-sum(map(len, item[1].values)), item[0]))
    for name, found in [item for item in by_coverage if _is_measurement(*item)][:MAX_FIELDS]:
        values, x = np.concatenate(found.values), field_reference(name)
        for placeholder in _placeholders(values):
            x = f"nullif({x}, {repr(placeholder).removesuffix('.0')})"
        short = name.rpartition(".")[2].strip("_") or name
        proposal.add(f"mean_{short}", f"avg({x})", f"average {short}")
        if found.steps["within a segment"] and not np.isin(values, (0, 1)).all():
            proposal.add(f"spread_{short}", f"stddev({x})", f"spread of {short}")


def _is_measurement(name: str, found: FieldCensus) -> bool:
    """Rules out a constant, a trait of the player or the segment, a row number, an id and a clock."""
    values = np.concatenate([[], *found.values])
    values = values[~np.isin(values, _placeholders(values))]
    if len(values) < 2 or values.min() == values.max() or np.median(np.abs(values)) >= LARGEST_MEASUREMENT:
        return False
    steps, words = found.steps, words_in(name.rpartition(".")[2])
    if steps["all"] < _FEW_STEPS * len(values):
        return True
    nearly_all = _NEARLY_ALWAYS * steps["all"]
    is_clock = steps["rising"] + steps["still"] >= nearly_all and not _CLOCKS.isdisjoint(words)
    is_segment = not steps["within a segment"] and not _SEGMENTS.isdisjoint(words)
    return steps["still"] < steps["all"] and steps["by one"] < nearly_all and not (is_clock or is_segment)


def _placeholders(values: Floats) -> list[float]:
    """Finds values such as 999999, at either end and well clear of the rest, that stand for "none"."""
    ends = {float(values.min()), float(values.max())} if len(values) else set()
    suspects = sorted(end for end in ends if _PLACEHOLDER.fullmatch(repr(end)))
    rest = values[~np.isin(values, suspects)]
    return [end for end in suspects if not (np.sign(end) * rest > abs(end) / 2).any()]
