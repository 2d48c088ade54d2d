"""Work grows no faster than the job: with revisits, and with the number of features."""

from unittest import mock

import generated
import numpy as np
import pandas as pd
import pytest

from playtype import Study
from playtype.features.engine.plan import Plan
from playtype.features.engine.visits import as_each_ended, find_visits
from playtype.program.compiler import compile_program
from playtype.program.definitions import definitions_of

LEVELS = [f"level {n}" for n in range(300)]
ROUTES = {"hub": [name for level in LEVELS for name in ("hub", level)], "return": [*LEVELS, LEVELS[0]]}


@pytest.mark.parametrize("route", ROUTES)
def test_revisits_cost_a_few_steps_each(route):
    model, like = generated.model(1), generated.log(1)[0]
    events = [like | {"segment": name} for name in ROUTES[route]]
    visits = find_visits(generated.batch_of(events))
    steps, _ = as_each_ended(visits, np.array([0, len(visits.last)]))
    assert len(steps) < 4 * len(events)
    with mock.patch.object(model._code, "fold", wraps=model._code.fold) as fold:
        live = generated.live_verdicts(model.player, events)
    assert fold.call_count < 6 * len(events)
    assert live == generated.batch_verdicts(model, events)


def test_features_that_share_history_are_split_into_small_kernels():
    log = pd.DataFrame({"player": "p", "event": "e", "x": [1, 4, 2]})
    study = Study.from_events(log, features={f"f{n}": f"max(x - lag(x) + {n})" for n in range(200)})
    assert study.features().iloc[0, 1:201].tolist() == [3 + n for n in range(200)]
    kernels = Plan(compile_program(definitions_of(study._inputs.settings)).segment, compiled=True).kernels
    assert max(len(kernel.saved) for kernel in kernels) <= 12
    assert len({kernel.source for kernel in kernels}) <= 3
