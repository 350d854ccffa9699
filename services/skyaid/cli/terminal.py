"""Exit statuses, and text that is safe to print."""

COMPLETE, OUR_FAULT, BAD_INPUT, PARTIAL = 0, 1, 2, 3


def printable(text: str) -> str:
    """A file's name may hold a line break or an escape sequence."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
