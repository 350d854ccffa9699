import time
from fractions import Fraction
from types import SimpleNamespace
from unittest.mock import Mock

from av import VideoFrame

from skyaid.serving.capture import INTERRUPTED, Capture
from skyaid.serving.live import MAX_WAIT_S, LiveFeed
from skyaid.settings import Options
from skyaid.state.frames import LiveQueues
from skyaid.state.journal import Cursor
from skyaid.types import Gap


def test_an_outage_keeps_its_cause_when_the_first_frame_after_it_is_dropped(client):
    job = SimpleNamespace(id="a", name="drone", kind="stream", url=None, drops=True, options=Options())
    capture = Capture(job, queues := LiveQueues(client, job.id), Cursor())
    for half_seconds in (0, 1, 6, 7, 8):
        frame = VideoFrame(64, 64, "rgb24")
        frame.pts, frame.time_base = half_seconds, Fraction(1, 2)
        capture._take(frame, time.time(), 1)
    time.sleep(MAX_WAIT_S)
    feed = LiveFeed(job, queues, Mock(), Mock(), check=Mock(), stopping=lambda: True)
    advance = next(feed.advances(Cursor(number=2, t_s=0.5)))
    assert advance.items[0] == Gap("drone", 0.5, 4.0, INTERRUPTED)
