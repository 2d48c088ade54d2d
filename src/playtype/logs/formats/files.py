"""Finding files in folders, globs and archives, and opening each as a stream of UTF-8."""

import bz2
import glob
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import chain, filterfalse, islice
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

import charset_normalizer
import pyarrow as pa

from playtype.common.errors import PlaytypeError, did_you_mean
from playtype.logs import limits

HEAD_BYTES = 1 << 20  # how much of a file is read to detect its encoding and format
_MAX_HEADS = 128  # such parts that are searched for an accent: more than a spreadsheet saves
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b\x08": gzip.open, b"BZh.1AY": bz2.open, b"\xfd7zXZ": lzma.open}
_COMPRESSED_SUFFIXES = (".gz", ".gzip", ".bz2", ".xz")
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]
_OUTPUT = {"report.html", "results.json", "model.json", "features.csv", "players.csv", "rules.csv"}


@dataclass
class File:
    """A file on disk, or a member of a zip archive."""

    path: Path
    size: int
    member: str = ""
    named: bool = False  # whether the user named it, rather than a folder that holds it
    cut_off: bool = False  # whether reading found its compressed data to end early

    def __str__(self) -> str:
        return str(self.path / self.member)

    @cached_property
    def plain(self) -> PurePosixPath:
        """Its whole path, without a suffix for compression."""
        path = PurePosixPath(Path(os.path.normpath(self.path.absolute())).as_posix(), self.member)
        return path.with_suffix("") if path.suffix.lower() in _COMPRESSED_SUFFIXES else path

    @contextmanager
    def bytes(self) -> Iterator[BinaryIO]:
        """Opens its content, decompressed. Any failure to read it becomes a message that names it."""
        try:
            with ExitStack() as stack:
                stream: Any = _archive(self.path).open(self.member) if self.member else self.path.open("rb")
                start = stack.enter_context(stream).peek(8)
                for magic, unpack in _OPENERS.items():
                    if re.match(magic, start):
                        stream = stack.enter_context(unpack(stream))
                compressed = not isinstance(stream, io.BufferedReader)
                yield io.BufferedReader(_Decompressed(stream, self)) if compressed else stream
        except UnicodeError:
            raise self.not_text() from None
        except (OSError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, NotImplementedError) as error:
            raise PlaytypeError(f"Cannot read {self}: {getattr(error, 'strerror', None) or error}.") from None

    def head(self) -> str:
        """Returns the start of its text."""
        with self.utf8() as stream:
            return stream.read(HEAD_BYTES).decode(errors="ignore")

    @contextmanager
    def utf8(self) -> Iterator[BinaryIO]:
        """Opens its text as UTF-8, with no byte-order mark."""
        with self.bytes() as stream:
            if self.encoding != "utf_8":
                recoded = pa.transcoding_input_stream(pa.PythonFile(stream, "r"), self.encoding, "utf8")
                stream = io.BufferedReader(recoded)
            if stream.peek(3).startswith(b"\xef\xbb\xbf"):  # type: ignore[attr-defined]
                stream.read(3)
            yield stream

    @cached_property
    def encoding(self) -> str:
        with self.bytes() as stream:
            start = stream.read(HEAD_BYTES)
            # Plain ASCII fits every encoding, so the library is shown the first part that has more.
            if self.size > HEAD_BYTES and stream.seekable():
                later = islice(iter(partial(stream.read, HEAD_BYTES), b""), _MAX_HEADS)
                start = next(filterfalse(bytes.isascii, chain([start], later)), start)
        # The start, like a file that is cut off, may end inside a character of UTF-8 or UTF-16.
        length = len(start.rstrip(bytes(range(128, 256)))) or len(start)
        start = start[: length - length % 2]
        match = charset_normalizer.from_bytes(start, cp_isolation=_ENCODINGS, threshold=10).best()
        if match is None:
            raise self.not_text()
        return match.encoding

    def not_text(self) -> PlaytypeError:
        return PlaytypeError(f"{self} is not text in one encoding that playtype reads. Save it as UTF-8.")

    def too_long(self) -> PlaytypeError:
        return PlaytypeError(
            f"{self} has a record longer than the limit of {limits.RECORD_BYTES >> 20} MiB. "
            "Look for a quote or bracket that is never closed, or write one event on each line."
        )

    def too_deep(self) -> PlaytypeError:
        return PlaytypeError(f"{self} nests deeper than the limit of {limits.NESTING} levels.")

    def check_expansion(self, expanded: int) -> None:
        if expanded > max(limits.FREE_EXPANSION_BYTES, limits.EXPANSION * self.size):
            raise PlaytypeError(
                f"{self} expands to over {limits.EXPANSION} times its size, which is the limit. "
                "If you trust it, unpack it yourself and give the result."
            )


class _Decompressed(io.RawIOBase):
    """Compressed data, which may end early after a crash, or expand without end."""

    def __init__(self, stream: io.BufferedIOBase, file: File) -> None:
        self._stream, self._file = stream, file
        self._bytes_read = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._stream.readinto1(memoryview(buffer)[: 1 << 18])
        except EOFError:
            self._file.cut_off = True
            return 0
        self._bytes_read += count
        self._file.check_expansion(self._bytes_read)
        return count


def find_files(places: Iterable[str | Path], ignore: Iterable[str | Path] = ()) -> list[File]:
    """Returns the files at these paths, folders and globs, each once, sorted by name."""
    ignored = {Path(path).resolve() for path in ignore}
    found: dict[Path, File] = {}
    for place in places:
        for path, named in _paths(Path(place).expanduser()):
            real = path.resolve()
            if real not in ignored:
                found.setdefault(real, File(path, path.stat().st_size, named=named))
    return sorted((member for file in found.values() for member in _members(file)), key=str)


def _paths(place: Path) -> Iterator[tuple[Path, bool]]:
    """Yields each file at a path, folder or glob, and whether the user named that very file."""
    if place.is_file():
        yield place, True
        return
    if place.exists() and not place.is_dir():
        raise PlaytypeError(f"{place} is a pipe or a device. Save the log to a file, and give that.")
    matches = [place] if place.is_dir() else _glob(place)
    if not matches:
        beside = [path.name for path in place.parent.iterdir()] if place.parent.is_dir() else []
        what = "No file matches" if "*" in str(place) else "There is no file or folder"
        raise PlaytypeError(f"{what} {place}.{did_you_mean(place.name, beside)}")
    for match in matches:
        inside = match.rglob("*") if match.is_dir() else [match]
        for path in inside:
            hidden = _is_hidden(path.parts[len(match.parts) :] or [path.name])
            if not hidden and path.is_file() and not _is_output(path):
                yield path, False


def _glob(pattern: Path) -> list[Path]:
    # A folder that exists is taken as it is, though its name may have brackets.
    root = next((parent for parent in pattern.parents if parent.is_dir()), Path())
    escaped = Path(glob.escape(str(root)), pattern.relative_to(root))
    return [Path(path) for path in glob.glob(str(escaped), recursive=True)]  # noqa: PTH207


def _is_hidden(parts: Iterable[str]) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX", "_SUCCESS")) for part in parts)


def _is_output(path: Path) -> bool:
    markers = ("report.html", "results.json")  # together, they show a folder of playtype's own results
    return path.name in _OUTPUT and all(path.with_name(name).exists() for name in markers)


def _archive(path: Path) -> zipfile.ZipFile:
    status = path.stat()
    return _cached_archive(path.absolute(), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=2)
def _cached_archive(path: Path, changed: int, size: int) -> zipfile.ZipFile:
    """Opens an archive once for all its members, and again if its time or size changes."""
    return zipfile.ZipFile(path)


def _members(file: File) -> list[File]:
    if file.path.suffix.lower() != ".zip":
        return [file]
    try:
        archive = _archive(file.path)
    except (OSError, zipfile.BadZipFile) as error:
        raise PlaytypeError(f"Cannot read {file}: {error}. Download or pack it again.") from None
    if any(info.flag_bits & 1 for info in archive.infolist()):  # the lowest bit marks encryption
        raise PlaytypeError(f"{file} needs a password. Unpack it yourself, and give the result.")
    file.check_expansion(sum(info.file_size for info in archive.infolist()))
    return [
        File(file.path, info.compress_size, info.filename)
        for info in archive.infolist()
        if not info.is_dir() and not _is_hidden(PurePosixPath(info.filename).parts)
    ]
