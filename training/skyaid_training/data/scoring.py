"""pycocotools' matching and average precision, for one class and boxes of every size."""

import contextlib
import io
from collections.abc import Sequence

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval


def coco_evaluation(
    truth: list[dict], found: list[dict], kind: str, thresholds: Sequence[float], limits: list[int]
) -> COCOeval:
    images = [{"id": image_id} for image_id in sorted({record["image_id"] for record in truth + found})]
    with contextlib.redirect_stdout(io.StringIO()):  # it reports each step
        sets = COCO(), COCO()
        for coco, records in zip(sets, (truth, found), strict=True):
            annotations = [record | {"id": number, "category_id": 1} for number, record in enumerate(records, 1)]
            coco.dataset = {"images": images, "annotations": annotations, "categories": [{"id": 1}]}
            coco.createIndex()
        evaluation = COCOeval(*sets, kind)
        evaluation.params.iouThrs, evaluation.params.maxDets = np.array(thresholds), limits
        evaluation.params.areaRng, evaluation.params.areaRngLbl = [[0, 1e12]], ["all"]
        evaluation.evaluate()
        evaluation.accumulate()
    return evaluation
