"""What players do: each action's count and share."""

import re
from collections import Counter

from playtype.features.automatic.actions import Actions
from playtype.features.automatic.census import Census
from playtype.features.automatic.proposal import Proposal
from playtype.features.meaning import short_name
from playtype.program.definitions import quoted
from playtype.program.stage import unique

MAX_EVENT_NAMES = 500
_MAX_CELLS = 25_000_000  # Players times names. Past it fewer names get features, to bound the table's size.
_ALWAYS_NAMED = 50  # But this many do, however many players there are.


def add_counts(proposal: Proposal, actions: Actions, census: Census) -> dict[str, str]:
    """Adds features for the commonest actions, and returns their short names, the commonest first."""
    counts, places = Counter[str](), Counter[str]()
    for event, count in census.events.items():
        counts[actions.of(event)] += count
        places[actions.of(event)] += census.places[event]
    most = min(MAX_EVENT_NAMES, max(_ALWAYS_NAMED, _MAX_CELLS // census.players))
    if len(counts) > most:
        notice = f"The log has {len(counts):,} event names; only the commonest {most} have features."
        proposal.notices.append(notice)
    # Learners prefer the earlier of two equally good features, so the order must not rest on names.
    common = sorted(counts, key=lambda name: (-counts[name], places[name], name))[:most]
    taken: set[str] = set()
    shorts = {name: unique(re.sub(r"[-_ .]?\*", "", short_name(name)) or name, taken) for name in common}
    for name, short in shorts.items():
        count_if = f"count_if({actions.expr} = {quoted(name)})"
        proposal.add(f"count_{short}", count_if, f"number of '{short}' events")
        proposal.add(f"share_{short}", f"{count_if} / count(*)", f"share of '{short}' events")
    return shorts
