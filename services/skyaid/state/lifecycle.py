"""Opening, closing and erasing a job. Each step may be repeated, so a crash between any two does no harm."""

import logging
from contextlib import suppress
from typing import Any

from skyaid.errors import ConflictError
from skyaid.state.connection import OUTAGES
from skyaid.state.frames import LiveQueues
from skyaid.state.job_index import JobIndex
from skyaid.state.jobs import ENDING, JOB, WORK, Ending, Job, job_key, read_ending, summary_of
from skyaid.state.storage import Storage
from skyaid.state.tasks import drop_outputs

log = logging.getLogger(__name__)

ANSWERS_KEPT_S = 60


def open_job(storage: Storage, client: Any, job: Job) -> None:
    """Raises a ConflictError if it is there already."""
    storage.write(job_key(job.id, JOB), job.model_dump_json(indent=1).encode(), once=True)
    log.info("queued", extra={"job": job.id})
    with suppress(*OUTAGES):  # the folder is enough: the gateway's sweep finds it
        JobIndex(client).post(summary_of(job), job.lane)


def close_job(storage: Storage, client: Any, job: Job, ending: Ending) -> None:
    """For the holder of its lease. The first ending stands."""
    with suppress(ConflictError):
        storage.write(job_key(job.id, ENDING), ending.model_dump_json().encode(), once=True)
        log.info(f"{ending.status}{f': {ending.error}' if ending.error else ''}", extra={"job": job.id})
    drop_outputs(client, job.id)
    LiveQueues(client, job.id).drop(ANSWERS_KEPT_S)
    storage.remove(job_key(job.id, WORK))
    JobIndex(client).post(summary_of(job, read_ending(storage, job.id)), job.lane)


def erase_job(storage: Storage, client: Any, job_id: str) -> None:
    """For the holder of its lease."""
    erase_files(storage, job_id)
    forget_job(client, job_id)


def erase_files(storage: Storage, job_id: str) -> None:
    """It needs no room on the disk. Without job.json, whatever a crash leaves is swept away later."""
    storage.remove(job_key(job_id, JOB))
    storage.discard_drafts(job_key(job_id))
    storage.remove(job_key(job_id))
    log.info("deleted", extra={"job": job_id})


def forget_job(client: Any, job_id: str) -> None:
    drop_outputs(client, job_id)
    LiveQueues(client, job_id).drop()
    JobIndex(client).forget(job_id)
