"""NOMAD's and Psych-ER's layouts, as their authors describe them, on made-up files."""

import json
import math
from importlib.resources import files

import numpy as np
import pytest
from PIL import Image

from jobs import train
from sample.people import place
from sample.scenes import meadow
from skyaid.errors import InputError
from skyaid.job import analyze
from skyaid.models.folders import read_model
from skyaid.settings import Settings
from skyaid_training.data.sets import read_set
from skyaid_training.detector import psych_er
from skyaid_training.detector.scenes import Scenes, source_samples
from skyaid_training.recipe import read_recipe

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def sets(people, tmp_path_factory):
    root, records = tmp_path_factory.mktemp("data"), []
    for actor in range(1, 11):
        for distance_m, tail in ((10, "f0114"), (50, "f0020"), (50, "f0021_TN")):
            name = f"Actor{actor:03d}_a{distance_m}_{tail}.jpg"
            (folder := root / "nomad/images" / name[:8] / name[:12]).mkdir(parents=True, exist_ok=True)
            rgb, boxes = meadow(288, 160, seed=actor), []
            if "TN" not in name:
                x1, y1, x2, y2 = place(rgb, people[actor % 2], (60 + 15 * actor, 80), 110 - distance_m)
                boxes = [{"bbox": [x1, y1, x2 - x1, y2 - y1], "bbox_mode": 1, "visibility": "70" if actor % 2 else 100}]
            Image.fromarray(rgb).save(folder / name)
            records.append({"file_name": name, "annotations": boxes})
    (root / "nomad/annotations").mkdir()
    (root / "nomad/annotations/annotations.json").write_text(json.dumps(records))

    def answer(actor, circle, latency_ms):
        name = f"Actor{actor:03d}_a50_f0020.jpg"
        return {
            "imageid": actor,
            "name": name,
            "bbox": [0, 0, 20, 20],
            "visibility": 70,
            "latency": latency_ms,
            "circle": circle,
        }

    exact, touching, wrong = [10, 10, 10], [25, 10, 10], [100, 100, 10]
    surveys = [[answer(1, exact, 2000), answer(3, wrong, 9000)], [answer(1, touching, 4000)]]
    (root / "psych_er/heatmaps/0").mkdir(parents=True)
    (root / "psych_er/results.json").write_text(
        json.dumps([{"clusterid": n, "data": data} for n, data in enumerate(surveys)])
    )
    (root / "psych_er/heatmaps/0/1.json").write_text(json.dumps([[80, 80, 24, 100], [96, 80, 24, 50]]))
    return root


def test_actors_are_split_80_10_10(sets):
    splits = [read_set(sets / "nomad", split) for split in ("fit", "tune", "val")]
    actors = [{sample.path.name[:8] for sample in split} for split in splits]
    assert [len(group) for group in actors] == [8, 1, 1]
    assert len(set.union(*actors)) == 10
    assert [(sample.distance_m, len(sample.xyxy)) for sample in splits[2]] == [(10, 1), (50, 1), (50, 0)]
    assert {value for sample in splits[0] for value in sample.visibility} == {70, 100}


@pytest.mark.long
def test_the_band_recipe_takes_only_its_altitudes_and_starts_from_the_bundled_weights(sets, tmp_path):
    assert {sample.distance_m for sample in source_samples(read_recipe("band").sources[0], sets, "fit")} == {50}
    train(
        "fit",
        shortened("band", tmp_path, {"steps = 3000": "steps = 1", "batch = 16": "batch = 2"}),
        "--run",
        tmp_path,
        "--data",
        sets,
    )
    train("export", tmp_path, "--out", tmp_path / "models", "--data", sets)
    assert read_model(tmp_path / "models/detector").manifest.accuracy["nomad"]["ap50"] > 0.9
    assert "VisDrone" in (tmp_path / "models/detector/README.md").read_text()


def test_circles_are_scored_against_boxes():
    assert psych_er.circle_iou([10, 10, 10], [0, 0, 20, 20]) == pytest.approx(math.pi / 4, abs=1e-3)
    assert psych_er.circle_iou([0, 0, 10], [0, 0, 20, 20]) == pytest.approx(
        25 * math.pi / (400 + 75 * math.pi), abs=1e-3
    )
    assert psych_er.circle_iou([28, 28, 10], [0, 0, 20, 20]) == 0  # its own box would touch


def test_the_surveys_tables_and_heatmap(sets, tmp_path):
    image = next(sets.rglob("Actor001_a50_f0020.jpg"))
    rows = train("psych-er", sets / "psych_er", "--image", image, "--heatmap", tmp_path / "a.png").splitlines()
    assert [row for row in rows[1:] if not row.endswith("," * 10)] == [
        "percent at IoU > 0,50,,,,,,,50.0,,,",
        "percent at IoU 0.5,50,,,,,,,25.0,,,",
        "response in seconds,50,,,,,,,6.0,,,",
    ]
    assert psych_er.heatmap(sets / "psych_er", "1", (288, 160))[10, [8, 11, 14, 20]].tolist() == [100, 150, 50, 0]
    assert Image.open(tmp_path / "a.png").width > 500


def test_with_the_survey_only_its_images_get_a_sigma_and_from_its_table(sets):
    scenes, rng = Scenes(read_recipe("paper"), sets, sets), np.random.default_rng(0)
    sigma_px = np.vstack([scenes.tile(rng)[1] for _ in range(40)])[:, 5]
    assert (sigma_px == 0).sum() > (sigma_px > 0).sum() > 0
    assert (np.abs(np.log(sigma_px[sigma_px > 0] / 50)) <= np.log(1.25)).all()


def shortened(name, folder, changes):
    text = (files("skyaid_training") / "recipes" / f"{name}.toml").read_text()
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    (path := folder / "short.toml").write_text(text)
    return path


@pytest.mark.long
def test_the_papers_recipe_trains_evaluates_and_exports(sets, tmp_path):
    changes = {
        "epochs = 10": "steps = 2",
        "batch = 8": "batch = 2",
        "tile_px = 512": "tile_px = 128\npretrained = false",
    }
    train("fit", shortened("paper", tmp_path, changes), "--run", tmp_path, "--data", sets)
    train("export", tmp_path, "--out", tmp_path / "models", "--data", sets, "--no-int8")
    figures = json.loads(train("evaluate", tmp_path / "models/detector", "--data", sets / "nomad", "--plots", tmp_path))
    assert {"ap0", "ap25", "ap50", "ap50_95", "recall_at_1_false"} <= figures["nomad"].keys()
    assert (tmp_path / "nomad.png").exists()
    assert (tmp_path / "models/detector/model.onnx").stat().st_size > 170e6  # ResNet-101's 42 million weights
    result = analyze(
        [sets / "nomad/images/Actor001"], tmp_path / "out", Settings(models=str(tmp_path / "models"))
    ).result
    assert (result.status, result.models["detector"].name) == ("complete", "psych-retinanet-r101")
    assert read_recipe("paper").schedule.total_steps(34_260) == 42_825


def test_a_yolo_folder(tmp_path):
    for folder in ("images", "labels"):
        (tmp_path / "valid" / folder).mkdir(parents=True)
    for name in "ab":
        Image.new("RGB", (200, 100)).save(tmp_path / f"valid/images/{name}.jpg")
    (tmp_path / "data.yaml").write_text("val: ../valid/images\nnames: [car, Person, drone]")
    (labels := tmp_path / "valid/labels/a.txt").write_text(
        "0 .5 .5 .1 .1\r\n\r\n1 .25 .5 .1 .4\r\n2 .9 .1 .1 .2", "utf-8-sig"
    )
    labelled, empty = read_set(tmp_path, "val")
    assert (labelled.xyxy.tolist(), labelled.class_id.tolist()) == ([[40, 30, 60, 70], [170, 0, 190, 20]], [0, 1])
    assert empty.xyxy.shape == (0, 4)
    labels.write_text("1 50 50 20 40")
    with pytest.raises(InputError, match=r"a\.txt: a line is not a class, then centre and size as shares"):
        read_set(tmp_path, "val")
