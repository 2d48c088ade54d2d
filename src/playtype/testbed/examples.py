"""Writing a simulated study into a folder, in place of an earlier simulation and of nothing else."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from playtype import __version__
from playtype.common.result_folder import Writer, check_free, write_folder

STUDY, PLAYERS, LOGS = "study.toml", "participants.csv", "logs"
_INDEX = ".simulated"


def study_text(name: str) -> str:
    """One of the study files that ship with playtype."""
    return (Path(__file__).parent / "studies" / f"{name}.toml").read_text(encoding="utf-8")


def _check_room(folder: Path) -> None:
    """Refuse a folder that holds someone's own study or logs, which a simulation would replace or dilute."""
    check_free(folder, _INDEX, [STUDY, PLAYERS])
    check_free(folder / LOGS, _INDEX, (path.name for path in sorted((folder / LOGS).glob("[!.]*"))))


def write_study(
    folder: Path, study: str, logs: Mapping[str, str | Writer], players: str | None = None
) -> Path:
    """Write the study file, the players table, and each log's text or writer. Gives the study file's path."""
    _check_room(folder)
    summary = {"playtype": __version__}
    write_folder(folder / LOGS, _INDEX, summary, _writers(logs))
    write_folder(folder, _INDEX, summary, _writers({STUDY: study} | ({PLAYERS: players} if players else {})))
    return folder / STUDY


def _writers(files: Mapping[str, str | Writer]) -> dict[str, Writer]:
    return {
        name: partial(Path.write_bytes, data=content.encode()) if isinstance(content, str) else content
        for name, content in files.items()
    }
