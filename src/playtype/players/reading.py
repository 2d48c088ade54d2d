"""Reading a players table and matching it to a log."""

from pathlib import Path
from typing import Any

import pandas as pd

from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger
from playtype.events.field_paths import listing
from playtype.players.attributes import guess_kind, levels, numbers_of
from playtype.players.labels import against_the_rest, highest_score, one_spelling
from playtype.players.people import People
from playtype.players.players_table import MOST_GUESSED, PlayersTable, how_to_mend
from playtype.study.schema import AttributeKind, PlayersSettings


def read_people(
    source: Path | Any, settings: PlayersSettings, players: pd.Index, id_hint: str | None = None
) -> People:
    """What a table says of a log's ``players``. ``id_hint`` is the log's player column.

    A frame may have the ids as its index.
    """
    sheet = PlayersTable(source, settings)
    summary = sheet.match(players, id_hint)
    scores = (
        pd.concat([sheet.numbers(name, "scores") for name in settings.scores], axis=1)
        if settings.scores
        else None
    )
    outcome = sheet.numbers(settings.outcome, "outcome") if settings.outcome else None
    baseline = sheet.numbers(settings.baseline, "baseline") if settings.baseline else None
    label = sheet.value(settings.label, "label") if settings.label else None
    if label is None and scores is not None:
        label, summary["tied"] = highest_score(scores)
    target = None
    if label is not None:
        if label.isna().all():
            raise PlaytypeError(
                f"In {sheet}, none of the {summary['matched']:,} players in the log has a label "
                f"{label.name!r}."
            )
        label = one_spelling(label)
        label, target = against_the_rest(label, settings.target) if settings.target else (label, None)
        summary["labelled"] = int(label.notna().sum())
    attributes, kinds, summary["left_out"] = _attributes(sheet, settings.attributes)
    return People(attributes, kinds, label, target or settings.target, scores, outcome, baseline, summary)


def _attributes(
    sheet: PlayersTable, given: dict[str, AttributeKind] | None
) -> tuple[pd.DataFrame, dict[str, AttributeKind], dict[str, str]]:
    """The attributes, their kinds, and the columns left out with the reason for each."""
    left_out: dict[str, str] = {}
    if given is None:
        kinds = _guess_kinds(sheet, left_out)
    else:
        kinds = {sheet.column(name, "attributes"): kind for name, kind in given.items()}
    columns = {name: _attribute(sheet, sheet.cells(name), kind) for name, kind in kinds.items()}
    return pd.DataFrame(columns, index=sheet.players), kinds, left_out


def _guess_kinds(sheet: PlayersTable, left_out: dict[str, str]) -> dict[str, AttributeKind]:
    names = sheet.unused()
    if len(names) > MOST_GUESSED:
        logger.info(
            "%s has over %d columns, so none is an attribute unless [players] lists it", sheet, MOST_GUESSED
        )
        return {}
    kinds = {}
    for name in names:
        kind, reason = guess_kind(cells := sheet.cells(name))
        if kind == "numeric" and not (words := numbers_of(cells)[1]).empty:
            logger.warning(
                "In %s, %r is left out: it holds numbers, but also %r. %s",
                sheet,
                name,
                words.iloc[0],
                how_to_mend(name),
            )
            kind, reason = None, "numbers mixed with text"
        if kind:
            kinds[name] = kind
        else:
            left_out[name] = reason
    if kinds:
        logger.info("Attributes: %s", listing(f"{name} ({kind})" for name, kind in kinds.items()))
    if left_out:
        logger.info("Not attributes: %s", listing(f"{name} ({reason})" for name, reason in left_out.items()))
    return kinds


def _attribute(sheet: PlayersTable, cells: pd.Series, kind: AttributeKind) -> pd.Series:
    if kind == "numeric":
        return sheet.as_numbers(cells)
    cells = one_spelling(cells)
    if kind == "nominal":
        return cells
    order = levels(cells)
    if order is None:
        raise PlaytypeError(
            f"In {sheet}, nothing says in what order the answers to {cells.name!r} go: "
            f'{listing(map(repr, cells.dropna().unique()), 8)}. Start each with a number, as in "1 low", '
            "or make the attribute nominal."
        )
    return cells.astype(pd.CategoricalDtype(order, ordered=True))
