"""Decodes a JPEG, and tells whether it is whole. Pillow hides libjpeg's warnings, so it cannot tell."""

import re
from contextlib import suppress

import numpy as np
import simplejpeg

# libjpeg's warnings that pixels were lost. Cameras cause others with their headers, and with a few bytes of padding.
LOST_PIXELS = re.compile(r"premature end|bad \w+ code|instead of RST|progression|\d\d+ extraneous .* 0xd[0-79]", re.I)
BASELINE, HUFFMAN_TABLES, START_OF_SCAN, END_OF_IMAGE = 0xC0, 0xC4, 0xDA, b"\xff\xd9"
LUMA_AC_TABLE, END_OF_BLOCK = 0x10, 0
ZEROED = bytes(64)


def decode_jpeg(encoded: bytes) -> tuple[np.ndarray | None, str | None]:
    """RGB, or None for a rare layout that this decoder lacks; and the damage, if there is any."""
    damage = "some of its bytes are zeroed" if _is_zeroed(encoded) else None
    try:
        return simplejpeg.decode_jpeg(encoded), damage
    except ValueError as warning:
        damage = str(warning) if LOST_PIXELS.search(str(warning)) else damage
    with suppress(ValueError):
        return simplejpeg.decode_jpeg(encoded, strict=False), damage
    return None, damage


def _is_zeroed(encoded: bytes) -> bool:
    """libjpeg can decode a stretch of zeros without a warning. They are picture only where they code a flat block."""
    at, is_baseline, zeros_are_flat = 2, False, True
    while len(head := encoded[at : at + 4]) == 4 and head[1] != START_OF_SCAN:
        body = encoded[at + 4 : (at := at + 2 + int.from_bytes(head[2:]))]
        is_baseline |= head[1] == BASELINE
        while head[1] == HUFFMAN_TABLES and len(body) > 17:  # a table is its id, 16 counts, and its symbols in order
            if body[0] == LUMA_AC_TABLE:
                zeros_are_flat = body[17] == END_OF_BLOCK
            body = body[17 + sum(body[1:17]) :]
    found_at = encoded.find(ZEROED, at, encoded.find(END_OF_IMAGE, at))
    return is_baseline and not zeros_are_flat and found_at >= 0
