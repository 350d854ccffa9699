"""Fine-tunes an Ultralytics detector for people and drones, and exports it to the detector's contract."""

import os
import shutil
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import yaml

from skyaid.boxes import centres, sides
from skyaid.media.sources import Source
from skyaid.media.tags import read_tags
from skyaid.models.folders import Model
from skyaid.models.importing.sets import import_model
from skyaid.models.importing.writing import write_manifest
from skyaid.models.manifest import Credit
from skyaid_training.data.samples import Sample
from skyaid_training.data.sets import read_set
from skyaid_training.fit import CHECKPOINT
from skyaid_training.recipe import YoloRecipe


def train_yolo(recipe: YoloRecipe, data: Path, run: Path) -> None:
    run = run.absolute()
    (run / "settings").mkdir(exist_ok=True)
    os.environ["YOLO_CONFIG_DIR"] = str(run / "settings")
    from ultralytics import YOLO
    from ultralytics.utils import USER_CONFIG_DIR

    from skyaid.models.importing.from_ultralytics import local_weights

    # Without a font of this name, Ultralytics downloads one, even when it is told that it is offline.
    if not (font := USER_CONFIG_DIR / "Arial.ttf").exists():
        shutil.copy(Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf", font)
    for split in ("fit", "tune"):
        for source in recipe.sources:
            for sample in read_set(data / source.name, split):
                _add(sample, run / "data", f"{split}/{source.name}-{sample.image_id}")
    config = {"path": str(run / "data"), "train": "images/fit", "val": "images/tune", "names": ["person", "drone"]}
    (run / "data.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")

    weights = run / "yolo" / "weights"
    if (run / CHECKPOINT).exists():
        return
    if (weights / "last.pt").exists():
        YOLO(weights / "last.pt").train(resume=True)
    else:
        YOLO(local_weights(recipe.weights)).train(
            data=run / "data.yaml",
            epochs=recipe.epochs,
            imgsz=recipe.image_px,
            batch=recipe.batch,
            seed=recipe.seed,
            project=run,
            name="yolo",
            exist_ok=True,
            plots=False,
            amp=False,  # its check of mixed precision downloads another model
        )
    shutil.copy(weights / "best.pt", run / CHECKPOINT)


def export_yolo(recipe: YoloRecipe, run: Path, folder: Path) -> Model[Any]:
    model = import_model(str(run / CHECKPOINT), folder)
    credits = [Credit(name=recipe.weights, credit="Ultralytics", terms=model.manifest.terms)]
    credits += [Credit(**source.model_dump()) for source in recipe.sources]
    return write_manifest(model, name=recipe.name, trained_on=credits)


def _add(sample: Sample, folder: Path, name: str) -> None:
    image, labels = folder / "images" / f"{name}{sample.path.suffix}", folder / "labels" / f"{name}.txt"
    for path in (image, labels):
        path.parent.mkdir(parents=True, exist_ok=True)
    if not image.exists():
        shutil.copy(sample.path, image)  # not a link: Ultralytics rewrites a JPEG that it takes to be damaged
    size_wh, xyxy = read_tags(Source(name, sample.path)).size_wh, sample.xyxy[~sample.ignore]
    shares = np.clip(np.hstack([centres(xyxy), sides(xyxy)]) / np.tile(size_wh, 2), 0, 1)
    np.savetxt(labels, np.column_stack([sample.class_id[~sample.ignore], shares]), "%.6g")
