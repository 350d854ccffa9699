"""Reads ratings from a table with a column for each level, and from the exports of ELAN and BORIS."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from skyaid.awareness.levels import LEVELS
from skyaid.errors import InputError
from skyaid_training.ratings.cells import CLOCK, NUMBER, Row, has_decimal_commas, read_rows, seconds, whole
from skyaid_training.ratings.spans import EVENT, Clock, Span, settled

# Our name for a column, and the titles that it may have, in lower case and with letters and digits alone.
TITLES = {
    "video": ("video", "videofile", "mediafilename", "mediafile", "mediafilepath", "filename", "file"),
    "participant": ("participant", "participantid", "subject"),
    "rater": ("rater", "raterid", "annotator", "observer"),
    "start": ("starts", "start", "starttime", "begintimessmsec", "begintimehhmmssms", "begin"),
    "end": ("ends", "end", "endtime", "endtimessmsec", "endtimehhmmssms", "stops", "stop"),
    "time": ("ts", "times", "time"),
    "frame": ("frame", "frameindex"),
    "behavior": ("behavior",),
    "modifier": ("modifiers", "modifier1"),
    "status": ("status", "behaviortype"),
    **{name: (name,) for name in (*LEVELS, EVENT)},
}
KIND = re.compile(rf"({'|'.join((*LEVELS, EVENT))})(?:[\s_:=-]+(.*))?", re.IGNORECASE)
UNRATED = ("", "na", "n/a", "none", "-")
Fields = tuple[int, dict[str, str]]


def read_ratings(paths: Iterable[Path], participant_per_video: bool = False) -> list[Span]:
    """A file that names no rater is one rater's, and one that names no video is of the video that it is named for."""
    spans = []
    for path in dict.fromkeys(paths):
        found = list(_spans(path, read_rows(path)))
        if missing := [level for level in LEVELS if not any(one.kind == level and one.value for one in found)]:
            raise InputError(f"{path}: it has no scores for {missing[0]}. See docs/awareness.md for the layouts.")
        for span in found:
            if not span.participant and not participant_per_video:
                raise InputError(
                    f"{span.where}: no participant is named. Name one, or give --participant-per-video if nobody "
                    "is in two videos."
                )
            spans.append(replace(span, participant=span.participant or span.video))
    return settled(spans)


def _spans(path: Path, rows: list[Row]) -> Iterator[Span]:
    table = _titled(path, rows) or [*_elan_tiers(path, rows)]
    if table and "behavior" in table[0][1]:
        table = [*_boris_behaviours(path, table)]
    commas = has_decimal_commas([row.get(name, "") for _, row in table for name in ("start", "end", "time")])
    for line, row in table:
        where = f"{path}, line {line}"
        marks = {kind: "" if row[kind].lower() in UNRATED else row[kind] for kind in (*LEVELS, EVENT) if kind in row}
        when = next((name for name in ("start", "time", "frame") if name in row), None)
        if when is None:
            raise InputError(f"{path}: it has no times. Give start_s and end_s, or time, or frame.")
        if not any(marks.values()) and (when == "start" or not row[when]):
            continue
        if blank := next((name for name in ("video", "rater") if row.get(name) == ""), None):
            raise InputError(f"{where}: the {blank} is blank. Fill it in on every row.")
        clock: Clock = "index" if when == "frame" else "t_s"
        start = whole(where, row[when], when, range(10**9)) if when == "frame" else seconds(where, row[when], commas)
        end = seconds(where, row["end"], commas) if when == "start" and "end" in row else math.nan
        if end <= start:
            raise InputError(f"{where}: it ends at {end:g} s, which is not after its start at {start:g} s.")
        names = row.get("video", path.stem), row.get("participant", "").casefold(), row.get("rater", str(path))
        for kind, value in marks.items():
            value = str(whole(where, value, kind, range(1, 6))) if value and kind != EVENT else value
            yield Span(path, line, *names, kind, value, clock, start, end)


def _titled(path: Path, rows: list[Row]) -> list[Fields]:
    """The rows below the header, which may itself be below a title. Empty if there is none."""
    if (number := next((number for number, (_, cells) in enumerate(rows[:100]) if _is_header(cells)), None)) is None:
        return []
    line, cells = rows[number]
    titles = [*map(_title, cells)]
    chosen = {name: title for name, known in TITLES.items() for title in reversed(known) if title in titles}
    if twice := next((title for title in chosen.values() if titles.count(title) > 1), None):
        raise InputError(f"{path}, line {line}: two columns are named {twice}. Put each rater on rows of their own.")
    if "start" in chosen and "end" not in chosen:
        raise InputError(f"{path}, line {line}: it has a start column and no end column. Name that one end_s.")
    table, width = [], max(place for place, title in enumerate(titles) if title) + 1
    for line, row in rows[number + 1 :]:
        if any(row[width:]):
            raise InputError(f"{path}, line {line}: more cells than the header has. Save the file again.")
        if row != cells:
            row = [*row, *[""] * width]
            table.append((line, {name: row[titles.index(title)] for name, title in chosen.items()}))
    return table


def _elan_tiers(path: Path, rows: list[Row]) -> Iterator[Fields]:
    """With no header: the tier, perhaps its participant, the times in one or two forms, and the annotation."""
    for line, (tier, *cells) in rows:
        if not (named := KIND.fullmatch(tier.replace("@", " "))):
            continue
        first = next((place for place, cell in enumerate(cells) if _is_time(cell)), len(cells))
        stop = next((place for place in range(first, len(cells)) if not _is_time(cells[place])), len(cells))
        times = [cell for cell in cells[first:stop] if ":" in cell] or cells[first:stop]
        if len(times) < 2 or stop == len(cells):
            raise InputError(f"{path}, line {line}: export from ELAN with begin and end times, in ss.msec.")
        row = {named[1].lower(): cells[stop], "start": times[0], "end": times[1], "participant": "".join(cells[:first])}
        row |= {"video": Path(cells[stop + 1]).stem} if cells[stop + 1 : stop + 2] not in ([], [""]) else {}
        yield line, row | ({"rater": named[2]} if named[2] else {})


def _boris_behaviours(path: Path, table: list[Fields]) -> Iterator[Fields]:
    """A behaviour names the level, and its modifier or the rest of its name the score. States come whole or in two."""
    begun: dict[tuple[str, ...], Fields] = {}
    for line, row in table:
        if not (named := KIND.fullmatch(row["behavior"])):
            continue
        modifier, status = row.get("modifier", ""), row.get("status", "").upper()
        kind, value = named[1].lower(), named[2] or modifier
        if kind != EVENT and value.lower() in UNRATED:
            raise InputError(f"{path}, line {line}: {kind} has no score. Give it a modifier from 1 to 5.")
        row = {name: cell for name, cell in row.items() if name != "frame"} | {kind: value or EVENT}
        row["participant"] = row.get("participant", "").removeprefix("No focal subject")
        key = row.get("video", ""), row["participant"], row.get("rater", ""), kind, value
        if status == "START" and key not in begun:
            begun[key] = line, row
        elif status == "STOP" and key in begun:
            yield begun[key][0], row | {"start": begun.pop(key)[1].get("time", ""), "end": row.get("time", "")}
        elif status in ("START", "STOP"):
            raise InputError(f"{path}, line {line}: this {status} has no partner. Run BORIS's check of state events.")
        elif status == "POINT":
            yield line, {"time" if name == "start" else name: cell for name, cell in row.items()}
        else:
            yield line, row
    for line, _ in begun.values():
        raise InputError(f"{path}, line {line}: this START has no partner. Run BORIS's check of state events.")


def _title(cell: str) -> str:
    return re.sub(r"\(1-5\)|[\W_]", "", cell.lower())


def _is_header(cells: list[str]) -> bool:
    titles = {*map(_title, cells)}
    return "behavior" in titles or (
        bool(titles & {*LEVELS}) and sum(map(bool, cells)) > 1 and not any(map(_is_time, cells))
    )


def _is_time(cell: str) -> bool:
    return bool(CLOCK.fullmatch(cell) or (NUMBER.fullmatch(cell) and not cell.isdigit()))
