"""Public sets, from a repository made here."""

import subprocess

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from footage import texture
from skyaid_training.data.augment import recolour
from skyaid_training.data.prepare import PublicSet, prepare, public_sets
from skyaid_training.data.sets import read_set
from skyaid_training.recipe import read_recipe


@pytest.fixture
def prepared(tmp_path):
    (tree := tmp_path / "tree").mkdir()
    for folder in ("images", "labels"):
        (tree / folder).mkdir()

    def make(split, **public):
        git = ["git", f"--git-dir={tmp_path}/a+b", f"--work-tree={tree}", "-c", "user.name=a", "-c", "user.email=a@b.c"]
        for arguments in (["init"], ["add", "."], ["commit", "-m", "a"]):
            subprocess.run([*git, *arguments], check=True, capture_output=True, cwd=tree)
        prepare("set", PublicSet(repository="a/b", commit="HEAD", images="images/.*", **public), tmp_path, tmp_path)
        return read_set(tmp_path / "set", split)

    return tree, make


def test_twins_are_dropped_and_boxes_follow_a_reduction(prepared):
    tree, make = prepared
    for name in ("a_jpg.rf.1", "a_jpg.rf.2"):
        Image.fromarray(texture(200, 100)).save(tree / f"images/{name}.jpg")
        (tree / f"labels/{name}.txt").write_text("1 0.5 0.5 0.2 0.4\n")
    [sample] = make("fit", labels="yolo", max_px=100)
    assert (sample.read().shape, sample.xyxy.tolist()) == ((50, 100, 3), [[40, 15, 60, 35]])


def test_someone_on_empty_ground_is_ignored_in_each_tile_that_shows_them(prepared):
    tree, make = prepared
    Image.fromarray(texture(200, 100)).save(tree / "images/a.jpg")
    tiles = make("fit", tile_px=100, people={"a.jpg": [(90, 10, 120, 30)]})
    assert [tile.xyxy[tile.ignore].tolist() for tile in tiles] == [[[90, 10, 100, 30]], [[0, 10, 20, 30]]]


def test_a_damaged_photo_is_left_out_and_named(prepared, monkeypatch):
    monkeypatch.setattr("skyaid_training.data.prepare.log.warning", (warned := []).append)
    tree, make = prepared
    Image.fromarray(texture(200, 100)).save(whole := tree / "images/a.jpg")
    (tree / "images/b.jpg").write_bytes(whole.read_bytes()[:-2000])
    assert [sample.path.name for sample in make("fit")] == ["a_0.jpg"]
    assert [line.split(":")[0] for line in warned] == ["left out images/b.jpg"]


def test_round_an_athlete_everything_is_ignored(prepared):
    tree, make = prepared
    Image.fromarray(texture(200, 200)).save(tree / "images/im00001.jpg")
    joints = np.column_stack([np.linspace(50, 100, 14), np.linspace(150, 50, 14), np.ones(14)])
    savemat(tree / "joints.mat", {"joints": joints[..., None]})
    [sample] = make("fit", labels="lsp")
    assert (sample.xyxy[0].tolist(), sample.ignore.tolist()) == ([44, 44, 106, 156], [False, True, True, True, True])
    assert sample.keypoints[0, 16].tolist() == [50, 150, 2]  # the right ankle


def test_no_bundled_recipe_trains_on_a_flight_that_was_set_aside():
    checks = {name for name, public in public_sets().items() if public.check}
    assert len(checks) == 2
    for recipe in ("detector-wide", "detector-long"):
        assert not checks & {source.name for source in read_recipe(recipe).sources}


def test_recolouring_gives_black_hot_and_colour():
    grey = np.repeat(texture(32, 32)[..., :1], 3, axis=2)
    drawn = [recolour(grey, np.random.default_rng(seed)) for seed in range(12)]
    assert any(np.array_equal(rgb, 255 - grey) for rgb in drawn)
    assert any(np.ptp(rgb, axis=2).mean() > 50 for rgb in drawn)
