"""Gathers the files of one request in a new job's folder, and then opens the job."""

import re
import secrets
import zlib
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Any

from skyaid.errors import ConflictError, InputError, OutageError, TooLargeError
from skyaid.gateway.job_service import JobService, new_id, shown_name
from skyaid.gateway.uploads import Appender, Upload, Uploads
from skyaid.media.sources import PHOTO_SUFFIXES, RAW_SUFFIXES, VIDEO_SUFFIXES
from skyaid.state.jobs import Input, Job, Summary, derived_id, job_key, job_name

MAX_FILES = 20_000
USES = ("footage", "telemetry", "dem")
SUFFIXES = PHOTO_SUFFIXES | RAW_SUFFIXES | VIDEO_SUFFIXES | {".srt", ".csv"}


@dataclass
class _Arriving:
    entry: Input
    appender: Appender
    checksum: int = 0


class Submission:
    """Unless `submit` opens a job with them, its files are removed by `close`."""

    def __init__(self, job_service: JobService, uploads: Uploads, idempotency_key: str | None) -> None:
        self._job_service, self._uploads, self._id = job_service, uploads, new_id("job", idempotency_key)
        job_service.admit(self._id)
        # Two tries of one request may arrive at once, so each has a folder of its own.
        self._folder = f"input/{secrets.token_hex(4)}"
        self._unused: str | None = self._folder if idempotency_key else ""
        self._entries: dict[str, list[Input]] = {use: [] for use in USES}
        self._files, self._copies = set[str](), Counter[tuple[str, str, str]]()
        self._by_stem = defaultdict[str, list[Input]](list)  # the videos and SRT files of each name, as they came
        self._resumed: list[tuple[str, str]] = []
        self._arriving: _Arriving | None = None
        self._contents: list[str] = []
        self._bytes = 0

    def close(self) -> None:
        if self._unused is not None:
            with suppress(OutageError):  # the clean-up finds it
                self._job_service.storage.remove(job_key(self._id, self._unused))

    def begin_file(self, name: str, use: str) -> None:
        self._end_file()
        entry = self._enter(shown_name(name, use), use)
        self._arriving = _Arriving(entry, Appender(self._job_service.storage, job_key(self._id, f"{entry.file}.part")))

    def write(self, data: bytes) -> None:
        if self._arriving is None:
            raise InputError("a file's data came before its name.")
        self._count(len(data))
        self._arriving.appender.write(data)
        self._arriving.checksum = zlib.crc32(data, self._arriving.checksum)

    def add_upload(self, upload_id: str, use: str) -> None:
        if len(self._resumed) >= MAX_FILES:
            raise TooLargeError(f"a job takes up to {MAX_FILES} files.")
        self._resumed.append((upload_id, use))

    def submit(self, given: dict[str, Any]) -> Summary:
        self._end_file()
        options = self._job_service.options(given)
        request = derived_id(*self._contents, repr(self._resumed), options.model_dump_json())
        if earlier := self._job_service.earlier(self._id, request):
            return earlier
        adopted = [self._adopt(self._uploads.find(upload_id), use) for upload_id, use in self._resumed]
        footage, telemetry, dem = (self._entries[use] for use in USES)
        if not footage:
            raise InputError("no footage was sent. Send videos or photos as `files`.")
        telemetry = telemetry + [log for namesakes in self._by_stem.values() for log in self._pair(namesakes)]
        if len(telemetry) > 1 or len(dem) > 1:
            names = " and ".join(one.name for one in (dem if len(dem) > 1 else telemetry)[:2])
            raise InputError(f"{names}: a job takes one terrain model and one log. Name an SRT file as its video is.")
        job = Job(
            id=self._id,
            kind="files",
            name=job_name([one.name for one in footage]),
            options=options,
            footage=footage,
            telemetry=next(iter(telemetry), None),
            dem=next(iter(dem), None),
            request=request,
        )
        unused, self._unused = self._unused, None  # an outage leaves it unknown whether the job was written
        try:
            summary = self._job_service.open(job)
        except ConflictError:
            self._unused = unused
            return self._job_service.earlier(self._id, request) or self._job_service.summary(self._id)
        for upload in adopted:
            self._uploads.remove(upload)
        return summary

    def _enter(self, name: str, use: str) -> Input:
        if use not in USES:
            raise InputError(f"a file's use is {', '.join(USES)}, and not {use[:40]!r}.")
        if len(self._files) >= MAX_FILES:
            raise TooLargeError(f"a job takes up to {MAX_FILES} files.")
        stem, dot, ending = name.rpartition(".")
        stem, ending = (stem, dot + ending) if f".{ending.lower()}" in SUFFIXES and dot else (name, "")
        if use == "footage":
            use = {".srt": "subtitles", ".csv": "telemetry"}.get(ending.lower(), use)
        for copy in count(self._copies[use, stem, ending.lower()] + 1):
            own_stem = stem if copy == 1 else f"{stem} ({copy})"
            file = f"{self._folder}/{derived_id(use, own_stem)}{ending.lower() or '.bin'}"
            if file not in self._files:
                break
        self._files.add(file)
        self._copies[use, stem, ending.lower()], entry = copy, Input(name=own_stem + ending, file=file, size=0)
        if use in USES:
            self._entries[use].append(entry)
        if use == "subtitles" or (use == "footage" and ending.lower() not in PHOTO_SUFFIXES | RAW_SUFFIXES):
            self._by_stem[stem if ending else name.rpartition(".")[0] or name].append(entry)
        return entry

    def _pair(self, namesakes: list[Input]) -> list[Input]:
        """Moves each SRT file beside its video, where the readers look. Returns those that have no video."""
        if not (pairs := _subtitled(namesakes)):
            return [one for one in namesakes if _is_subtitles(one)]
        for subtitles, stem in pairs:
            self._job_service.storage.move(job_key(self._id, subtitles.file), job_key(self._id, f"{stem}.srt"))
        return []

    def _end_file(self) -> None:
        if arrived := self._arriving:
            self._arriving, arrived.entry.size = None, arrived.appender.size
            arrived.appender.finish(job_key(self._id, arrived.entry.file))
            self._contents.append(f"{arrived.entry.name} {arrived.entry.size} {arrived.checksum}")

    def _adopt(self, upload: Upload, use: str) -> Upload:
        if (received := self._uploads.received(upload)) != upload.size:
            raise ConflictError(f"{upload.name}: only {received} of its {upload.size} bytes have arrived.")
        self._count(upload.size)
        entry = self._enter(upload.name, use)
        entry.size = upload.size
        self._job_service.storage.seal(upload.key, sealed := job_key(self._id, entry.file))
        if self._job_service.storage.size(sealed) != upload.size:
            raise ConflictError(f"{upload.name}: another job has used this upload meanwhile. Send it again.")
        return upload

    def _count(self, size: int) -> None:
        self._bytes += size
        if self._bytes > self._job_service.settings.max_job_bytes:
            raise TooLargeError(f"the job is over the limit of {self._job_service.settings.max_job_gb:g} GB. Split it.")


def _is_subtitles(one: Input) -> bool:
    return one.file.endswith(".srt")


def _subtitled(namesakes: list[Input]) -> list[tuple[Input, str]]:
    """Each SRT file, and its video's key without the suffix. Two cards hold the same names, so the order decides."""
    subtitles = [one for one in namesakes if _is_subtitles(one)]
    stems = [*dict.fromkeys(one.file.rpartition(".")[0] for one in namesakes if not _is_subtitles(one))]
    if not stems or not subtitles or len(stems) == len(subtitles):
        return [*zip(subtitles, stems, strict=False)]
    kinds = "".join("s" if _is_subtitles(one) else "v" for one in namesakes)
    if re.fullmatch("(vs?)+", kinds) and "sv" in kinds:  # card after card, each SRT file following its video
        return [(one, video.file.rpartition(".")[0]) for video, one in pairwise(namesakes) if _is_subtitles(one)]
    raise InputError(
        f"{subtitles[0].name}: {len(stems)} videos and {len(subtitles)} SRT files have this name, so it is not clear "
        "which belong together. Put each card's folder in the names, as in card1/DJI_0001.MP4."
    )
