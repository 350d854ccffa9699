"""Only files that skyaid wrote are ever removed or replaced."""

import shutil

import pytest

from skyaid.errors import OutputError
from skyaid.job import analyze


@pytest.fixture
def mission(fly_over, tmp_path):
    shutil.copy(fly_over, tmp_path / "a.mp4")
    analyze([tmp_path], tmp_path, video=True)
    return tmp_path


@pytest.mark.parametrize("name", ["video/b.mp4", "video/day 2/b.mp4", "crops/b.mp4", "video/a.mp4"])
def test_footage_put_among_the_results_is_analysed_and_kept(mission, first_aid, name):
    (mission / name).parent.mkdir(exist_ok=True)
    shutil.copy(first_aid, mission / name)
    (mission / "video/notes.txt").write_text("mine")
    result = analyze([mission], mission, overwrite=True, video=name == "video/a.mp4").result
    assert [source.name for source in result.sources] == ["a.mp4", name]
    assert (mission / name).read_bytes() == first_aid.read_bytes()
    assert (mission / "video/notes.txt").read_text() == "mine"
    assert (mission / "video/a.mp4").exists() == (name == "video/a.mp4")


def test_a_users_file_under_a_crops_name_is_kept(mission):
    (mission / "crops/000099.jpg").write_text("mine")
    with pytest.raises(OutputError, match=r"000099\.jpg: is not from skyaid"):
        analyze([mission / "a.mp4"], mission, overwrite=True)


def test_a_users_own_frames_file_is_kept(fly_over, tmp_path):
    (tmp_path / "frames.jsonl").write_text('{"mine": 1}\n')
    with pytest.raises(OutputError, match="not from skyaid"):
        analyze([fly_over], tmp_path, overwrite=True)
