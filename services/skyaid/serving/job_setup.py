"""What a sequencer needs before it can take a job's first frame: its plan, and its telemetry."""

import logging
import secrets
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import cast

from skyaid.errors import InputError, NotFoundError
from skyaid.geo.geolocator import Geolocator
from skyaid.pipeline.stages import Stages
from skyaid.results.folder import OURS, REVIEW, JobFolder
from skyaid.results.records import SourceRecord, provenance_of
from skyaid.serving.feeds import probe_footage
from skyaid.serving.plan import Plan, Probed
from skyaid.serving.remote import Check, Services
from skyaid.settings import ServerSettings
from skyaid.state.job_files import StoredFiles
from skyaid.state.jobs import PLAN, WORK, Job, job_key, source_of
from skyaid.state.storage import Storage

log = logging.getLogger(__name__)


def plan_of(job: Job, release: str, storage: Storage, services: Services, stages: Stages, check: Check) -> Plan:
    """The stored plan, or a new one. A job of files that an earlier release began is started again."""
    folder, key = JobFolder(StoredFiles(storage, job.id)), job_key(job.id, PLAN)
    with suppress(NotFoundError):
        plan = Plan.model_validate_json(storage.read(key))
        if plan.release == release or job.kind != "files":
            return plan
        log.info("starting again under a new release", extra={"job": job.id})
        if folder.holds(REVIEW):  # its ids are those of the old run
            folder.write_durably(f"review-of-{plan.run}.json", folder.read(REVIEW))
        for name in (*OURS, REVIEW, f"{WORK}/segments", WORK):
            storage.remove(job_key(job.id, name))
    sources = [Probed(record=SourceRecord(name=job.name, kind="video", duration_s=0))]
    if job.kind == "files":
        sources = probe_footage(job, storage, services, check)
    plan = Plan(release=release, run=secrets.token_hex(4), sources=sources, analysts=provenance_of(stages))
    storage.write(key, plan.model_dump_json().encode(), once=True)
    return plan


def geolocator_of(job: Job, plan: Plan, settings: ServerSettings, storage: Storage, stack: ExitStack) -> Geolocator:
    """`stack` holds the local copy of the job's terrain model."""
    files = dict[str, Path]()
    if job.telemetry:
        files["telemetry"] = cast(Path, source_of(storage, job.id, job.telemetry).path)
    if job.dem:
        files["dem"] = stack.enter_context(storage.local_copy(job_key(job.id, job.dem.file)))
    sources = [source_of(storage, job.id, one) for one in job.footage]
    durations_s = {probed.record.name: probed.record.duration_s for probed in plan.sources if probed.timeline}
    try:
        return Geolocator(settings.for_job(job.options, **files), sources, durations_s)
    except InputError as error:
        raise InputError(str(error).replace(str(files["dem"]), job.dem.name)) if job.dem else error from None
