"""Each kind of recipe, for a few steps on a made-up data set, through to a model that `analyze` runs."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from jobs import frames_in, train
from loadtests.checkpoints import yolo_checkpoint
from sample.people import place
from sample.scenes import meadow
from skyaid.detection.detector import Detector
from skyaid.errors import OutputError, SettingsError
from skyaid.job import analyze
from skyaid.models.classes import PERSON
from skyaid.models.folders import STARTER, read_model, read_models
from skyaid.models.manifest import InputSizes
from skyaid.models.runner import cpu_runner
from skyaid.settings import Settings
from skyaid_training import fit
from skyaid_training.data.sets import read_set
from skyaid_training.detector.evaluate import evaluate_detector
from skyaid_training.detector.retinanet import RetinaNet
from skyaid_training.detector.scenes import KIND, Scenes
from skyaid_training.recipe import read_recipe

pytestmark = pytest.mark.slow

COMMON = """
name = "tiny"
terms = "none"
backbone = "mobilenetv4_conv_small"
pretrained = false
width = 16
schedule = {steps = 4, batch = 2, rate = 1e-3, backbone_rate = 1e-3}
"""
SOURCE = '[[sources]]\nname = "field"\ncredit = "made up"\nterms = "none"\n'
RECIPES = {
    "detector": f'role = "detector"\ntile_px = 128{COMMON}{SOURCE}share = 1\nscale = [0.7, 1.4]\nturn = 0.5',
    "pose": f'role = "pose"\ncrop_px = 64\nturn = 0.5{COMMON}{SOURCE}',
    "awareness": 'role = "awareness"\nname = "tiny"\nparticipants = 10\ngraph_epochs = 1\nepochs = 1',
}


@pytest.fixture(scope="module")
def sets(people, tmp_path_factory):
    (folder := tmp_path_factory.mktemp("data") / "field").mkdir()
    images, annotations = [], []
    for number in range(24):
        rgb = meadow(160, 128, seed=number)
        x1, y1, x2, y2 = place(rgb, people[number % 2], (40 + 3 * number, 64), 80)
        place(rgb, people[1], (142, 100), 44)  # not labelled, so that a detector has false boxes
        Image.fromarray(rgb).save(folder / f"{number}.png")
        joints = np.column_stack([np.full(17, (x1 + x2) / 2), np.linspace(y1, y2, 17), np.full(17, 2)]).ravel().tolist()
        images.append({"id": number, "file_name": f"{number}.png"})
        annotations.append(
            {"image_id": number, "category_id": 1, "bbox": [x1, y1, x2 - x1, y2 - y1], "keypoints": joints}
        )
    for name, part in (("train", images[4:]), ("val", images[:4])):
        coco = {"images": part, "annotations": annotations, "categories": [{"id": 1, "name": "person"}]}
        (folder / f"{name}.json").write_text(json.dumps(coco))
    return folder.parent


def recipe(folder, role):
    (path := folder / f"{role}.toml").write_text(RECIPES[role])
    return path


@pytest.mark.long
def test_every_role_trains_exports_and_drives_analyze(sets, first_aid, tmp_path):
    for role in RECIPES:
        train("fit", recipe(tmp_path, role), "--run", tmp_path / role, "--data", sets)
        precision = "--no-int8" if role == "detector" else "--int8"
        train("export", tmp_path / role, "--out", tmp_path / "models", "--data", sets, precision)
    models = read_models(str(tmp_path / "models"))
    assert set(models.detector.manifest.accuracy["field"]) >= {"ap50", "recall", "false_per_megapixel"}

    network, pixels = RetinaNet("mobilenetv4_conv_small", 16), meadow(160, 96)[None]
    fit.load_average(network, tmp_path / "detector")
    served, (boxes, logits) = cpu_runner(models.detector)(pixels), network(torch.from_numpy(pixels))
    assert served["boxes"] == pytest.approx(boxes.detach().numpy(), abs=0.05)
    assert served["scores"] == pytest.approx(logits.sigmoid().detach().numpy(), abs=1e-4)

    (tmp_path / "models/detector/manifest.json").unlink()  # four steps find nobody, so the bundled one looks
    outcome = analyze([first_aid], tmp_path / "out", Settings(mode="assist", models=str(tmp_path / "models")))
    assert [outcome.result.models[role].name for role in ("pose", "awareness")] == ["tiny", "tiny-awareness"]
    assert any(len(person["keypoints"]) == 17 for frame in frames_in(tmp_path / "out") for person in frame["people"])
    with pytest.raises(OutputError, match="already there"):
        train("export", tmp_path / "pose", "--out", tmp_path / "models")


def test_a_verifier_trains_exports_and_ranks_a_search(sets, fly_over, tmp_path):
    text = COMMON.replace("mobilenetv4_conv_small", "vit_tiny_patch16_224").replace("width = 16", "crop_px = 32")
    text += 'role = "verifier"\nblocks = 2\nprobe_crops = 200\nfrozen_blocks = 1\ncandidates_from = "starter"\n'
    (tmp_path / "verifier.toml").write_text(f'{text}scenes = "{recipe(tmp_path, "detector")}"')
    train("fit", tmp_path / "verifier.toml", "--run", tmp_path / "run", "--data", sets)
    train("export", tmp_path / "run", "--out", tmp_path / "models", "--data", sets)
    manifest = read_models(str(tmp_path / "models")).verifier.manifest
    assert (manifest.name, manifest.precision, manifest.accuracy["field"]["recall_at_any_score"]) == ("tiny", "int8", 1)
    result = analyze([fly_over], tmp_path / "out", Settings(models=str(tmp_path / "models"))).result
    assert result.models["verifier"].name == "tiny"
    assert {one.likely == (one.score >= manifest.likely_score) for one in result.sightings} == {True}


def test_a_resumed_run_ends_with_the_same_weights(sets, tmp_path, monkeypatch):
    arguments = "fit", recipe(tmp_path, "detector"), "--data", sets, "--run"
    monkeypatch.setattr(fit, "REPORT_STEPS", 2)
    train(*arguments, tmp_path / "whole")
    with monkeypatch.context() as patch:
        patch.setattr(fit.log, "info", lambda _: 1 / 0)  # just after the first checkpoint
        with pytest.raises(ZeroDivisionError):
            train(*arguments, tmp_path / "resumed")
    assert torch.load(tmp_path / "resumed/checkpoint.pt")["step"] == 2
    train(*arguments, tmp_path / "resumed")
    whole, resumed = (torch.load(tmp_path / run / "checkpoint.pt")["average"] for run in ("whole", "resumed"))
    assert all(torch.equal(whole[name], resumed[name]) for name in whole)
    with pytest.raises(OutputError, match="another recipe"):
        train("fit", recipe(tmp_path, "pose"), "--run", tmp_path / "whole")


def test_the_psychophysical_loss_is_active_on_every_person(sets, tmp_path):
    scenes, rng = Scenes(read_recipe(str(recipe(tmp_path, "detector"))), sets, tmp_path), np.random.default_rng(0)
    labels = np.vstack([scenes.tile(rng)[1] for _ in range(20)])
    assert (labels[:, KIND] == PERSON).sum() > 20
    assert (labels[labels[:, KIND] == PERSON, 5] > 0).all()


def test_the_slice_for_thresholds_is_never_trained_on(sets):
    fitted, tuned, checked = ({s.image_id for s in read_set(sets / "field", split)} for split in ("fit", "tune", "val"))
    assert tuned
    assert sorted([*fitted, *tuned, *checked]) == list(range(24))


def test_evaluation_counts_hits_and_false_boxes(sets):
    samples = read_set(sets / "field", "val")
    answers = iter(samples)

    def half_right(pixels):
        if pixels.shape[1] > pixels.shape[2]:  # the picture turned
            return {"boxes": np.zeros((1, 0, 4)), "scores": np.zeros((1, 0, 2))}
        sample = next(answers)
        boxes = np.array([[sample.xyxy[0], [150, 0, 160, 10]]], np.float32)
        return {"boxes": boxes, "scores": np.array([[[0.9 * (sample.image_id < 2), 0], [0.6, 0]]], np.float32)}

    curve = evaluate_detector(Detector(half_right, 0.1, InputSizes(whole_frame_px=160)), samples)
    figures = curve.figures(0.5)
    assert (curve.score_for(0), figures["recall_at_0.1_false"]) == (pytest.approx(0.6), 0.5)
    assert {cell: among.sum() for cell, among in curve.cells().items()} == {(30, 100): 4}
    assert (figures["recall"], figures["ap50"]) == (0.5, pytest.approx(0.5, abs=0.01))
    assert figures["false_per_megapixel"] == pytest.approx(1e6 / (160 * 128), abs=0.01)
    assert [figures[f"false_per_photo{end}"] for end in ("_low", "", "_high")] == [1, 1, 1]
    assert figures["false_before_90_percent"] == 0
    assert replace(curve, score=1 - curve.score).figures(0.5)["false_before_90_percent"] == 4


def test_the_bundled_recipes_are_those_of_the_bundled_models():
    for role in ("detector", "verifier", "pose"):
        plan, manifest = read_recipe(role), read_model(STARTER / role).manifest
        assert (plan.name, plan.sources[0].name) == (manifest.name, manifest.trained_on[0].name)
        assert "aerial_wilderness" not in [source.name for source in plan.sources]


def test_a_bad_recipe_names_the_key(tmp_path):
    (path := tmp_path / "bad.toml").write_text(RECIPES["awareness"] + "\nepocs = 3")
    with pytest.raises(SettingsError, match=r"bad\.toml: .*epocs: unknown key"):
        read_recipe(str(path))


def traced(folder, *arguments):
    """Runs `skyaid-train`, and returns every address that it, or anything it started, connected to."""
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    trace = [
        "strace",
        "--follow-forks",
        "--seccomp-bpf",
        "--trace=connect",
        "-o",
        folder / "trace",
    ]
    subprocess.run([*trace, Path(sys.executable).with_name("skyaid-train"), *arguments], check=True, timeout=900)
    return set(re.findall(r'(?:inet_addr\(|AF_INET6, )"([^"]+)"', (folder / "trace").read_text(errors="replace")))


@pytest.mark.long
def test_two_ray_workers_share_a_run_on_loopback(sets, tmp_path):
    arguments = "fit", recipe(tmp_path, "detector"), "--data", sets, "--run"
    addresses = traced(tmp_path, *arguments, tmp_path / "two", "--workers", "2")
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    train(*arguments, tmp_path / "one")
    one, two = (torch.load(tmp_path / run / "checkpoint.pt") for run in ("one", "two"))
    assert two["step"] == 4
    assert not torch.equal(one["model"]["tower.0.weight"], two["model"]["tower.0.weight"])  # the second worker's tiles
    assert list((tmp_path / "two/curves").glob("events.out.tfevents*"))


@pytest.mark.long
def test_yolo_is_fine_tuned_offline_and_exported_with_a_drone_class(sets, tmp_path):
    weights = yolo_checkpoint(tmp_path, "yolo11n")
    text = f'role = "yolo"\nname = "tiny"\nweights = "{weights}"\nepochs = 1\nimage_px = 64\nbatch = 8\n{SOURCE}'
    (tmp_path / "yolo.toml").write_text(text)
    assert traced(tmp_path, "fit", tmp_path / "yolo.toml", "--data", sets, "--run", tmp_path / "run") == set()
    train("export", tmp_path / "run", "--out", tmp_path / "models", "--data", sets)
    manifest = read_models(str(tmp_path / "models")).detector.manifest
    assert (manifest.name, manifest.finds_drones, manifest.trained_on[-1].name) == ("tiny", True, "field")


def test_the_losses_are_compared_over_seeds(sets, tmp_path):
    table = train(
        "compare-losses", "--run", tmp_path, "--recipe", recipe(tmp_path, "detector"), "--seeds", 2, "--data", sets
    )
    assert table.startswith("| % | default | printed | stabilised |")
    assert "| Recall at 30 m (n = 4) |" in table
    heads = [torch.load(path)["model"]["heads.0.weight"] for path in tmp_path.glob("*/checkpoint.pt")]
    assert len({head.numpy().tobytes() for head in heads}) == 6
