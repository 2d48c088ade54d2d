"""Where a study's data comes from, and the tables that are read from it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from glob import escape
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any, Self

import pandas as pd

from playtype.common.errors import PlaytypeError
from playtype.features.extraction import AnyLog, Extraction, extracting, is_excluded, warn_of_unused
from playtype.features.meaning import describe_columns
from playtype.features.tables import FeatureTables
from playtype.logs.log import open_log
from playtype.players.people import People
from playtype.players.reading import read_people
from playtype.players.ready_table import read_table
from playtype.program.compiler import Program
from playtype.program.definitions import for_anyone
from playtype.program.syntax import ExpressionError, columns_in
from playtype.study.options import with_options
from playtype.study.schema import LogMapping, StudySettings


@dataclass(frozen=True)
class Inputs:
    """A study's settings, with any frames that stand in for its files."""

    settings: StudySettings
    file: Path | None = None
    """The study file. Paths in it are relative to its folder."""
    events: Any = None
    players: Any = None
    table: Any = None
    engine: str = "local"
    master: str | None = None

    def with_options(
        self, *, players: Any = None, engine: str | None = None, master: str | None = None, **options: Any
    ) -> Self:
        if engine not in (None, "local", "spark") or (master and (engine or self.engine) != "spark"):
            raise PlaytypeError("The engine is 'local' or 'spark', and only 'spark' takes a master.")
        players = Path(players) if isinstance(players, str | os.PathLike) else players
        changes = {
            key: value
            for key, value in {"players": players, "engine": engine, "master": master}.items()
            if value is not None
        }
        return replace(self, settings=with_options(self.settings, options), **changes)

    @property
    def players_source(self) -> Any:
        if self.players is None and self.settings.players.file:
            return self._located(self.settings.players.file)
        return self.players

    def _located(self, name: str) -> Path:
        path = Path(name.replace("\\", "/")).expanduser()
        return self.file.parent / path if self.file else path

    def _pattern(self, name: str) -> str | Path:
        """A log's path, in which only what the study file says can be a wildcard."""
        if "://" in name:
            return name
        path = self._located(name)
        if path.exists() or self.file is None:
            return path
        return Path(escape(str(self.file.parent))) / Path(name.replace("\\", "/")).expanduser()

    @cached_property
    def log(self) -> AnyLog:
        source = (
            self.events
            if self.events is not None
            else [self._pattern(name) for name in self.settings.log.files]
        )
        if isinstance(source, list) and not source:
            raise PlaytypeError(
                f'{self.file or "The study"} names no logs. Add files = ["logs/*.csv"] under [log].'
            )
        mapping = LogMapping(**{key: getattr(self.settings.log, key) for key in LogMapping.model_fields})
        ignore = [path for path in (self.players_source, self.file) if isinstance(path, Path)]
        if self.engine == "local" and not type(source).__module__.startswith("pyspark"):
            return open_log(source, mapping, ignore=ignore)
        if not find_spec("pyspark"):
            raise PlaytypeError(
                "Spark is not installed. Install playtype with its spark extra: pip install '.[spark]'."
            )
        from playtype.logs.spark.spark_files import open_on_spark

        return open_on_spark(source, mapping, self.master, ignore)

    @property
    def general_where(self) -> str | None:
        """The study's ``where``, fit to be shared: it names no player."""
        mapped = self.log.mapping.player if self.table is None else None
        ids = [mapped] if isinstance(mapped, str) else mapped or []
        return for_anyone(self.settings.log.where, ["player", *ids])

    def answers(self) -> set[str]:
        """The label's and the outcome's columns, in lower case. No feature may repeat them."""
        players = self.settings.players
        given = [name for name in (players.label, players.outcome) if name]
        return {name.casefold() for name in chain(given, players.scores, *map(columns_in, given))}

    def protect(self, output: Path) -> None:
        """Refuse an output that is one of the files that are read."""
        if not output.exists():
            return
        given = [self.players_source, *(self.log.files if self.table is None else [self.table])]
        files = (Path(path) for path in given if isinstance(path, str | os.PathLike))
        if any(file.exists() and output.samefile(file) for file in files):
            raise PlaytypeError(f"{output} is one of the inputs, so it will not be replaced. Change -o.")

    @contextmanager
    def extracting(self, program: Program, **options: Any) -> Iterator[Extraction]:
        with self.placing_errors(), extracting(self.log, program, **options) as extraction:
            yield extraction

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        """Add the study file's name to a fault in its definitions."""
        try:
            yield
        except ExpressionError as error:
            if self.file is None:
                raise
            raise PlaytypeError(f"{self.file}: {error}") from None

    @cached_property
    def whole_table(self) -> pd.DataFrame:
        source = Path(self.table) if isinstance(self.table, str | os.PathLike) else self.table
        player = self.settings.log.player
        return read_table(source, player if isinstance(player, str) else self.settings.players.id)

    def people(self, players: pd.Index) -> People | None:
        settings, source = self.settings.players, self.players_source
        asked = [key for key in ("label", "scores", "outcome", "attributes") if getattr(settings, key)]
        if source is None and self.table is not None and asked:
            settings = settings.model_copy(update={"attributes": settings.attributes or {}, "id": None})
            return read_people(self.whole_table, settings, players, None)
        if source is None:
            if asked:
                raise PlaytypeError(
                    f"{asked[0]} needs a players table. Give one with --players, or file under [players]."
                )
            return None
        hint = self.whole_table.index.name if self.table is not None else self.log.mapping.player
        return read_people(source, settings, players, hint if isinstance(hint, str) else None)

    def table_features(self) -> FeatureTables:
        """A ready table, without the columns that the label, the outcome or the attributes use."""
        players, table = self.settings.players, self.whole_table
        others = players.baseline, *(players.attributes or {})
        folded = self.answers() | {name.casefold() for name in others if name}
        exclude = self.settings.analysis.exclude
        warn_of_unused(exclude, table.columns)
        table = table[
            [name for name in table if name.casefold() not in folded and not is_excluded(name, exclude)]
        ]
        return FeatureTables(table.sort_index(), dict(describe_columns(table.columns)))
