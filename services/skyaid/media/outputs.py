"""Tells the pictures that skyaid wrote into a job folder from footage that a user has put beside them."""

import json
import re
from contextlib import suppress
from pathlib import Path

RESULT, FRAMES, CROPS, VIDEO = "result.json", "frames.jsonl", "crops", "video"


def crop_name(track: int) -> str:
    return f"{CROPS}/{track:06d}.jpg"


def written_pictures(folder: Path) -> set[Path]:
    """The crops of the job's tracks, and the drawn videos that its result names. Any other folder has none."""
    written = set[Path]()
    with suppress(OSError, ValueError, LookupError, TypeError):
        with (folder / FRAMES).open("rb") as frames:  # not parsed, since a kill can cut the last line
            tracks = {int(track) for line in frames for track in re.findall(rb'"track": ?(\d+)', line)}
        written |= {folder / crop_name(track) for track in tracks}
        videos = {path.relative_to(folder).as_posix(): path for path in (folder / VIDEO).rglob("*")}
        for source in json.loads((folder / RESULT).read_bytes())["sources"]:
            # A file of another size has taken the drawn video's name since.
            if (path := videos.get(source["video"])) and source.get("video_bytes") in (None, path.stat().st_size):
                written.add(path)
    return written
