"""Turns the inputs that a user names into the files to analyse, each once and under a name of its own."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal, Protocol

from skyaid.errors import InputError

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".webp", ".bmp", ".avif"}
VIDEO_SUFFIXES = {
    ".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".flv", ".wmv",
    ".asf", ".mxf", ".h264", ".264", ".h265", ".265", ".hevc",
}  # fmt: skip
# Photos that cannot be decoded. They are listed all the same, so that they become gaps and are not passed over.
RAW_SUFFIXES = {".dng", ".heic", ".heif", ".arw", ".cr2", ".cr3", ".nef", ".orf", ".raf", ".rw2", ".iiq"}


class File(Protocol):
    """The part of `Path` that reading footage needs, so that it can come from an object store too."""

    @property
    def name(self) -> str: ...
    @property
    def suffix(self) -> str: ...
    def with_suffix(self, suffix: str) -> "File": ...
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
            paths = list(_footage_in(root, set())) if root.is_dir() else [root]
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}.") from error
        if not root.exists():
            raise InputError(f"{given}: no such file or folder.")
        if not paths:
            raise InputError(f"{given}: the folder holds no videos or photos.")
        for path in paths:
            found.setdefault(Path(os.path.realpath(path)), (path, max(len(path.relative_to(root).parts), 1)))
    return _named(list(found.values()))


def _footage_in(folder: Path, visited: set[Path]) -> Iterator[Path]:
    visited.add(folder.resolve())
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    developed = {entry.stem.lower() for entry in entries if entry.suffix.lower() in PHOTO_SUFFIXES}
    is_result = {"result.json", "frames.jsonl"} <= {entry.name for entry in entries}
    for entry in entries:
        suffix = entry.suffix.lower()
        if entry.is_dir():
            ours = is_result and entry.name in ("crops", "video")
            if not ours and entry.name not in ("System Volume Information", "$RECYCLE.BIN", "lost+found"):
                yield from () if entry.resolve() in visited else _footage_in(entry, visited)
        elif suffix in PHOTO_SUFFIXES | VIDEO_SUFFIXES or (
            suffix in RAW_SUFFIXES and entry.stem.lower() not in developed
        ):
            yield entry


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
