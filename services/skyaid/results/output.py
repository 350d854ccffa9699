"""The folder that a user gives as `--out`: what may be removed from it, and room for a result on a full disk."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from skyaid.errors import OutputError
from skyaid.media.outputs import CROPS, FRAMES, VIDEO, written_pictures
from skyaid.results.folder import OUR_FILES, OURS, RESERVE, REVIEW, frame_line

RESERVE_BYTES, RESERVE_BYTES_PER_ENTRY = 64_000, 2_400


def _is_job_folder(path: Path) -> bool:
    """Whether its frames.jsonl is skyaid's, which is empty or begins with a frame."""
    with suppress(OSError), (path / FRAMES).open("rb") as frames:
        return re.match(rb'\{"source":.*"people":|$', frames.readline(2**16)) is not None
    return False


class OutputDirectory:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._reserved = 0

    @classmethod
    def check(cls, path: Path, inputs: Iterable[Path], overwrite: bool) -> Self:
        """Refuses early, and changes nothing."""
        taken = [path / name for name in OURS if os.path.lexists(path / name)]
        if os.path.lexists(path / REVIEW):
            raise OutputError(f"{path}: holds a review, which would not fit a new result. Give another --out.")
        if taken and not overwrite:
            raise OutputError(f"{path}: already holds {taken[0].name}. Give another --out, or --overwrite.")
        if taken and not _is_job_folder(path):
            raise OutputError(f"{path}: its {taken[0].name} is not from skyaid, so it is kept. Give another --out.")
        written = written_pictures(path)
        for crop in (path / CROPS).glob("*.jpg"):
            if re.fullmatch("[0-9]{6,}", crop.stem) and crop not in written:
                raise OutputError(f"{crop}: is not from skyaid, and a new crop could take its name. Move it first.")
        doomed = {os.path.realpath(file) for file in written}
        for file in inputs:
            if os.path.realpath(file) in doomed:
                raise OutputError(f"{file}: --overwrite would delete this input. Give another --out.")
        return cls(path)

    def create(self, overwrite: bool) -> None:
        """Removes the files of an earlier result if asked to, and nothing else that the folder holds."""
        self.path.mkdir(parents=True, exist_ok=True)
        if overwrite:
            # frames.jsonl goes last, since it says which crops are ours.
            for file in (*written_pictures(self.path), *(self.path / name for name in reversed(OUR_FILES))):
                file.unlink(missing_ok=True)
            for folder in sorted((self.path / VIDEO).glob("**/"), reverse=True):
                with suppress(OSError):  # it holds something of the user's
                    folder.rmdir()
        (self.path / FRAMES).touch(exist_ok=False)  # of two jobs started on one folder, one stops here
        (self.path / CROPS).mkdir(exist_ok=True)

    def reserve(self, entries: int) -> None:
        """Holds back the room that the last result and report will need if the disk fills."""
        needed = RESERVE_BYTES + RESERVE_BYTES_PER_ENTRY * entries
        if needed > self._reserved:
            with (self.path / RESERVE).open("ab") as file:
                self._reserved += file.write(os.urandom(needed - self._reserved))  # zeros might be compressed away

    def release(self) -> None:
        (self.path / RESERVE).unlink(missing_ok=True)

    def append_frame(self, record: dict[str, Any]) -> None:
        path = self.path / FRAMES
        size = path.stat().st_size
        try:
            with path.open("a", encoding="utf-8", newline="\n") as file:
                file.write(frame_line(record))
        except OSError:
            os.truncate(path, size)
            raise
