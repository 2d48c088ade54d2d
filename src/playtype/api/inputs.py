"""Where a study's data comes from, and the tables that are read from it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from glob import escape
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from playtype.common.errors import PlaytypeError
from playtype.features.account import Account
from playtype.features.extraction import AnyLog, Extraction, extracting, is_excluded, warn_of_unused
from playtype.features.tables import FeatureInfo, FeatureTables
from playtype.logs.log import open_log
from playtype.players.people import People
from playtype.players.reading import read_people
from playtype.players.ready_table import read_table
from playtype.program.compiler import Program, compile_program
from playtype.program.definitions import definitions_of, for_anyone
from playtype.program.syntax import ExpressionError, columns_in
from playtype.study.loading import read_toml
from playtype.study.options import with_options
from playtype.study.schema import LogMapping, Section, StudySettings


class Measured(NamedTuple):
    """A study's features, the program that made them (None for a ready table), and what was read."""

    tables: FeatureTables
    program: Program | None
    account: Account


@dataclass(frozen=True)
class Inputs:
    """A study's settings, with any frames that stand in for its files. Each step of the pipeline takes it."""

    settings: StudySettings
    file: Path | None = None  # The study file. Paths in it are relative to its folder.
    events: Any = None
    table: Any = None
    players: Any = None
    engine: str = "local"
    master: str | None = None
    model_program: Program | None = None  # Takes the place of the study's own features.
    measured: dict[bool, Measured] = field(default_factory=dict, init=False)  # By whether it is wide.

    @classmethod
    def of(
        cls,
        file: Path | None,
        events: Any = None,
        table: Any = None,
        options: Mapping[str, Any] | None = None,
    ) -> Self:
        """Reads the study file, if there is one. ``events`` or a ready ``table`` replaces its logs."""
        settings = read_toml(StudySettings, file) if file else StudySettings()
        return cls(settings, file, events, table).with_options(**options or {})

    def with_options(
        self, *, players: Any = None, engine: str | None = None, master: str | None = None, **options: Any
    ) -> Self:
        """Returns the inputs with these keys changed. An option that is None changes nothing."""
        if engine not in (None, "local", "spark") or (master and (engine or self.engine) != "spark"):
            raise PlaytypeError("The engine is 'local' or 'spark', and only 'spark' takes a master.")
        if isinstance(players, str | os.PathLike):
            players = Path(players)
        given = {"players": players, "engine": engine, "master": master}
        changes = {key: value for key, value in given.items() if value is not None}
        return replace(self, settings=with_options(self.settings, options), **changes)

    def with_sections(self, **sections: Section | list[Any]) -> Self:
        """Returns the inputs with whole sections of the settings replaced."""
        return replace(self, settings=self.settings.replace(**sections))

    def checked(self) -> Self:
        """Compiles the study's expressions, so that a fault in them is raised before any log is read."""
        assert self.program
        return self

    @cached_property
    def program(self) -> Program:
        with self.placing_errors():
            return self.model_program or compile_program(definitions_of(self.settings))

    @property
    def players_source(self) -> Any:
        if self.players is None and self.settings.players.file:
            return self._located(self.settings.players.file)
        return self.players

    def _located(self, name: str) -> Path:
        path = Path(name.replace("\\", "/")).expanduser()
        return self.file.parent / path if self.file else path

    def _pattern(self, name: str) -> str | Path:
        """Returns a log's path, in which only what the study file says can be a wildcard."""
        if "://" in name:
            return name
        path = self._located(name)
        if path.exists() or self.file is None:
            return path
        return Path(escape(str(self.file.parent))) / Path(name.replace("\\", "/")).expanduser()

    @cached_property
    def log(self) -> AnyLog:
        source = self.events
        if source is None:
            source = [self._pattern(name) for name in self.settings.log.files]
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
        """Returns the label's and the outcome's columns, in lower case. No feature may repeat them."""
        players = self.settings.players
        given = [name for name in (players.label, players.outcome) if name]
        return {name.casefold() for name in chain(given, players.scores, *map(columns_in, given))}

    def protect(self, output: Path) -> None:
        """Refuses an output that is one of the files that are read."""
        if not output.exists():
            return
        given = [self.players_source, *(self.log.files if self.table is None else [self.table])]
        files = (Path(path) for path in given if isinstance(path, str | os.PathLike))
        if any(file.exists() and output.samefile(file) for file in files):
            raise PlaytypeError(f"{output} is one of the inputs, so it will not be replaced. Change -o.")

    @contextmanager
    def extracting(self) -> Iterator[Extraction]:
        """Reads the log for the program, with automatic features if the study is to have them."""
        with (
            self.placing_errors(),
            extracting(self.log, self.program, self.settings.analysis, self.answers()) as extraction,
        ):
            yield extraction

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        """Adds the study file's name to a fault in its definitions."""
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
        """Reads what is known of these players, from the players table or else from the ready one."""
        settings, source = self.settings.players, self.players_source
        asked = [key for key in ("label", "scores", "outcome", "attributes") if getattr(settings, key)]
        if source is None and self.table is not None and asked:
            settings = settings.replace(attributes=settings.attributes or {}, id=None)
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
        """Returns the ready table without the columns that the label, the outcome or the attributes use."""
        players, table = self.settings.players, self.whole_table
        others = players.baseline, *(players.attributes or {})
        folded = self.answers() | {name.casefold() for name in others if name}
        exclude = self.settings.analysis.exclude
        warn_of_unused(exclude, table.columns)
        kept = [name for name in table if name.casefold() not in folded and not is_excluded(name, exclude)]
        return FeatureTables(table[kept].sort_index(), {name: FeatureInfo(name, name) for name in kept})
