"""The task queue and a task's outputs, on a real Redis."""

import time

import pytest

from skyaid.settings import Options
from skyaid.state import tasks
from skyaid.state.jobs import Input
from skyaid.state.tasks import KEEPS_FAILING, Done, Outputs, Task, TaskQueue, drop_outputs
from skyaid.types import Gap

FIRST, SECOND = (Gap("a.mp4", t_s, t_s, "damaged") for t_s in (1, 2))


@pytest.fixture
def task():
    source = Input(name="a.mp4", file="input/a.mp4", size=1)
    return Task(
        job="job", run="run", number=0, source=source, timeline=None, chunks=(0, 1), options=Options(), person_shares=()
    )


@pytest.fixture
def queue(client, task):
    (queue := TaskQueue(client, "release")).add(task, committed=0)
    return queue


@pytest.fixture
def outputs(client, queue):
    return Outputs(client, "job", "run")


def test_a_task_that_is_added_twice_is_given_out_once_and_only_in_its_release(client, queue, task):
    queue.add(task, committed=0)
    assert TaskQueue(client, "another release").pull("worker", 0.01) is None
    assert queue.pull("worker", 0.01)[1] == task
    assert queue.pull("worker", 0.01) is None


def test_a_silent_workers_task_goes_to_another_until_it_is_acknowledged(queue, monkeypatch):
    entry, _ = queue.pull("first", 0.01)
    assert queue.pull("second", 0.01) is None
    monkeypatch.setattr(tasks, "LEASE_S", 0.01)
    time.sleep(0.02)
    assert queue.pull("second", 0.01)[0] == entry
    queue.acknowledge(entry)
    time.sleep(0.02)
    assert queue.pull("first", 0.01) is None


def test_a_task_that_runs_twice_stores_each_output_once(outputs):
    numbered = [(1, FIRST), (1, FIRST), (2, SECOND), (2, SECOND), (3, Done(None))]
    assert {outputs.store(0, number, output) for number, output in numbered} == {"stored"}
    assert outputs.read(0, 0, 0.01) == [FIRST, SECOND, Done(None)]
    assert outputs.stored(0) is None


def test_a_full_task_waits_for_the_commit(outputs, monkeypatch):
    outputs.store(0, 1, Gap("a.mp4", 0, 0, "x" * 50_000))
    monkeypatch.setattr(tasks, "MAX_OUTPUT_BYTES", 20_000)
    assert outputs.store(0, 2, SECOND) == "full"
    outputs.trim(0, 0, committed=1)
    assert outputs.store(0, 2, SECOND) == "stored"


def test_new_output_clears_the_tries_and_giving_up_keeps_what_was_stored(outputs):
    assert [outputs.count_try(0), outputs.count_try(0)] == [1, 2]
    outputs.store(0, 1, FIRST)
    assert outputs.count_try(0) == 1
    outputs.give_up(0)
    assert outputs.read(0, 0, 0.01) == [FIRST, Done(KEEPS_FAILING)]


def test_a_dropped_job_takes_no_more_output_and_leaves_none(client, outputs):
    outputs.store(0, 1, FIRST)
    drop_outputs(client, "job")
    assert outputs.store(0, 2, SECOND) == "gone"
    assert client.keys("skyaid:outputs:*") == []
