"""What is counted: an event's name, without its segment's number if it holds that."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from playtype.features.automatic.census import Census
from playtype.features.automatic.proposal import Proposal
from playtype.program.definitions import event_test, like_pattern, quoted
from playtype.program.runtime import like

_IN_OWN_SEGMENT = 0.9  # A name holds its segment's number only if this share of its events are there.


class Actions(NamedTuple):
    expr: str  # An event's action, in the feature language.
    patterns: dict[str, str]  # Such as "start_level*", for the events whose names hold a segment's number.

    def of(self, event: str) -> str:
        return self.patterns.get(event, event)


def define_actions(proposal: Proposal, census: Census) -> Actions:
    """Adds a field that joins such names as ``start_level1`` and ``start_level2``, if the log has any."""
    branches = []
    patterns: dict[str, str] = {}
    for pattern, events in sorted(_numbered_events(census).items()):
        test = event_test(pattern)
        if sum(like(event, like_pattern(pattern)) for event in census.events) != len(events):
            test = f"event in ({', '.join(map(quoted, sorted(events)))})"
        branches.append(f"when {test} then {quoted(pattern)}")
        patterns |= dict.fromkeys(events, pattern)
    if not branches:
        return Actions("event", {})
    return Actions(proposal.add_field("action", f"case {' '.join(branches)} else event end"), patterns)


def _numbered_events(census: Census) -> dict[str, list[str]]:
    """Groups the events whose names differ only by their segment's number, under a pattern with ``*``."""
    segments_of: dict[str, Counter[str]] = defaultdict(Counter)
    for (event, segment), count in census.by_segment.items():
        segments_of[event][segment] += count
    families = defaultdict(list)
    for event, segments in segments_of.items():
        ((segment, count),) = segments.most_common(1)
        pattern = _without_numbers_of(segment, event)
        if "*" not in event and pattern.count("*") == 1 and count >= _IN_OWN_SEGMENT * segments.total():
            families[pattern].append(event)
    return {pattern: events for pattern, events in families.items() if len(events) > 1}


def _without_numbers_of(segment: str, event: str) -> str:
    numbers = {number.lstrip("0") for number in re.findall("[0-9]+", segment)}
    return re.sub("[0-9]+", lambda found: "*" if found[0].lstrip("0") in numbers else found[0], event)
