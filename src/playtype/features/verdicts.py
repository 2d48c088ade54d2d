"""Verdicts for whole logs and tables: the live classifier's operations, on arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from playtype.errors import PlaytypeError, did_you_mean
from playtype.features.arrays import Indices, fold
from playtype.features.runner import Segments
from playtype.features.visits import Visits, changes, group_bounds
from playtype.features.vocabulary import Vocabulary
from playtype.logs.batch import Coded
from playtype.model.classifier import Classifier
from playtype.model.scopes import SEGMENT
from playtype.model.votes import UNDECIDED
from playtype.program import ops
from playtype.program.compiler import NEW_SESSION
from playtype.program.ops import Node
from playtype.study.values import as_text

Columns = dict[str, NDArray[Any]]


def judge_table(
    classifier: Classifier, table: pd.DataFrame, given: pd.DataFrame | None = None, *, each_row: bool = False
) -> pd.DataFrame:
    """Verdicts from a table by segment, in play order: each player's last, or the one after each row.

    ``given`` holds the model's table columns, by player. The result has ``prediction``, ``score``, ``rules``.
    """
    player, session = pd.factorize(table["player"])[0], pd.factorize(table["session"])[0]
    bounds, vocabulary = group_bounds(player), Vocabulary()
    features = classifier.program.segment.outputs if classifier.program else {}
    inputs = {ops.input_(name): table[name].to_numpy(float) for name in features}
    inputs |= _given(classifier, given, table["player"].to_numpy(), vocabulary)
    inputs[SEGMENT] = _coded(table["segment"].replace("", None), vocabulary)
    inputs[NEW_SESSION] = changes(player) | changes(session)
    outputs = fold(classifier.verdict, inputs, bounds, vocabulary, every_step=each_row)
    keys = table[["player", "session", "segment"]] if each_row else table[["player"]].iloc[bounds[:-1]]
    return keys.reset_index(drop=True).assign(**_verdicts(classifier, outputs))


def judge_players(classifier: Classifier, given: pd.DataFrame) -> pd.DataFrame:
    """Verdicts of a model that was trained on a ready table, which has one row a player."""
    return judge_table(classifier, pd.DataFrame({"player": given.index, "session": "", "segment": ""}), given)


def judge_segments(
    classifier: Classifier,
    segments: Segments,
    given: pd.DataFrame | None = None,
    *,
    each_segment: bool = False,
) -> Columns:
    """Each player's last verdict; or, from values for each visit, the verdict as each segment last ended."""
    assert classifier.program
    visits, vocabulary, keys = segments.visits, Vocabulary(), segments.keys()
    segment_of = visits.segment if each_segment else slice(None)
    bounds, rows, ends = (
        _as_each_ended(visits, segments.bounds) if each_segment else (segments.bounds, None, None)
    )
    inputs = dict(zip(map(ops.input_, classifier.program.segment.outputs), segments.values, strict=True))
    known = _given(classifier, given, keys["player"], vocabulary) | {
        SEGMENT: vocabulary.column(segments.names)
    }
    inputs |= {node: values[segment_of] for node, values in known.items()}
    if rows is None:
        inputs[NEW_SESSION] = segments.opens_session
        return {"player": segments.players} | _verdicts(
            classifier, fold(classifier.verdict, inputs, bounds, vocabulary)
        )
    inputs = {node: values[rows] for node, values in inputs.items()}
    inputs[NEW_SESSION] = changes(visits.session[rows])
    inputs[NEW_SESSION][bounds[:-1]] = True
    outputs = fold(classifier.verdict, inputs, bounds, vocabulary, every_step=True)
    return keys | _verdicts(classifier, {name: values[ends] for name, values in outputs.items()})


def _as_each_ended(visits: Visits, bounds: Indices) -> tuple[Indices, Indices, Indices]:
    """Sequences of visits, as bounds and rows, and the place in them of what was known as each segment ended.

    That is the player's segments up to it, unless another had been begun and was to be resumed later. The
    game would have counted that one as played so far, so such a moment gets a sequence of its own.
    """
    count = len(visits.last)
    sequences, ends, filled = [visits.last], np.arange(count), count
    begun = np.searchsorted(np.sort(visits.first), visits.last, side="right")
    for segment in np.flatnonzero(begun > np.arange(1, count + 1)):
        first = bounds[np.searchsorted(bounds, segment, side="right") - 1]
        start = visits.last[first - 1] + 1 if first else 0
        latest_first = np.arange(visits.last[segment], start - 1, -1)
        sequences.append(np.sort(latest_first[np.unique(visits.segment[latest_first], return_index=True)[1]]))
        filled += len(sequences[-1])
        ends[segment] = filled - 1
    extra = count + np.cumsum([len(sequence) for sequence in sequences[1:]], dtype=np.int64)
    return np.append(bounds, extra), np.concatenate(sequences), ends


def _given(
    classifier: Classifier, given: pd.DataFrame | None, players: NDArray[Any], vocabulary: Vocabulary
) -> dict[Node, NDArray[Any]]:
    inputs = {}
    for name, type in classifier.model.columns.items():
        if given is None or name not in given:
            hint = (
                " Give it with --players or --table." if given is None else did_you_mean(name, given.columns)
            )
            raise PlaytypeError(f"The model needs the column {name!r}, which is absent.{hint}")
        column = given[name].reindex(players)
        if type == "number" and column.dtype.kind not in "biuf" and column.notna().any():
            raise PlaytypeError(f"The model needs numbers in the column {name!r}, but it holds text.")
        inputs[ops.input_(name, type)] = (
            _coded(column, vocabulary) if type == "text" else column.to_numpy(float)
        )
    return inputs


def _coded(column: pd.Series, vocabulary: Vocabulary) -> NDArray[Any]:
    codes, names = pd.factorize(column)
    return vocabulary.column(Coded(codes, [as_text(name) or "" for name in names]))


def _verdicts(classifier: Classifier, outputs: Mapping[str, NDArray[Any]]) -> Columns:
    rule_set = classifier.model.rule_set
    labels = np.array([*rule_set.classes, UNDECIDED], dtype=object)[outputs["label"].astype(int)]
    fired = np.zeros((len(labels), len(rule_set.rules) + 1), dtype=bool)
    for number in range(1, fired.shape[1]):
        fired[:, number] = outputs[f"rule {number}"]
    packed = np.packbits(fired, axis=1)
    _, firsts, pattern = np.unique(
        packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    rules = np.array([" ".join(map(str, np.flatnonzero(fired[first]))) for first in firsts], dtype=object)
    return {"prediction": labels, "score": outputs["score"] + 0.0, "rules": rules[pattern]}
