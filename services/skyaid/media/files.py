"""Opens a source's bytes, with the causes that photos and videos share."""

import stat
from typing import BinaryIO

from skyaid.errors import UnreadableError
from skyaid.media.sources import Source


def open_bytes(source: Source) -> BinaryIO:
    try:
        status = source.path.stat()
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
            raise UnreadableError(source.name, "this is not a regular file. Save the footage to a file first.")
        if not status.st_size:
            raise UnreadableError(source.name, "the file is empty. Copy it from the card again.")
        return source.path.open("rb")
    except OSError as error:
        raise UnreadableError(source.name, f"the file cannot be read ({error.strerror}).") from error
