import os

import pytest

from skyaid.errors import InputError
from skyaid.media.sources import find_sources


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def names(*inputs):
    return [source.name for source in find_sources(inputs)]


def test_an_sd_card_gives_each_real_file_once(tmp_path):
    real = ["DCIM/100MEDIA/DJI_0001.MP4", "DCIM/100MEDIA/DJI_0002.JPG", "DCIM/100MEDIA/DJI_0003.DNG"]
    real += ["DCIM/101MEDIA/DJI_0002.JPG"]
    extras = ["DJI_0001.LRF", "DJI_0001.SRT", "._DJI_0001.MP4", "DJI_0002.DNG", ".DS_Store"]
    touch(tmp_path, *real, *(f"DCIM/100MEDIA/{name}" for name in extras), ".Trashes/old.jpg", "MISC/THM/DJI_0001.THM")
    (tmp_path / "DCIM" / "loop").symlink_to(tmp_path)
    assert names(tmp_path, tmp_path / real[0]) == real


def test_the_same_name_in_two_inputs_gains_its_folder(tmp_path):
    touch(tmp_path, "am/card/a.jpg", "pm/card/a.jpg", "pm/card/b.jpg")
    assert names(tmp_path / "am/card", tmp_path / "pm/card") == ["am/card/a.jpg", "pm/card/a.jpg", "b.jpg"]


def test_an_earlier_results_crops_are_not_footage(tmp_path):
    touch(tmp_path, "a.jpg", "crops/b.jpg", "out/crops/000001.jpg", "out/crops/mine.jpg", "out/video/a.mp4")
    (tmp_path / "out/frames.jsonl").write_text('{"source":"a.mp4","people":[{"track":1}]}\n{"source":"a.m')
    (tmp_path / "out/result.json").write_text('{"sources": [{"video": "video/a.mp4"}, {"video": null}]}')
    assert names(tmp_path) == ["a.jpg", "crops/b.jpg", "out/crops/mine.jpg"]


def test_a_name_that_is_not_utf8_is_kept_readable(tmp_path):
    touch(tmp_path, os.fsdecode(b"caf\xe9.jpg"))
    assert names(tmp_path) == ["caf\\xe9.jpg"]


@pytest.mark.parametrize(("name", "cause"), [("nowhere", "no such file"), (".", "holds no videos or photos")])
def test_nothing_to_read_is_an_error(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        names(tmp_path / name)
