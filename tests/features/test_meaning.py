"""A feature's kind and topic come from its expression, however that is spelled and whatever it is called."""

import pytest

from playtype.features.meaning import describe
from playtype.program.compiler import compile_program
from playtype.program.definitions import Definitions

FIELDS = {"jumped": "event = 'jump'", "pause": "gap", "before": "lag(event)"}


def meanings(*expressions):
    features = {f"share_{n}": {"expr": expr} for n, expr in enumerate(expressions)}
    return list(describe(compile_program(Definitions(fields=FIELDS, features=features)), []).values())


@pytest.mark.parametrize(
    ("expr", "kind"),
    [
        ("count(*) filter (where 'jump' = event)", "count"),
        ("sum(case when jumped then 1 else 0 end)", "count"),
        ("count_if(jumped) / 2", "count"),
        ("sum(event = 'jump') / count(*)", "share"),
        ("avg(jumped)", "share"),
    ],
)
def test_spellings_of_one_events_count_and_share_have_one_topic(expr, kind):
    jumps, runs, other = meanings("count_if(event = 'jump')", "count_if(event = 'run')", expr)
    assert other.kind == kind
    assert other.topic == jumps.topic != runs.topic


@pytest.mark.parametrize(
    ("expr", "kind"),
    [
        ("sum(pause)", "duration"),
        ("max(time) - min(time)", "duration"),
        ("avg(pause)", "pace"),
        ("count_if(before = 'run' and jumped) / count(*)", "transition"),
        ("(count_if(jumped) + count_if(event = 'run')) / count(*)", "share"),
        ("count(distinct event)", "variety"),
        ("count(distinct running_count(jumped))", "count"),
        ("sum(damage) / count(*)", "measure"),
        ("count_if(jumped) / count(*) * 100", "measure"),
        ("avg(jumped) filter (where hp < 3)", "measure"),
        ("3", "measure"),
    ],
)
def test_kinds(expr, kind):
    assert meanings(expr)[0].kind == kind


def test_summaries_of_one_field_have_one_topic():
    mean, spread, other, filtered = meanings("avg(x)", "stddev(x)", "avg(y)", "avg(x) filter (where jumped)")
    assert mean.topic == spread.topic
    assert len({mean.topic, other.topic, filtered.topic}) == 3
