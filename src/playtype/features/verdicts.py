"""Verdicts for whole logs and tables: the live classifier's operations, on arrays."""

from collections.abc import Mapping
from itertools import compress

import numpy as np
import pandas as pd

from playtype.common.arrays import Array, as_numbers, group_bounds
from playtype.common.errors import PlaytypeError, did_you_mean
from playtype.events.values import as_text
from playtype.features.engine.runner import Segments
from playtype.features.engine.vectorised import fold, fold_branches
from playtype.features.engine.visits import as_each_ended
from playtype.features.engine.vocabulary import Vocabulary
from playtype.features.tables import opens_session
from playtype.logs.batch import Coded
from playtype.model.classifier import Classifier, column_input
from playtype.model.scopes import SEGMENT
from playtype.model.votes import UNDECIDED
from playtype.program import ops
from playtype.program.compiler import NEW_SESSION
from playtype.program.ops import Node

Columns = dict[str, Array]


def judge_table(
    classifier: Classifier, table: pd.DataFrame, given: pd.DataFrame | None = None, *, each_row: bool = False
) -> pd.DataFrame:
    """Judges a table by segment, in play order. Gives each player's last verdict, or that after each row.

    ``given`` holds the model's table columns, by player. The result has ``prediction``, ``score``, ``rules``.
    """
    player = pd.factorize(table["player"])[0]
    bounds, vocabulary = group_bounds(player), Vocabulary()
    features = classifier.program.segment.outputs if classifier.program else {}
    inputs = {ops.input_(name): table[name].to_numpy(float) for name in features}
    inputs |= _given(classifier, given, table["player"].to_numpy(), vocabulary)
    inputs[SEGMENT] = _coded(table["segment"].replace("", None), vocabulary)
    inputs[NEW_SESSION] = opens_session(player, table["session"])
    outputs = fold(classifier.verdict, inputs, bounds, vocabulary, every_step=each_row)
    keys = table[["player", "session", "segment"]] if each_row else table[["player"]].iloc[bounds[:-1]]
    return keys.reset_index(drop=True).assign(**_verdicts(classifier, outputs))


def judge_players(classifier: Classifier, given: pd.DataFrame) -> pd.DataFrame:
    """Judges a ready table, which has one row a player."""
    return judge_table(classifier, pd.DataFrame({"player": given.index, "session": "", "segment": ""}), given)


def judge_segments(
    classifier: Classifier,
    segments: Segments,
    given: pd.DataFrame | None = None,
    *,
    each_segment: bool = False,
) -> Columns:
    """Gives each player's last verdict or, from values for each visit, that as each segment last ended."""
    assert classifier.program
    visits, vocabulary, keys = segments.visits, Vocabulary(), segments.keys()
    inputs = dict(zip(map(ops.input_, classifier.program.segment.outputs), segments.values, strict=True))
    known = _given(classifier, given, keys["player"], vocabulary)
    known[SEGMENT] = vocabulary.column(segments.names)
    if not each_segment:
        inputs |= known | {NEW_SESSION: segments.opens_session}
        outputs = fold(classifier.verdict, inputs, segments.bounds, vocabulary)
        return {"player": segments.players} | _verdicts(classifier, outputs)
    steps, ends = as_each_ended(visits, segments.bounds)
    rows, parents, depths = steps.T
    inputs |= {node: values[visits.segment] for node, values in known.items()}
    inputs = {node: values[rows] for node, values in inputs.items()}
    inputs[NEW_SESSION] = (parents < 0) | (visits.session[rows] != visits.session[rows[parents]])
    outputs = fold_branches(classifier.verdict, inputs, parents, depths, ends, vocabulary)
    return keys | _verdicts(classifier, outputs)


def _given(
    classifier: Classifier, given: pd.DataFrame | None, players: Array, vocabulary: Vocabulary
) -> dict[Node, Array]:
    inputs = {}
    for name, type in classifier.file.columns.items():
        if given is None or name not in given:
            hint = " Give it with --players or --table." if given is None else did_you_mean(name, given)
            raise PlaytypeError(f"The model needs the column {name!r}, which is absent.{hint}")
        column = given[name].reindex(players)
        if type == "number" and column.dtype.kind not in "biuf" and column.notna().any():
            raise PlaytypeError(f"The model needs numbers in the column {name!r}, but it holds text.")
        values = _coded(column, vocabulary) if type == "text" else as_numbers(column)
        inputs[column_input(name, type)] = values
    return inputs


def _coded(column: pd.Series, vocabulary: Vocabulary) -> Array:
    codes, names = pd.factorize(column)
    return vocabulary.column(Coded(codes, [as_text(name) or "" for name in names]))


def _verdicts(classifier: Classifier, outputs: Mapping[str, Array]) -> Columns:
    rule_set = classifier.file.rule_set
    labels = np.array([*rule_set.classes, UNDECIDED], dtype=object)[outputs["label"].astype(int)]
    fired = np.zeros((len(labels), len(rule_set.rules) + 1), dtype=bool)
    for number in range(1, fired.shape[1]):
        fired[:, number] = outputs[f"rule {number}"]
    # Few different sets of rules fire, so each is spelled out once.
    packed = np.packbits(fired, axis=1)
    patterns = packed.view(f"V{packed.shape[1]}").ravel()
    _, firsts, pattern = np.unique(patterns, return_index=True, return_inverse=True)
    numbers = [str(number) for number in range(fired.shape[1])]
    rules = np.array([" ".join(compress(numbers, row)) for row in fired[firsts].tolist()], dtype=object)
    return {"prediction": labels, "score": outputs["score"] + 0.0, "rules": rules[pattern]}
