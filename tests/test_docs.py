"""The examples in the guide and in docs/python.md as they are written, and every link between the pages."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from PIL import Image

from browser import confirm_first, reviewing
from flights import write_photo
from jobs import skyaid
from sample import scenes

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_first_search_goes_from_a_card_to_a_coordinate(tmp_path):
    (card := tmp_path / "DCIM/100MEDIA").mkdir(parents=True)
    write_photo(card / "DJI_0001.JPG", next(scenes.fly_over(1, (640, 360))), RelativeAltitude=25)
    analyze, review = (shlex.split(line) for line in examples("first-search.md", "bash"))
    assert "3 likely sightings" in skyaid(*analyze[1:], cwd=tmp_path).stdout
    assert review[:2] == ["skyaid", "review"]
    with reviewing(*review[2:], cwd=tmp_path) as link:
        confirm_first(link)
    handed_on = re.findall(r"^\| `(\S+)` \|", (ROOT / "docs/first-search.md").read_text(), re.MULTILINE)
    assert len(handed_on) == 4
    assert all("confirmed" in (tmp_path / "search-1" / name).read_text().lower() for name in handed_on)


def test_the_python_examples_print_each_person(fly_over, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(fly_over, "flight.mp4")
    Image.fromarray(next(scenes.fly_over(1, (640, 360)))).save("photo.png")
    for example in examples("python.md", "python"):
        exec(example, {})
    assert len(capsys.readouterr().out.splitlines()) >= 2 * 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!http)(.+?)\)", page.read_text())):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
