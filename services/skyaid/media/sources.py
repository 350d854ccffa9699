"""Turns the inputs that a user names into the files to analyse, each once and under a name of its own."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal, Protocol

from skyaid.errors import InputError
from skyaid.media.outputs import written_pictures

PHOTO_SUFFIXES = {
    ".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".insp", ".png", ".tif", ".tiff", ".webp", ".bmp", ".avif", ".jp2",
    ".j2k", ".jpf", ".jpx", ".gif",
}  # fmt: skip
VIDEO_SUFFIXES = {
    ".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".flv", ".wmv",
    ".asf", ".mxf", ".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg", ".insv", ".osv", ".360",
}  # fmt: skip
# Photos that cannot be decoded. They are listed all the same, so that they become gaps and are not passed over.
RAW_SUFFIXES = {".dng", ".heic", ".heif", ".arw", ".cr2", ".cr3", ".nef", ".orf", ".raf", ".rw2", ".iiq", ".jxl"}
PROXY_SUFFIXES = {".lrf", ".lrv", ".thm", ".scr", ".ovr", ".msk"}  # small copies of footage that lies elsewhere
# How footage begins, for a file with any other suffix. The console uses this pattern too.
FOOTAGE_START = "|".join(
    (
        r"[\s\S]{4}(ftyp(?!M4[ABP] )|moov|mdat|jP  )",  # MP4 and its kin, but for sound alone; HEIC; JPEG 2000
        r"RIFF[\s\S]{4}(AVI |WEBP)|\x1aE\xdf\xa3|FLV\x01|0&\xb2u|\x06\x0e\+4",  # AVI, WebP, MKV, FLV, WMV, MXF
        r"(([\s\S]{4})?G[\s\S]{187}){4}",  # a transport stream
        r"\x00?\x00\x00\x01[\x09\x27\x40\x46\x47\x67\xb3\xba]",  # raw H.264, HEVC and MPEG
        r"OggS[\s\S]{25}theora|YUV4MPEG2|DKIF|FFF\x00",  # Theora, Y4M, IVF, and FLIR's sequences
        r"\xff\xd8\xff|\x89PNG|II[*+]\x00|MM\x00[*+]|GIF8[79]a|v/1\x01|P[56]\s+\d+\s+\d+\s",  # photos
    )
)
FOOTAGE_START_BYTES = 1024


class File(Protocol):
    """The part of `Path` that reading footage needs, so that it can come from an object store too."""

    @property
    def name(self) -> str: ...
    @property
    def suffix(self) -> str: ...
    def with_suffix(self, suffix: str) -> File: ...
    def is_file(self) -> bool: ...
    def stat(self) -> os.stat_result: ...
    def open(self, mode: Literal["rb"]) -> BinaryIO: ...
    def read_bytes(self) -> bytes: ...


@dataclass(frozen=True)
class Source:
    name: str  # the path relative to the input folder, or the file's name
    path: File

    @property
    def is_photo(self) -> bool:
        return self.path.suffix.lower() in PHOTO_SUFFIXES | RAW_SUFFIXES


def find_sources(inputs: Sequence[Path]) -> list[Source]:
    """Files in the order given, and each folder's footage in name order."""
    found: dict[Path, tuple[Path, int]] = {}  # by real path: the path as reached, and how many of its parts name it
    for given in inputs:
        root = Path(os.path.normpath(given.absolute()))
        try:
            paths = list(_footage_in(root, set(), set())) if root.is_dir() else [root]
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}.") from error
        if not root.exists():
            raise InputError(f"{given}: no such file or folder.")
        if not paths:
            raise InputError(f"{given}: the folder holds no videos or photos.")
        for path in paths:
            found.setdefault(Path(os.path.realpath(path)), (path, max(len(path.relative_to(root).parts), 1)))
    return _named(list(found.values()))


def _footage_in(folder: Path, visited: set[Path], ours: set[Path]) -> Iterator[Path]:
    visited.add(folder.resolve())
    ours |= written_pictures(folder)
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    developed = {entry.stem.lower() for entry in entries if entry.suffix.lower() in PHOTO_SUFFIXES}
    for entry in entries:
        if entry.is_dir():
            if entry.name not in ("System Volume Information", "$RECYCLE.BIN", "lost+found"):
                yield from () if entry.resolve() in visited else _footage_in(entry, visited, ours)
        elif entry not in ours and _is_footage(entry, developed):
            yield entry


def _is_footage(path: Path, developed: set[str]) -> bool:
    if (suffix := path.suffix.lower()) in RAW_SUFFIXES:
        return path.stem.lower() not in developed
    if suffix in PHOTO_SUFFIXES | VIDEO_SUFFIXES:
        return True
    if suffix in PROXY_SUFFIXES or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return bool(re.match(FOOTAGE_START, file.read(FOOTAGE_START_BYTES).decode("latin-1")))
    except OSError:  # it may be footage, so it becomes a gap
        return True


def _named(files: list[tuple[Path, int]]) -> list[Source]:
    """Where two inputs hold the same name, both gain parent folders until they differ."""
    while True:
        names = [Path(*path.parts[-depth:]).as_posix() for path, depth in files]
        count = Counter(names)
        if len(count) == len(names):
            # A name that is not UTF-8 has to survive JSON and HTML.
            readable = [os.fsencode(name).decode(errors="backslashreplace") for name in names]
            return [Source(name, path) for name, (path, _) in zip(readable, files, strict=True)]
        files = [(path, depth + (count[name] > 1)) for name, (path, depth) in zip(names, files, strict=True)]
