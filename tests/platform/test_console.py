import csv
import json
import re
import zipfile

from playwright.sync_api import expect

from browser import MARKUP, browsing, downloaded
from flights import subtitles

DOWN = "[focal_len: 36.00] [latitude: 47.000000] [longitude: -8.000000] [rel_alt: 25] [gb_yaw: 0.0 gb_pitch: -90.0]"


def test_upload_review_by_keyboard_reload_and_export(station, fly_over, tmp_path):
    (video := tmp_path / f"{MARKUP}.mp4").write_bytes(fly_over.read_bytes())
    (log := video.with_suffix(".srt")).write_text(subtitles([DOWN] * 6))
    with browsing(re.search(r"Console +(\S+)", station.log.read_text())[1]) as page:
        page.get_by_label("Footage").set_input_files([video, log])
        page.locator("header .status.complete").wait_for()
        expect(page.locator("h1")).to_contain_text(MARKUP)
        expect(page.locator(".count")).to_have_text("0 of 3 reviewed")
        page.keyboard.type(f"n{MARKUP}\ncxxu")
        expect(page.locator(".count")).to_have_text("2 of 3 reviewed")

        page.reload()
        expect(page.locator(".row .verdict")).to_have_text(["confirmed", "rejected", ""])
        expect(page.locator(".row p").nth(1)).to_have_text(MARKUP)
        page.keyboard.press("v")
        page.locator(".footage video").wait_for()
        assert page.locator(".footage video").evaluate("async (v) => (await v.play(), v.videoWidth)") == 640

        page.get_by_role("link", name="export").click()
        rows = list(csv.DictReader(downloaded(page, "CSV, for").read_text("utf-8-sig").splitlines()))
        assert [(row["verdict"], row["note"]) for row in rows] == [
            ("confirmed", f"'{MARKUP}"),
            ("rejected", ""),
            ("", ""),
        ]
        features = json.loads(downloaded(page, "GeoJSON, for").read_bytes())["features"]
        assert [one["properties"]["title"] for one in features] == ["Confirmed sighting 1", "Sighting 3"]
        assert "Note: =1+1&amp;lt;img" in downloaded(page, "KML, for").read_text()
        labels = json.loads(zipfile.ZipFile(downloaded(page, "COCO labels")).read("train.json"))
        assert sum(not one["iscrowd"] for one in labels["annotations"]) >= 1

        page.goto(page.get_by_text("Report: prints").evaluate("(link) => link.href"))
        expect(page.locator("body")).to_contain_text(MARKUP)
        assert not page.locator("img[src=x]").count()


DROP = """(zone, files) => {
  const entry = ([name, bytes]) =>
    ({ isFile: true, name, fullPath: `/card/${name}`, file: (give) => give(new File([new Uint8Array(bytes)], name)) });
  const entries = Object.entries(files).map(entry);
  const card = { createReader: () => ({ readEntries: (give) => give(entries.splice(0)) }) };
  zone.dispatchEvent(Object.assign(new Event("drop"), { dataTransfer: { items: [{ webkitGetAsEntry: () => card }] } }));
}"""


def test_a_dropped_folder_gives_its_footage_whatever_the_suffix(station, fly_over):
    video = list(fly_over.read_bytes())
    with browsing(re.search(r"Console +(\S+)", station.log.read_text())[1]) as page:
        page.locator(".drop").evaluate(DROP, {"a.MP4.part": video, "a.LRF": video, "notes.txt": list(b"Wind 5 m/s")})
        page.locator("header .status.complete").wait_for()
        job_id = page.url.partition("#")[2]
    assert [source.name for source in station.client.result(job_id).sources] == ["card/a.MP4.part"]
