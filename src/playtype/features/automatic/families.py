"""Automatic features: ordinary expressions from every family of habits, chosen from what a log holds."""

from playtype.features.automatic.actions import define_actions
from playtype.features.automatic.census import Census
from playtype.features.automatic.counts import add_counts
from playtype.features.automatic.measurements import add_measurements
from playtype.features.automatic.pace import add_pace
from playtype.features.automatic.proposal import Proposal
from playtype.features.automatic.transitions import add_transitions


def add_families(proposal: Proposal, census: Census) -> None:
    proposal.add("events", "count(*)", "number of events")
    actions = define_actions(proposal, census)
    if len(set(map(actions.of, census.events))) > 1:
        shorts = add_counts(proposal, actions, census)
        add_transitions(proposal, actions, census, shorts)
    add_pace(proposal, census)
    add_measurements(proposal, census)
