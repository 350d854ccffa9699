"""Keeps Redis true to the storage, and removes what has outlived its use."""

import logging
import threading
import time
from contextlib import suppress

from skyaid.errors import NotFoundError
from skyaid.gateway.job_service import JobService
from skyaid.gateway.uploads import UPLOADS
from skyaid.state.connection import OUTAGES
from skyaid.state.job_index import JobIndex
from skyaid.state.jobs import JOB, job_key, read_ending, read_job, summary_of
from skyaid.state.leases import Lease
from skyaid.state.lifecycle import erase_job, forget_job

log = logging.getLogger(__name__)

PERIOD_S = 5.0
SHARE_OF_TIME = 0.02
DAY_S = 86400
ABANDONED_S = 7 * DAY_S  # an upload that nobody has added to


def clean_up_until(job_service: JobService, stop: threading.Event) -> None:
    while True:
        started = time.monotonic()
        with suppress(*OUTAGES):
            job_service.meter.flush()
            clean_up(job_service, time.time())
        if stop.wait(min(max(PERIOD_S, (time.monotonic() - started) / SHARE_OF_TIME), 600)):
            return


def clean_up(job_service: JobService, now_s: float) -> None:
    listed = set(job_service.job_index.ids())
    for job_id in listed ^ set(job_service.stored_ids("jobs")):
        with job_service.holding(job_id) as lease:
            if lease:
                _reconcile(job_service, lease, now_s)
    if days := job_service.settings.retention_days:
        for job_id in job_service.job_index.ids(created_before=now_s - days * DAY_S):
            with job_service.holding(job_id) as held:
                ending = read_ending(job_service.storage, job_id)
                if held and ending and ending.at.timestamp() < now_s - days * DAY_S:
                    erase_job(job_service.storage, job_service.redis, job_id)
    for upload_id in job_service.stored_ids(UPLOADS):
        _remove_if_abandoned(job_service, f"{UPLOADS}/{upload_id}", now_s)


def _reconcile(job_service: JobService, lease: Lease, now_s: float) -> None:
    job_id = lease.job_id
    try:
        job = read_job(job_service.storage, job_id)
        if not job_service.job_index.summary(job_id):
            JobIndex(lease.redis).post(summary_of(job, read_ending(job_service.storage, job_id)), job.lane)
    except NotFoundError:
        forget_job(job_service.redis, job_id)
        _remove_if_abandoned(job_service, job_key(job_id), now_s)
    except ValueError:
        log.warning(f"its {JOB} cannot be read, so it is left as it is", extra={"job": job_id})


def _remove_if_abandoned(job_service: JobService, folder: str, now_s: float) -> None:
    with suppress(NotFoundError):
        if 0 < job_service.storage.last_change(folder) < now_s - ABANDONED_S:
            job_service.storage.remove(folder)
