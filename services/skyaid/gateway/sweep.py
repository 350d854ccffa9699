"""Keeps Redis true to the storage, and removes what has outlived its use."""

import logging
import threading
import time
from contextlib import suppress

from skyaid.errors import NotFoundError
from skyaid.gateway.desk import Desk
from skyaid.gateway.uploads import UPLOADS
from skyaid.state.board import OUTAGES, Board
from skyaid.state.jobs import JOB, job_key, read_ending, read_job, summary_of
from skyaid.state.leases import Lease
from skyaid.state.lifecycle import erase_job, forget_job

log = logging.getLogger(__name__)

PERIOD_S = 5.0
SHARE_OF_TIME = 0.02
DAY_S = 86400
ABANDONED_S = 7 * DAY_S  # an upload that nobody has added to


def sweep_until(desk: Desk, stop: threading.Event) -> None:
    while True:
        started = time.monotonic()
        with suppress(*OUTAGES):
            desk.meter.flush()
            sweep(desk, time.time())
        if stop.wait(min(max(PERIOD_S, (time.monotonic() - started) / SHARE_OF_TIME), 600)):
            return


def sweep(desk: Desk, now_s: float) -> None:
    listed = set(desk.board.ids())
    for job_id in listed ^ set(desk.stored_ids("jobs")):
        with desk.holding(job_id) as lease:
            if lease:
                _reconcile(desk, lease, now_s)
    if days := desk.settings.retention_days:
        for job_id in desk.board.ids(created_before=now_s - days * DAY_S):
            with desk.holding(job_id) as held:
                ending = read_ending(desk.storage, job_id)
                if held and ending and ending.at.timestamp() < now_s - days * DAY_S:
                    erase_job(desk.storage, desk.redis, job_id)
    for upload_id in desk.stored_ids(UPLOADS):
        _remove_if_abandoned(desk, f"{UPLOADS}/{upload_id}", now_s)


def _reconcile(desk: Desk, lease: Lease, now_s: float) -> None:
    job_id = lease.job_id
    try:
        job = read_job(desk.storage, job_id)
        if not desk.board.summary(job_id):
            Board(lease.redis).post(summary_of(job, read_ending(desk.storage, job_id)), job.lane)
    except NotFoundError:
        forget_job(desk.redis, job_id)
        _remove_if_abandoned(desk, job_key(job_id), now_s)
    except ValueError:
        log.warning(f"its {JOB} cannot be read, so it is left as it is", extra={"job": job_id})


def _remove_if_abandoned(desk: Desk, folder: str, now_s: float) -> None:
    with suppress(NotFoundError):
        if 0 < desk.storage.last_change(folder) < now_s - ABANDONED_S:
            desk.storage.remove(folder)
