"""A study: some logs, and what to find out from them."""

import os
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import pandas as pd

from playtype.api.inputs import Inputs
from playtype.api.model import Model, as_model
from playtype.api.model_inputs import fitted_to
from playtype.common.errors import PlaytypeError
from playtype.common.writing import FilePath
from playtype.features.extraction import Extraction, is_excluded
from playtype.features.meaning import segment_word
from playtype.features.tables import FeatureTables
from playtype.features.tabulate import by_player, by_segment, gathered, left_on_cluster, tabulate
from playtype.players.people import People
from playtype.program.compiler import PLAYER_COUNTS, Program, compile_program
from playtype.program.definitions import definitions_of
from playtype.study.loading import read_settings
from playtype.study.schema import Method, StudySettings

if TYPE_CHECKING:
    from playtype.api.results import Results

By = Literal["player", "segment"]


@dataclass(frozen=True)
class Measured:
    """A study's features, the program that made them (None for a ready table), and what was read."""

    tables: FeatureTables
    program: Program | None
    account: dict[str, Any]


class Study:
    """Every constructor takes the study file's keys as options, without their sections.

    ``players`` is a file or a frame, and ``players_id`` its id column. ``engine="spark"``, with
    ``master``, reads the logs on a cluster.

    >>> events = pd.DataFrame({"user": ["a", "a", "b"], "action": ["jump", "run", "jump"]})
    >>> study = Study.from_events(events, player="user", features={"jumps": "count_if(event = 'jump')"})
    >>> study.features()["jumps"].tolist()
    [1.0, 1.0]
    """

    def __init__(self, inputs: Inputs, program: Program | None = None) -> None:
        self.inputs = inputs
        with inputs.placing_errors():
            self._program = program or compile_program(definitions_of(inputs.settings))
        self._measured: dict[bool, Measured] = {}

    @classmethod
    def load(cls, path: FilePath, *, logs: Any = None, table: Any = None, **options: Any) -> Self:
        """Open a study file. Its expressions are checked now; its logs are read when they are needed.

        ``logs`` (a list of paths, or a frame) or a ready ``table`` takes the place of the study's own files.
        """
        return cls(Inputs(read_settings(Path(path)), Path(path), logs, table=table).with_options(**options))

    @classmethod
    def from_files(cls, logs: FilePath | Iterable[FilePath], **options: Any) -> Self:
        """A study of log files, folders or globs."""
        paths = [logs] if isinstance(logs, str | os.PathLike) else list(logs)
        return cls(Inputs(StudySettings(), events=paths).with_options(**options))

    @classmethod
    def from_events(cls, events: Any, **options: Any) -> Self:
        """A study of a data frame with one row an event."""
        return cls(Inputs(StudySettings(), events=events).with_options(**options))

    @classmethod
    def from_table(cls, table: Any, **options: Any) -> Self:
        """A study of a file or frame with one row a player, whose columns are the features."""
        return cls(Inputs(StudySettings(), table=table).with_options(**options))

    @property
    def settings(self) -> StudySettings:
        return self.inputs.settings

    def with_options(self, **options: Any) -> Self:
        """A new study with these keys changed. ``features``, ``fields`` and other tables are added to."""
        return type(self)(self.inputs.with_options(**options))

    def for_model(self, model: Model) -> Self:
        """The same data, with the model's features. Its mapping fills in what this study leaves unsaid."""
        return type(self)(*fitted_to(self.inputs, model))

    def features(self, by: By = "player", *, wide: bool = False, distributed: bool = False) -> pd.DataFrame:
        """The feature table: ``player`` (then ``session`` and ``segment``, by segment), then the features.

        With ``distributed``, a study of a Spark frame gives a Spark frame, which stays on the cluster.
        """
        _check_by(by)
        if wide and (by == "segment" or distributed):
            raise PlaytypeError("The wide table has a row for each player, and is gathered in one place.")
        if self.inputs.table is not None:
            if wide or by == "segment":
                raise PlaytypeError("A ready table has no segments, so its features can only go by player.")
            return with_player_column(self.tables().players)
        with self._extracting() as extraction:
            if wide:
                return with_player_column(self._tabulated(extraction, wide=True, with_segments=False).players)
            program = extraction.program
            layout = by_segment(program) if by == "segment" else by_player(program, self._counts())
            return (left_on_cluster if distributed else gathered)(extraction, layout)

    def classify(
        self, model: Model | FilePath, by: By = "player", *, distributed: bool = False
    ) -> pd.DataFrame:
        """The model's ``prediction``, ``score`` and ``rules`` for each player, or as each segment ended."""
        from playtype.api.classification import classify_table, verdict_layout

        _check_by(by)
        model = as_model(model)
        study = self.for_model(model)
        if self.inputs.table is not None:
            return classify_table(study, model, by)
        layout = verdict_layout(study, model, by)
        with study._extracting() as extraction:
            return (left_on_cluster if distributed else gathered)(extraction, layout)

    def analyze(
        self,
        *,
        method: Method = "default",
        k: int | None = None,
        max_conditions: int | None = None,
        names: Mapping[str, str] | None = None,
        setting: Mapping[str, Any] | None = None,
        seed: int = 0,
    ) -> "Results":
        """Find strategies, and learn rules for the label or, without one, for the strategies.

        ``k`` fixes the number of strategies, and ``names`` renames them. ``setting`` changes the scopes and
        votes that the model ships with.
        """
        from playtype.api.pipeline import Choices, analyze

        return analyze(self, Choices(method, k, max_conditions, dict(names or {}), dict(setting or {}), seed))

    def _extracting(self) -> AbstractContextManager[Extraction]:
        analysis = self.settings.analysis
        automatic = not self._program.terms if analysis.auto is None else analysis.auto
        options = {
            "automatic": automatic,
            "exclude": analysis.exclude,
            "required": analysis.required_segments,
            "answers": self.inputs.answers(),
        }
        return self.inputs.extracting(self._program, **options)

    def _counts(self) -> list[str]:
        """The built-in counts that the tables have."""
        names = PLAYER_COUNTS if self.inputs.log.mapping.session else PLAYER_COUNTS[:2]
        return [name for name in names if not is_excluded(name, self.settings.analysis.exclude)]

    def _tabulated(self, extraction: Extraction, *, wide: bool, with_segments: bool) -> FeatureTables:
        exclude, word = self.settings.analysis.exclude, segment_word(self.inputs.log.mapping.segment)
        return tabulate(
            extraction, self._counts(), wide=wide, with_segments=with_segments, exclude=exclude, word=word
        )

    def measured(self, wide: bool | None = None) -> Measured:
        """What an analysis starts from. It is kept, so a second analysis does not read the logs again."""
        wide = self.settings.analysis.wide if wide is None else wide
        if wide in self._measured:
            return self._measured[wide]
        if self.inputs.table is not None:
            tables = self.inputs.table_features()
            found = Measured(
                tables, None, {"events": 0, "players": len(tables.players), "segments": 0, "left_out": {}}
            )
        else:
            with self._extracting() as extraction:
                tables = self._tabulated(extraction, wide=wide, with_segments=True)
                found = Measured(tables, extraction.program, extraction.account)
        return self._measured.setdefault(wide, found)

    def tables(self) -> FeatureTables:
        return self.measured().tables

    def people(self) -> People | None:
        """The players table, matched to the players in the logs."""
        return self.inputs.people(self.tables().players.index)


def _check_by(by: str) -> None:
    if by not in ("player", "segment"):
        raise PlaytypeError(f"Tables go by 'player' or by 'segment', not by {by!r}.")


def with_player_column(table: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([pd.DataFrame({"player": table.index}), table.reset_index(drop=True)], axis=1)
