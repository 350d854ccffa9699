"""A holder that was paused past its lease writes nothing, wherever it was paused."""

import pytest

from skyaid.errors import ConflictError, OutageError
from skyaid.settings import Options
from skyaid.state.job_index import JobIndex
from skyaid.state.jobs import Ending, Job, job_key, summary_of
from skyaid.state.leases import Lease
from skyaid.state.lifecycle import close_job, erase_job, open_job
from skyaid.state.storage import BLOCK_BYTES

JOB = Job(id="a" * 24, kind="files", name="a", options=Options())
RESULT = job_key(JOB.id, "result.json")


@pytest.fixture
def stale(storage, client):
    open_job(storage, client, JOB)
    lease = Lease(client, JOB.id)
    assert lease.take()
    assert not Lease(client, JOB.id).take()
    return lease


def succeed(storage, client, ending):
    """The lease runs out, and another holder sees the job to its end."""
    client.delete(f"skyaid:lease:{JOB.id}")
    lease = Lease(client, JOB.id)
    assert lease.take()
    if ending == "deleted":
        erase_job(storage, client, JOB.id)
    else:
        (own := lease.fence(storage)).write(RESULT, b"whole")
        close_job(own, lease.redis, JOB, Ending(status="complete"))
    lease.release()


def assert_untouched(storage, client, ending):
    if ending == "deleted":
        assert (storage.exists(RESULT), JobIndex(client).ids()) == (False, [])
    else:
        assert (storage.read(RESULT), JobIndex(client).summary(JOB.id).status) == (b"whole", "complete")


@pytest.mark.parametrize("ending", ["complete", "deleted"])
def test_paused_between_writes(storage, client, stale, ending):
    fenced = stale.fence(storage)
    fenced.write(RESULT, b"early")
    succeed(storage, client, ending)
    for change in (
        lambda: fenced.write(RESULT, b"partial"),
        lambda: fenced.remove(RESULT),
        lambda: JobIndex(stale.redis).post(summary_of(JOB), JOB.lane),
    ):
        with pytest.raises(OutageError):
            change()
    assert not stale.renew()
    assert_untouched(storage, client, ending)


@pytest.mark.parametrize("ending", ["complete", "deleted"])
def test_paused_just_after_it_found_its_lease_good(storage, client, stale, ending):
    fenced = storage.fenced(job_key(JOB.id), check=lambda: succeed(storage, client, ending))
    with pytest.raises(OutageError, match="cancelled"):
        fenced.write(RESULT, b"partial")
    assert_untouched(storage, client, ending)


@pytest.mark.parametrize("size", [0, 10, BLOCK_BYTES + 10])
def test_the_holder_writes_whole_files_and_once_means_once(storage, stale, size):
    (fenced := stale.fence(storage)).write(key := job_key(JOB.id, "work/a"), b"x" * size, once=True)
    with pytest.raises(ConflictError):
        fenced.write(key, b"second", once=True)
    assert storage.read(key) == b"x" * size
