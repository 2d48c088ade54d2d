"""Reading a players table and matching it to a log."""

from pathlib import Path
from typing import Any

import pandas as pd

from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger
from playtype.events.field_paths import listing
from playtype.players.attributes import guess_kind, levels, numbers_of
from playtype.players.labels import highest_score, merge_spellings, one_vs_rest
from playtype.players.people import People
from playtype.players.players_table import MAX_GUESSED_COLUMNS, PlayersTable, how_to_mend
from playtype.study.schema import AttributeKind, PlayersSettings


def read_people(
    source: Path | Any, settings: PlayersSettings, players: pd.Index, id_hint: str | None = None
) -> People:
    """Returns what a table says of a log's ``players``.

    ``id_hint`` is the log's player column. A frame may have the ids as its index.
    """
    table = PlayersTable(source, settings)
    summary = table.match(players, id_hint)
    score_columns = [table.numbers(name, "scores") for name in settings.scores]
    scores = pd.concat(score_columns, axis=1) if score_columns else None
    outcome = table.numbers(settings.outcome, "outcome") if settings.outcome else None
    baseline = table.numbers(settings.baseline, "baseline") if settings.baseline else None
    label = table.value(settings.label, "label") if settings.label else None
    if label is None and scores is not None:
        label, summary["tied"] = highest_score(scores)
    target = settings.target
    if label is not None:
        if label.isna().all():
            matched = f"{summary['matched']:,} players in the log"
            raise PlaytypeError(f"In {table}, none of the {matched} has a label {label.name!r}.")
        label = merge_spellings(label)
        if target:
            label, target = one_vs_rest(label, target)
        summary["labelled"] = int(label.notna().sum())
    if settings.attributes is None:
        kinds, summary["left_out"] = _guess_kinds(table)
    else:
        kinds = {table.column(name, "attributes"): kind for name, kind in settings.attributes.items()}
        summary["left_out"] = {}
    attributes = pd.DataFrame({name: _attribute(table, name, kind) for name, kind in kinds.items()}, players)
    return People(attributes, kinds, label, target, scores, outcome, baseline, summary)


def _guess_kinds(table: PlayersTable) -> tuple[dict[str, AttributeKind], dict[str, str]]:
    """Returns the kind of each unused column that is an attribute, and the reason that each other is not."""
    names = table.unused()
    if len(names) > MAX_GUESSED_COLUMNS:
        message = "%s has over %d columns, so none is an attribute unless [players] lists it"
        logger.info(message, table, MAX_GUESSED_COLUMNS)
        return {}, {}
    kinds, left_out = {}, {}
    for name in names:
        cells = table.cells(name)
        kind, reason = guess_kind(cells)
        words = numbers_of(cells)[1].tolist() if kind == "numeric" else []
        if words:
            message = "In %s, %r is left out: it holds numbers, but also %r. %s"
            logger.warning(message, table, name, words[0], how_to_mend(name))
            kind, reason = None, "numbers mixed with text"
        if kind:
            kinds[name] = kind
        else:
            left_out[name] = reason
    if kinds:
        logger.info("Attributes: %s", listing(f"{name} ({kind})" for name, kind in kinds.items()))
    if left_out:
        logger.info("Not attributes: %s", listing(f"{name} ({reason})" for name, reason in left_out.items()))
    return kinds, left_out


def _attribute(table: PlayersTable, name: str, kind: AttributeKind) -> pd.Series:
    cells = table.cells(name)
    if kind == "numeric":
        return table.as_numbers(cells)
    cells = merge_spellings(cells)
    if kind == "nominal":
        return cells
    order = levels(cells)
    if order is None:
        raise PlaytypeError(
            f"In {table}, nothing says in what order the answers to {cells.name!r} go: "
            f'{listing(map(repr, cells.dropna().unique()), 8)}. Start each with a number, as in "1 low", '
            "or make the attribute nominal."
        )
    return cells.astype(pd.CategoricalDtype(order, ordered=True))
