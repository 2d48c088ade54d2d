"""How fast players act: time played, and the pauses between events."""

import numpy as np

from playtype.features.automatic.census import Census
from playtype.features.automatic.proposal import Proposal

_LONG_PAUSE = 0.9  # The quantile of all pauses above which one is long.


def add_pace(proposal: Proposal, census: Census) -> None:
    """Adds the features of pace, if the log has times."""
    gaps = np.concatenate([[], *census.gaps])
    if not len(gaps):
        return
    long = float(f"{np.quantile(gaps, _LONG_PAUSE):.1g}")
    proposal.add("active_seconds", "sum(gap)", "seconds of play")
    proposal.add("events_per_minute", "60 * count(gap) / sum(gap)", "events a minute")
    proposal.add("typical_pause", "exp(avg(ln(gap)))", "typical pause between events, in seconds")
    proposal.add("first_pause", "first(gap)", "first pause, in seconds")
    proposal.add("longest_pause", "max(gap)", "longest pause, in seconds")
    share = f"count_if(gap > {long!r}) / count(gap)"
    proposal.add("long_pauses", share, f"share of pauses over {long:g} seconds")
