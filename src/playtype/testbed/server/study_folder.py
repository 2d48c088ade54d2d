"""A study's folder on disk. Each file is replaced whole, so a killed server leaves none torn."""

import csv
import io
import json
import os
from pathlib import Path

from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger
from playtype.common.writing import replacing
from playtype.study.loading import checked, read_text
from playtype.testbed.examples import LOGS, PLAYERS, STUDIES, STUDY, study_text
from playtype.testbed.game.move_log import GameLog, Phase, read_moves, write_log
from playtype.testbed.records import FORMAT, Background, Participant, player_row

_HEADING = """\
# The maze study of Cowley et al. (2012). The test bed never rewrites this file, so edit it freely.
# The players' types come from playtype's own DGD statements, which are not validated.
title = "The maze game"
"""
_COLUMNS = list(player_row("", {}, Background()))


class StudyFolder:
    """Starts a study in a folder, or carries on with the one that is there."""

    def __init__(self, folder: Path) -> None:
        self.study_path, self.briefing_path = folder / STUDY, folder / "briefing.txt"
        self._players, self._logs, self._records = folder / PLAYERS, folder / LOGS, folder / "records"
        self._make_folders(folder)
        if not self.study_path.exists():
            _write(self.study_path, _HEADING + study_text("maze"))
        if not self.briefing_path.exists():
            _write(self.briefing_path, (STUDIES / "briefing.txt").read_text("utf-8"))
        self._add_missing_players()

    def __len__(self) -> int:
        return len(list(self._records.glob("*.json")))

    def briefing(self) -> str:
        return read_text(self.briefing_path)

    def participant(self, player: str) -> Participant | None:
        path = self._records / f"{player}.json"
        return _read_participant(path) if path.exists() else None

    def save(self, participant: Participant) -> None:
        _write(self._records / f"{participant.player}.json", participant.model_dump_json(indent=1) + "\n")

    def game(self, player: str, number: int, phase: Phase) -> GameLog:
        path = self._log_path(player, number)
        return GameLog(number, phase, read_moves(path) if path.exists() else [])

    def save_game(self, participant: Participant, game: GameLog) -> None:
        text = io.StringIO()
        write_log(text, participant.player, [game], participant.protocol.min_levels)
        _write(self._log_path(participant.player, game.number), text.getvalue())

    def update_players(self) -> None:
        """Adds those who have finished the questions to the players table, if it can be written just now."""
        try:
            self._add_missing_players()
        except PlaytypeError as error:
            logger.warning("%s No answer is lost: the next start adds the missing rows.", error)

    def _log_path(self, player: str, number: int) -> Path:
        return self._logs / f"{player}-{number:02}.csv"

    def _make_folders(self, folder: Path) -> None:
        present = [path for path in (self.study_path, self._players, self._logs) if path.exists()]
        advice = "Choose another folder with -o."
        if present and not self._records.is_dir():
            raise PlaytypeError(f"{present[0]} is not from a test bed study with people. {advice}")
        try:
            for path in (folder, self._records, self._logs):
                path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise PlaytypeError(f"Cannot make {path}: {error.strerror}. {advice}") from None

    def _add_missing_players(self) -> None:
        """Appends to the players table and changes no row, so a researcher's edits and columns stay."""
        text = read_text(self._players) if self._players.exists() else ""
        table = csv.DictReader(io.StringIO(text))
        columns = list(table.fieldnames or _COLUMNS)
        if not set(_COLUMNS) <= set(columns):
            raise PlaytypeError(
                f"{self._players} has lost some of its columns or its commas. Move it away, and it will be"
                " written again from the participants' records."
            )
        listed = {row["player"] for row in table}
        added = io.StringIO()
        writer = csv.DictWriter(added, columns, lineterminator="\n")
        if not text:
            writer.writeheader()
        unlisted = [path for path in sorted(self._records.glob("*.json")) if path.stem not in listed]
        for person in map(_read_participant, unlisted):
            if person.background:
                writer.writerow(player_row(person.player, person.answers, person.background))
        if added.tell():
            line_break = "\n" if text and not text.endswith("\n") else ""
            _write(self._players, text + line_break + added.getvalue())


def _write(path: Path, text: str) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        stream.write(text)
        stream.flush()
        os.fsync(stream.fileno())


def _read_participant(path: Path) -> Participant:
    try:
        document = json.loads(path.read_bytes())
        newer = document["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError):
        raise PlaytypeError(f"{path} is not a participant's record. Restore it, or move it away.") from None
    if newer:
        raise PlaytypeError(f"{path} was written by a newer playtype. Upgrade to carry on with this study.")
    return checked(Participant, document, str(path))
