"""One event at a time gives exactly the batch verdicts."""

import json
from itertools import product

import generated
import pytest

from playtype.model.file import SCOPES, VOTES


@pytest.mark.parametrize("seed", range(60))
def test_generated_models(seed):
    model, events = generated.model(seed), generated.log(seed)
    assert generated.live_verdicts(model.player, events) == generated.batch_verdicts(model, events)


@pytest.mark.parametrize(("scope", "vote"), list(product(SCOPES, VOTES)))
def test_every_setting(scope, vote):
    events = generated.log(1)
    for restart, averaged in product((False, True), repeat=2):
        model = generated.model(1).with_setting(
            scopes=[scope], votes=[vote], restart=restart, averaged=averaged
        )
        assert generated.live_verdicts(model.player, events) == generated.batch_verdicts(model, events)


@pytest.mark.parametrize("seed", range(15))
def test_state_can_be_saved_and_restored_at_any_event(seed):
    model = generated.model(seed)
    steady = restored = model.player()
    for event in generated.log(seed):
        if event["player"] == "p1":
            restored = model.player(json.loads(json.dumps(restored.state(), allow_nan=False)))
            assert repr(restored.push(event)) == repr(steady.push(event))
            assert repr(restored.verdict()) == repr(steady.verdict())
