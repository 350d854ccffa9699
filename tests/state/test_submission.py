"""Which SRT file goes with which video, when one upload holds several cards."""

import pytest

from skyaid.errors import InputError
from skyaid.gateway.job_service import JobService
from skyaid.gateway.submission import Submission
from skyaid.gateway.uploads import Uploads
from skyaid.settings import ServerSettings
from skyaid.state.jobs import read_job, source_of


@pytest.fixture
def subtitles_of(redis_url, tmp_path):
    def submit(*files):
        """A file is its suffix and its card. Returns each video's card, and that of the SRT file beside it."""
        job_service = JobService(ServerSettings(storage=str(tmp_path), redis_url=redis_url))
        submission = Submission(job_service, Uploads(job_service.storage, 100), None)
        for suffix, card in map(str.split, files):
            submission.begin_file(f"DJI_0001.{suffix}", "footage")
            submission.write(card.encode())
        job = read_job(job_service.storage, submission.submit({}).id)
        paths = [source_of(job_service.storage, job.id, one).path for one in job.footage]
        assert len({path.name for path in paths}) == len(paths)
        beside = {path.read_bytes().decode(): path.with_suffix(".SRT") for path in paths}
        return {card: path.read_bytes().decode() for card, path in beside.items() if path.is_file()}

    return submit


@pytest.mark.parametrize(
    ("files", "cards"),
    [
        (["MP4 a", "SRT a", "MP4 b", "SRT b"], "ab"),
        (["MP4 a", "MP4 b", "SRT a", "SRT b"], "ab"),
        (["SRT a", "MP4 a", "SRT b", "MP4 b"], "ab"),
        (["MP4 a", "SRT a", "MP4 b"], "a"),
        (["MP4 a", "MP4 b", "SRT b", "MP4 c"], "b"),
        (["MP4 a", "SRT a", "MP4 b", "MP4 c", "SRT c"], "ac"),
        (["insv a", "SRT a"], "a"),
        (["dat a", "SRT a"], "a"),
    ],
)
def test_each_video_gets_its_own(subtitles_of, files, cards):
    assert subtitles_of(*files) == {card: card for card in cards}


@pytest.mark.parametrize("files", [["MP4 a", "MP4 b", "SRT b"], ["SRT b", "MP4 a", "MP4 b"]])
def test_where_the_order_does_not_tell_it_is_not_guessed(subtitles_of, files):
    with pytest.raises(InputError, match="not clear which belong together"):
        subtitles_of(*files)
