"""Imported models against their own libraries. Only DETR's published weights can be counted on to download, so the
others are the true architectures with made-up weights."""

import os

import cv2
import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from typer.testing import CliRunner
from ultralytics import YOLO

from jobs import frames_in, skyaid
from loadtests.checkpoints import depth_checkpoint, pictures, yolo_checkpoint
from sample import scenes
from sample.people import CACHE as PHOTO
from skyaid.boxes import iou
from skyaid.cli import app
from skyaid.depth.stage import ModelDepth
from skyaid.errors import ModelError, OutputError
from skyaid.job import analyze
from skyaid.models.folders import read_models
from skyaid.models.importing.sets import import_set
from skyaid.models.runner import cpu_runner
from skyaid.settings import Settings

pytestmark = pytest.mark.slow

DETR = "facebook/detr-resnet-50"
SCENE = next(scenes.first_aid(1, (640, 480)))


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def standard(tmp_path_factory):
    """The standard set's three architectures, and the checkpoints that they came from."""
    folder = tmp_path_factory.mktemp("standard")
    sources = [str(yolo_checkpoint(folder, name)) for name in ("yolo11n", "yolo11n-pose")]
    sources.append(depth_checkpoint(folder / "depth-anything", "depth_anything"))
    import_set(sources, folder / "set", assist_only=True)
    return read_models(str(folder / "set")), sources


@pytest.mark.long
def test_detr_by_name_matches_transformers_and_drives_analyze(tmp_path):
    street = cv2.resize(np.asarray(Image.open(PHOTO)), (480, 640), interpolation=cv2.INTER_AREA)
    command("models", "import", DETR)
    processor = transformers.AutoImageProcessor.from_pretrained(DETR)
    network = transformers.AutoModelForObjectDetection.from_pretrained(DETR)

    def own_people(**options):
        with torch.no_grad():
            outputs = network(**processor(street, return_tensors="pt", **options))
        found = processor.post_process_object_detection(outputs, 0.7, [street.shape[:2]])[0]
        people = found["labels"] == network.config.label2id["person"]
        return found["boxes"][people].numpy(), found["scores"][people].numpy()

    boxes, scores = own_people(do_resize=False)
    served = cpu_runner(read_models("detr-resnet-50").detector)(street[None])
    kept = served["scores"][0, :, 0] > 0.7
    assert len(boxes) >= 2
    assert served["boxes"][0, kept] == pytest.approx(boxes, abs=0.1)
    assert served["scores"][0, kept, 0] == pytest.approx(scores, abs=1e-3)

    Image.fromarray(street).save(tmp_path / "a.png")
    command("models", "use", "detr-resnet-50")
    result = analyze([tmp_path / "a.png"], tmp_path / "out").result
    assert result.models["detector"].name == DETR
    assert iou(own_people()[0][:, None], np.array([s.box for s in result.sightings])).max(axis=1).min() > 0.9
    assert "In use: detr-resnet-50" in command("models", "list")


def test_yolo_matches_ultralytics(standard):
    models, (source, *_) = standard
    own = YOLO(source).predict(SCENE[..., ::-1].copy(), conf=0.25, classes=[0], verbose=False)[0].boxes
    served = cpu_runner(models.assist_detector)(SCENE[None])
    boxes, scores = np.clip(served["boxes"][0], 0, [640, 480] * 2), served["scores"][0, :, 0]
    nearest = np.abs(own.xyxy.numpy()[:, None] - boxes).max(axis=2).argmin(axis=1)
    assert len(own) >= 5
    assert min(own.conf.std() * 100, own.xywh.std(dim=0).min()) > 1
    assert boxes[nearest] == pytest.approx(own.xyxy.numpy(), abs=0.5)
    assert scores[nearest] == pytest.approx(own.conf.numpy(), abs=5e-3)


def test_yolo_pose_matches_ultralytics(standard):
    models, (_, source, _) = standard
    crops = pictures(256, 256)[2:5]
    served = cpu_runner(models.pose)(crops)["keypoints"] * (256, 256, 1)
    assert served[..., :2].std(axis=0).mean() > 1
    for crop, keypoints in zip(crops, served, strict=True):
        own = YOLO(source).predict(crop[..., ::-1].copy(), imgsz=256, conf=1e-4, iou=1.0, max_det=2000, verbose=False)[
            0
        ]
        errors = np.abs(own.keypoints.data.numpy() - np.clip(keypoints, 0, 256))
        assert (errors.max(axis=1) < (0.5, 0.5, 5e-3)).all(axis=1).any()


@pytest.mark.parametrize("kind", ["depth_anything", "dpt"])
def test_depth_models_match_transformers(standard, tmp_path, kind):
    models, (*_, source) = standard
    if kind == "dpt":
        import_set([source := depth_checkpoint(tmp_path / "dpt", kind)], tmp_path / "set")
        models = read_models(str(tmp_path / "set"))
    picture = cv2.resize(SCENE, (384, 384) if kind == "dpt" else (266, 266))
    inputs = transformers.AutoImageProcessor.from_pretrained(source)(picture, do_resize=False, return_tensors="pt")
    with torch.no_grad():
        own = transformers.AutoModelForDepthEstimation.from_pretrained(source)(**inputs).predicted_depth.numpy()
    assert own.std() > 0.05 * own.mean() > 0
    assert np.abs(cpu_runner(models.depth)(picture[None])["disparity"] - own).max() < 1e-3 * own.max()


def test_a_persons_depth_is_read_from_the_middle_of_their_box():
    disparity = np.ones((1, 10, 20), np.float32)
    disparity[0, 2:8, 2:6], disparity[0, 2:8, 12:16] = 4, 2
    boxes = np.array([[10, 10, 70, 90], [110, 10, 170, 90]], float)
    depth = ModelDepth(lambda _: {"disparity": disparity})(np.zeros((5, 9, 3), np.uint8), (200, 100), boxes)
    assert depth == pytest.approx([0.25, 0.5], abs=0.02)


def test_the_standard_set_serves_assist_and_leaves_search_to_the_bundled_detector(standard, tmp_path):
    Image.fromarray(SCENE).save(photo := tmp_path / "a.png")
    names = {}
    for mode in ("search", "assist"):
        result = analyze(
            [photo], tmp_path / mode, Settings(mode=mode, models=str(standard[0].pose.folder.parent))
        ).result
        names[mode] = {role: model.name for role, model in result.models.items()}
    assert names["search"] == {"detector": "starter-retinanet", "verifier": "starter-verifier"}
    assert names["assist"] == names["assist"] | {"detector": "yolo11n.pt", "drone_detector": "starter-retinanet"}
    assert (names["assist"]["pose"], names["assist"]["depth"]) == ("yolo11n-pose.pt", "depth-anything")
    people = frames_in(tmp_path / "assist")[0]["people"]
    assert len({person["depth"] for person in people}) > 1
    assert any(person["keypoints"] for person in people)


def test_a_pull_that_fails_says_why_and_changes_nothing(tmp_path):
    (kept := tmp_path / "skyaid/models/standard/pose/manifest.json").parent.mkdir(parents=True)
    kept.write_text("an earlier pull")
    offline = os.environ | {"XDG_DATA_HOME": str(tmp_path), "HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    run = skyaid("models", "pull", "standard", "--overwrite", env=offline)
    assert run.returncode == 2
    assert "Ultralytics/YOLO11/yolo11n.pt: cannot be fetched" in run.stderr.splitlines()[-1]
    assert [path for path in (tmp_path / "skyaid").rglob("*") if path.is_file()] == [kept]


def test_an_import_never_replaces_what_is_not_a_model_and_names_a_bad_source(tmp_path):
    (tmp_path / "notes.pt").write_text("ours")
    with pytest.raises(OutputError, match="more than models"):
        import_set(["a.pt"], tmp_path, overwrite=True)
    for source, cause in (
        ("yolo11n.pt", "no such file"),
        (str(tmp_path / "notes.pt"), "cannot be fetched or converted"),
    ):
        with pytest.raises(ModelError, match=cause):
            import_set([source], tmp_path / "set")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.pt"]
