"""The GPU's runner, on the CPU, against the CPU's."""

import numpy as np
import pytest
import torch

from jobs import train
from sample import scenes
from skyaid.boxes import iou
from skyaid.crops import cut_people, review_crop
from skyaid.detection.detector import Detector
from skyaid.errors import ModelError
from skyaid.models.cuda import CudaRunner
from skyaid.models.folders import read_models
from skyaid.models.runner import cpu_runner, cuda_runner
from skyaid.verification.stage import VerificationStage

pytestmark = pytest.mark.slow

FRAME = next(scenes.fly_over(1, (640, 352)))


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    for role in ("detector", "verifier", "pose"):
        train("program", role, "--out", out := tmp_path_factory.getbasetemp() / "programs")
    return read_models(str(out))


@pytest.mark.parametrize("half", [False, True])
def test_it_finds_the_same_people_and_joints(models, half):
    cuda, cpu = (
        Detector(runner, models.detector.manifest.sure_score)([FRAME], (640, 352))[0]
        for runner in (CudaRunner(models.detector.folder, "cpu", half), cpu_runner(models.detector))
    )
    assert len(cuda) == len(cpu) == 3
    assert iou(cuda.xyxy[:, None], cpu.xyxy).max(axis=1).min() > 0.85
    crops = cut_people(FRAME, cpu.xyxy, np.arange(3), models.pose.manifest.crop_px).pixels
    cuda, cpu = (
        run(crops)["keypoints"] for run in (CudaRunner(models.pose.folder, "cpu", half), cpu_runner(models.pose))
    )
    assert np.median(np.abs(cuda - cpu)) < 0.02


@pytest.mark.parametrize("half", [False, True])
def test_it_verifies_alike(models, half):
    people = Detector(cpu_runner(models.detector), models.detector.manifest.sure_score)([FRAME], (640, 352))[0]
    crops = [review_crop(FRAME, box) for box in (*people.xyxy, np.array([10, 10, 40, 60]))]
    cuda, cpu = (
        VerificationStage(runner, models.verifier.manifest.crop_px)(crops)
        for runner in (CudaRunner(models.verifier.folder, "cpu", half), cpu_runner(models.verifier))
    )
    assert [one.logit > 0 for one in cuda] == [True, True, True, False]
    assert [one.logit for one in cuda] == pytest.approx([one.logit for one in cpu], abs=1.2)  # INT8 alone: sd 0.4
    assert min(a.embedding @ b.embedding for a, b in zip(cuda, cpu, strict=True)) > 0.9


def test_it_never_falls_back_to_the_cpu(models):
    with pytest.raises(ModelError, match=r"no model\.pt2"):
        cuda_runner(read_models("starter").detector)
    if not torch.cuda.is_available():
        with pytest.raises(ModelError, match="cannot run it on a GPU"):
            cuda_runner(models.detector)
