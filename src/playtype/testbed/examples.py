"""Writing a simulated study into a folder, in place of an earlier simulation and of nothing else."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from playtype import __version__
from playtype.common.result_folder import Writer, check_free, write_folder

STUDY, PLAYERS, LOGS = "study.toml", "participants.csv", "logs"
STUDIES = Path(__file__).with_name("studies")
_INDEX = ".simulated"
_Files = Mapping[str, str | Writer]


def study_text(name: str) -> str:
    """Returns one of the study files that ship with playtype."""
    return (STUDIES / f"{name}.toml").read_text(encoding="utf-8")


def write_study(folder: Path, study: str, logs: _Files, players: str | None = None) -> Path:
    """Writes the study file, the players table, and each log's text or writer. Returns the study's path."""
    # Refuse a folder that holds someone's own study or logs, which a simulation would replace or dilute.
    check_free(folder, _INDEX, [STUDY, PLAYERS])
    check_free(folder / LOGS, _INDEX, (path.name for path in sorted((folder / LOGS).glob("[!.]*"))))
    summary = {"playtype": __version__}
    write_folder(folder / LOGS, _INDEX, summary, _writers(logs))
    files = {STUDY: study, PLAYERS: players} if players else {STUDY: study}
    write_folder(folder, _INDEX, summary, _writers(files))
    return folder / STUDY


def _writers(files: _Files) -> dict[str, Writer]:
    return {
        name: partial(Path.write_bytes, data=content.encode()) if isinstance(content, str) else content
        for name, content in files.items()
    }
