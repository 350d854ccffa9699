"""Writes a file so that it is whole at every moment."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

RETRIES, RETRY_S = 20, 0.05


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block ends without an error."""
    draft = path.with_name(f".draft{secrets.token_hex(4)}{path.suffix}")
    try:
        yield draft
        for _ in range(RETRIES):
            with suppress(PermissionError):  # Windows refuses while any program is reading the file
                draft.replace(path)
                return
            time.sleep(RETRY_S)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
