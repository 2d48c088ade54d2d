"""Reading a small text file that a person has typed or edited."""

from pathlib import Path

from charset_normalizer import from_path

from playtype.errors import PlaytypeError


def read_text(path: Path) -> str:
    try:
        text = from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    except OSError as error:
        raise PlaytypeError(f"Cannot read {path}: {error.strerror}.") from None
    if text is None:
        raise PlaytypeError(f"{path} is not text. Save it as UTF-8.")
    return str(text).replace("\r\n", "\n").replace("\r", "\n")
