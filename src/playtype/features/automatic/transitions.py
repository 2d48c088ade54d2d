"""The order in which players act: common transitions, variety and repeats."""

from collections import Counter
from collections.abc import Mapping

from playtype.features.automatic.actions import Actions
from playtype.features.automatic.census import Census
from playtype.features.automatic.proposal import Proposal
from playtype.program.definitions import quoted

MAX_TRANSITIONS = 20


def add_transitions(proposal: Proposal, actions: Actions, census: Census, shorts: Mapping[str, str]) -> None:
    """Adds the commonest transitions between two different actions that have a short name."""
    pairs: Counter[tuple[str, str]] = Counter()
    for (first, second), count in census.transitions.items():
        pairs[actions.of(first), actions.of(second)] += count
    action, rank = actions.expr, {name: place for place, name in enumerate(shorts)}
    usable = [pair for pair in pairs if pair[0] != pair[1] and pair[0] in shorts and pair[1] in shorts]
    usable.sort(key=lambda pair: (-pairs[pair], rank[pair[0]], rank[pair[1]]))
    for first, second in usable[:MAX_TRANSITIONS]:
        proposal.add(
            f"{shorts[first]}_then_{shorts[second]}",
            f"count_if(lag({action}) = {quoted(first)} and {action} = {quoted(second)}) / count(*)",
            f"share of events that are '{shorts[second]}' straight after '{shorts[first]}'",
        )
    proposal.add("variety", f"count(distinct {action})", "number of different events")
    repeats = f"count_if({action} = lag({action})) / count(*)"
    proposal.add("repeats", repeats, "share of events that repeat the last")
