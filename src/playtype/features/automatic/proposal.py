"""Automatic features: ordinary expressions, chosen from what a log holds."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from playtype.features.automatic.census import Census, FieldCensus
from playtype.features.meaning import short_name
from playtype.program.check import BUILT_IN
from playtype.program.definitions import Definitions, event_test, field_reference, quoted
from playtype.program.runtime import like
from playtype.program.stage import unique
from playtype.program.syntax import escape_pattern
from playtype.study.schema import FeatureSettings

MAX_EVENT_NAMES = 500
MAX_FIELDS = 40
_TRANSITIONS = 20
_MAX_COUNT_CELLS = 25_000_000
_LABELS = {
    *("id", "ids", "uid", "uuid", "guid", "key", "hash", "token", "seed", "version", "build", "branch"),
    *("ip", "addr", "address", "port", "zip", "zipcode", "postcode", "phone"),
    *("latitude", "longitude", "lat", "lng", "lon", "unnamed", "index", "idx", "seq", "sequence"),
    *("timestamp", "ts", "date", "datetime", "epoch", "timezone", "tz", "utc"),
}
_CLOCKS = {"time", "elapsed", "clock", "frame", "tick", "ticks"}
_PLACEHOLDER = re.compile(
    r"-?(9{3,}|2147483647|2147483648|4294967295|65535)(\.0)?|-?(3\.4028\d*e\+38|1\.797\d*e\+308)"
)


@dataclass
class Proposal:
    fields: dict[str, str] = field(default_factory=dict)
    features: dict[str, FeatureSettings] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def _words(name: str) -> list[str]:
    return [
        word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", name.rpartition(".")[2])
    ]


def candidate_fields(samples: Mapping[str, Any], own: Definitions) -> list[str]:
    """The fields that may hold measurements, going by a sample of the log and by their names."""
    return [
        name
        for name, sample in samples.items()
        if sample.numeric
        and name not in BUILT_IN | own.fields
        and all(name.split("."))
        and _LABELS.isdisjoint(_words(name))
    ][: 2 * MAX_FIELDS]


def propose(census: Census, own: Definitions, logged: Iterable[str]) -> Proposal:
    """Features to stand beside the study's ``own``, under names that clash with nothing."""
    writer = _Writer(own, logged)
    actions = _actions(census)
    action = writer.action(actions, census.events)
    writer.add("events", "count(*)", "number of events")
    counts: Counter[str] = Counter()
    for name, count in census.events.items():
        counts[actions.get(name, name)] += count
    if len(counts) > 1:
        shorts = writer.counts(action, counts, census.players)
        writer.transitions(action, shorts, actions, census.transitions)
        writer.add("variety", f"count(distinct {action})", "number of different events")
        writer.add(
            "repeats",
            f"count_if({action} = lag({action})) / count(*)",
            "share of events that repeat the last",
        )
    if len(gaps := np.concatenate([[], *census.gaps])):
        writer.pace(float(f"{np.quantile(gaps, 0.9):.1g}"))
    by_coverage = sorted(census.fields.items(), key=lambda item: (-sum(map(len, item[1].values)), item[0]))
    for name, found in [item for item in by_coverage if _is_measurement(*item)][:MAX_FIELDS]:
        writer.summaries(name, found)
    return writer.proposal


def _actions(census: Census) -> dict[str, str]:
    """Events whose names hold their segment's number, and the pattern, with ``*`` for it, that each fits."""
    homes: dict[str, Counter[str]] = defaultdict(Counter)
    for (event, segment), count in census.by_segment.items():
        homes[event][segment] += count
    families: dict[str, list[str]] = defaultdict(list)
    for event, segments in homes.items():
        ((segment, count),) = segments.most_common(1)
        numbers = {number.lstrip("0") for number in re.findall("[0-9]+", segment)}
        pattern = re.sub("[0-9]+", lambda m, ours=numbers: "*" if m[0].lstrip("0") in ours else m[0], event)  # type: ignore[misc]
        if "*" not in event and pattern.count("*") == 1 and count >= 0.9 * segments.total():
            families[pattern].append(event)
    return {event: pattern for pattern, events in families.items() if len(events) > 1 for event in events}


def _is_measurement(name: str, found: FieldCensus) -> bool:
    """Not a constant, a trait of the player or the segment, a row number, an id or a clock."""
    values = np.concatenate([[], *found.values])
    values = values[~np.isin(values, _placeholders(values))]
    if len(values) < 2 or values.min() == values.max() or np.median(np.abs(values)) >= 1e8:
        return False
    steps = found.steps
    if steps["all"] < len(values) / 10:  # About one value for each player, such as a final score.
        return True
    ticking = steps["rising"] + steps["still"] >= 0.9 * steps["all"] and not _CLOCKS.isdisjoint(_words(name))
    names_segment = not steps["within"] and not {"level", "stage", "episode"}.isdisjoint(_words(name))
    return (
        steps["still"] < steps["all"]
        and steps["by one"] < 0.9 * steps["all"]
        and not (ticking or names_segment)
    )


def _placeholders(values: Any) -> list[float]:
    """Values such as 999999, at either end and well clear of the rest, that stand for "none"."""
    ends = {float(values.min()), float(values.max())} if len(values) else set()
    suspects = sorted(end for end in ends if _PLACEHOLDER.fullmatch(repr(end)))
    rest = values[~np.isin(values, suspects)]
    return [end for end in suspects if not (np.sign(end) * rest > abs(end) / 2).any()]


class _Writer:
    def __init__(self, own: Definitions, logged: Iterable[str]) -> None:
        self.proposal = Proposal()
        self._features, self._fields = set(own.features), {*own.fields, *logged}

    def add(self, name: str, expr: str, text: str) -> None:
        name = unique(re.sub(r"\s+", "_", name.replace("@", "_at_")), self._features)
        self.proposal.features[name] = FeatureSettings(expr=expr, text=text)

    def action(self, actions: Mapping[str, str], events: Iterable[str]) -> str:
        """What to count: the event, or a field that is the event without its segment's number."""
        branches = []
        for pattern in sorted(set(actions.values())):
            members = sorted(event for event in actions if actions[event] == pattern)
            matches = [e for e in events if like(e, "%".join(map(escape_pattern, pattern.split("*"))))]
            exact = f"event in ({', '.join(map(quoted, members))})"
            test = event_test(pattern) if len(matches) == len(members) else exact
            branches.append(f"when {test} then {quoted(pattern)}")
        if not branches:
            return "event"
        name = unique("action", self._fields)
        self.proposal.fields[name] = f"case {' '.join(branches)} else event end"
        return name

    def counts(self, action: str, counts: Counter[str], players: int) -> dict[str, str]:
        most = min(MAX_EVENT_NAMES, max(50, _MAX_COUNT_CELLS // players))
        common = sorted(sorted(counts), key=lambda name: -counts[name])[:most]
        if len(counts) > most:
            self.proposal.notices.append(
                f"The log has {len(counts):,} event names; only the commonest {most} have features."
            )
        taken: set[str] = set()
        shorts = {name: unique(re.sub(r"[-_ .]?\*", "", short_name(name)) or name, taken) for name in common}
        for name, short in sorted(shorts.items(), key=lambda item: item[1]):
            test = f"count_if({action} = {quoted(name)})"
            self.add(f"count_{short}", test, f"number of '{short}' events")
            self.add(f"share_{short}", f"{test} / count(*)", f"share of '{short}' events")
        return shorts

    def transitions(
        self,
        action: str,
        shorts: Mapping[str, str],
        actions: Mapping[str, str],
        found: Counter[tuple[str, str]],
    ) -> None:
        pairs: Counter[tuple[str, str]] = Counter()
        for (first, second), count in found.items():
            pairs[actions.get(first, first), actions.get(second, second)] += count
        usable = sorted(
            pair for pair in pairs if pair[0] != pair[1] and pair[0] in shorts and pair[1] in shorts
        )
        for first, second in sorted(usable, key=lambda pair: -pairs[pair])[:_TRANSITIONS]:
            self.add(
                f"{shorts[first]}_then_{shorts[second]}",
                f"count_if(lag({action}) = {quoted(first)} and {action} = {quoted(second)}) / count(*)",
                f"share of events that are '{shorts[second]}' straight after '{shorts[first]}'",
            )

    def pace(self, long: float) -> None:
        self.add("active_seconds", "sum(gap)", "seconds of play")
        self.add("events_per_minute", "60 * count(gap) / sum(gap)", "events a minute")
        self.add("typical_pause", "exp(avg(ln(gap)))", "typical pause between events, in seconds")
        self.add("first_pause", "first(gap)", "first pause, in seconds")
        self.add("longest_pause", "max(gap)", "longest pause, in seconds")
        self.add(
            "long_pauses", f"count_if(gap > {long!r}) / count(gap)", f"share of pauses over {long:g} seconds"
        )

    def summaries(self, name: str, found: FieldCensus) -> None:
        values, x = np.concatenate(found.values), field_reference(name)
        for placeholder in _placeholders(values):
            x = f"nullif({x}, {repr(placeholder).removesuffix('.0')})"
        short = name.rpartition(".")[2].strip("_") or name
        self.add(f"mean_{short}", f"avg({x})", f"average {short}")
        if found.steps["within"] and not np.isin(values, (0, 1)).all():
            self.add(f"spread_{short}", f"stddev({x})", f"spread of {short}")
