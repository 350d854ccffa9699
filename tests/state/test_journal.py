import pytest

from skyaid.errors import OutageError
from skyaid.pipeline.chain import Finished, FrameResult, Step, StreamState
from skyaid.state.journal import Cursor, Journal, Segment
from skyaid.state.storage import open_storage
from skyaid.types import FrameInfo

ID, NOTHING = "a" * 24, Finished([], [])
FOLDER = f"jobs/{ID}/work/segments"


def commit(journal, numbers):
    for n in numbers:
        step = Step(FrameResult(FrameInfo("a", n, n / 2, 64, 64), [], NOTHING), NOTHING)
        journal.commit(n, Segment(steps=[step], state=StreamState(), cursor=Cursor(number=n)))


def assert_holds(journal, count):
    assert [frame["index"] for frame in journal.frames()] == list(range(count))
    assert (len(journal), list(journal.segments())[-1].cursor.number) == (count, count - 1)


def test_a_long_journal_is_packed_into_few_files(tmp_path):
    commit(journal := Journal(storage := open_storage(str(tmp_path)), ID), range(1024 + 2 * 32 + 3))
    journal.compact()
    assert len(storage.names(FOLDER)) == 1 + 2 + 3
    assert_holds(journal, 1091)


def test_a_compaction_that_is_interrupted_loses_and_repeats_nothing(storage):
    commit(journal := Journal(storage, ID), range(40))
    checks = iter(range(5))

    def check():
        if next(checks, None) is None:
            raise OutageError("away")

    with pytest.raises(OutageError):
        Journal(storage.fenced(f"jobs/{ID}", check), ID).compact()
    assert_holds(journal, 40)
    journal.compact()
    assert len(storage.names(FOLDER)) == 9
    assert_holds(journal, 40)


def test_a_reader_is_not_disturbed_by_a_compaction(tmp_path):
    commit(journal := Journal(open_storage(str(tmp_path)), ID), range(40))
    frames = journal.frames()
    first = next(frames)
    journal.compact()
    assert [frame["index"] for frame in (first, *frames)] == list(range(40))
