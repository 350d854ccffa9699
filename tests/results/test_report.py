import re
import shutil
from html.parser import HTMLParser

import pytest

from jobs import result_in
from skyaid.job import analyze
from skyaid.results.drawing import between
from skyaid.results.wording import clock
from skyaid.settings import Settings

NAME = "<img src=x onerror=alert(1)>\"'{{7}} #1 100%.mp4"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def job(first_aid, tmp_path_factory):
    card, out = tmp_path_factory.mktemp("card"), tmp_path_factory.mktemp("out")
    shutil.copy(first_aid, card / NAME)
    (card / "lost.mov").touch()
    analyze([card], out, Settings(mode="assist", models="starter"), video=True)
    return out


def test_the_report_says_what_was_and_was_not_analysed(job):
    text = re.sub(r"\s+", " ", Page(job / "report.html").text)
    for phrase in (
        "Partial",
        "Analysed 0:08.0 of 0:08.0 of video (41 frames, at most 0.2 s apart)",
        "lost.movallthe file is empty",
        "An area with no sightings may still hold people",
        "Bystander awareness trained on simulation",
        "no patient in view",
    ):
        assert phrase in text


def test_the_report_holds_its_crops_and_a_files_name_stays_text(job):
    page = Page(job / "report.html")
    images = [attributes for tag, attributes in page.tags if tag == "img"]
    assert len(images) == len(result_in(job)["sightings"]) > 0
    assert all(image["src"].startswith("data:image/jpeg;base64,") for image in images)
    assert NAME in page.text
    assert not {"script", "link", "iframe"} & {tag for tag, _ in page.tags}


@pytest.mark.server
def test_chromium_shows_the_crops_and_plays_the_video(job):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto((job / "report.html").as_uri())
        video = page.evaluate("""async () => {
            const video = document.querySelector("video");
            video.muted = true;
            await video.play();
            return [video.videoWidth, video.videoHeight, video.duration];
        }""")
        widths = page.evaluate(
            "Promise.all([...document.images].map(i => (i.loading = 'eager', i.decode().then(() => i.naturalWidth))))"
        )
    assert video == [640, 360, pytest.approx(8.0, abs=0.11)]
    assert min(widths) > 100
    assert {url.partition(":")[0] for url in requested} <= {"file", "data"}


@pytest.mark.parametrize(("t_s", "text"), [(0, "0:00.0"), (59.96, "1:00.0"), (65.24, "1:05.2"), (3725, "1:02:05.0")])
def test_clock(t_s, text):
    assert clock(t_s) == text


def test_boxes_between_analysed_frames_move_along_their_track():
    def frame(t_s, x, track=1):
        return {
            "t_s": t_s,
            "width": 9,
            "height": 9,
            "people": [{"track": track, "box": [x, 0, x + 1, 1], "keypoints": None}],
        }

    assert [between(frame(0, 0), frame(1, 8), t_s)["people"][0]["box"][0] for t_s in (0, 0.25, 0.75, 1)] == [0, 2, 6, 8]
    assert between(frame(0, 0), frame(1, 8, track=2), 0.25)["people"][0]["box"][0] == 0
