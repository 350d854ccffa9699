"""The rows of a ratings file, and the numbers in their cells."""

import csv
import io
import re
from pathlib import Path

from skyaid.errors import InputError

MAX_BYTES = 500 * 2**20
CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):([0-5]\d(?:[.,]\d{1,9})?)", re.ASCII)
NUMBER = re.compile(r"\+?(\d{1,9}([.,]\d{0,20})?|[.,]\d{1,20})([eE][-+]?0?\d)?", re.ASCII)
GROUPED = re.compile(r"[1-9]\d{0,2},\d{3}", re.ASCII)
Row = tuple[int, list[str]]


def read_rows(path: Path) -> list[Row]:
    """Each line that is not blank, with its number. The separator is the commonest on the lines that name a level."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: over {MAX_BYTES // 2**20} MB. Rate spans and not frames, or split the file.")
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError(f"{path}: not UTF-8 text. Save it as CSV UTF-8.") from error
    telling = "".join([line for line in text.splitlines() if "perception" in line.lower()][:20])
    reader = csv.reader(
        io.StringIO(text), delimiter=max("\t;,|", key=telling.count), skipinitialspace=True, strict=True
    )
    try:
        rows = [(reader.line_num, [*map(_as_typed, cells)]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}. Save the file again.") from error
    return [(line, cells) for line, cells in rows if any(cells)]


def seconds(where: str, cell: str, comma_is_decimal: bool) -> float:
    """From 83.5, 1:23.5 or 0:01:23.5."""
    if clock := CLOCK.fullmatch(cell):
        return round(3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", ".")), 6)
    if not NUMBER.fullmatch(cell):
        raise InputError(f"{where}: {cell[:40]!r} is not a time. Write seconds, such as 83.5, or 1:23.5.")
    if ("." in cell) if comma_is_decimal else GROUPED.fullmatch(cell):
        raise InputError(f"{where}: the mark in {cell} could be for decimals or for thousands. Write times as 83.5.")
    return float(cell.replace(",", "."))


def has_decimal_commas(cells: list[str]) -> bool:
    return any("," in cell and NUMBER.fullmatch(cell) and not GROUPED.fullmatch(cell) for cell in cells)


def whole(where: str, cell: str, what: str, allowed: range) -> int:
    if not (found := re.fullmatch(r"\+?(\d{1,9})([.,]0{1,2})?", cell, re.ASCII)) or int(found[1]) not in allowed:
        raise InputError(f"{where}: {what} is {cell[:40]!r}, not a whole number from {allowed[0]} to {allowed[-1]}.")
    return int(found[1])


def _as_typed(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return re.sub(r"^'(?=\s*[-=+@])", "", cell).replace("\N{NO-BREAK SPACE}", " ").strip()
