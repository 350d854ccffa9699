"""Imports checkpoints as one model set, whole or not at all."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch

from skyaid.errors import ModelError, SkyaidError
from skyaid.models.folders import Model
from skyaid.models.importing.writing import (
    check_parity,
    to_onnx,
    whole_or_nothing,
    write_manifest,
    write_program,
    write_weights,
)
from skyaid.models.manifest import Credit, DetectorManifest

ULTRALYTICS_TERMS = "AGPL-3.0, or a commercial licence from Ultralytics."


def import_set(
    sources: Sequence[str],
    folder: Path,
    overwrite: bool = False,
    assist_only: bool = False,
    cuda: bool = False,
    frame_px: int | None = None,
) -> None:
    with whole_or_nothing(folder, overwrite) as draft:
        for source in sources:
            model = import_model(source, draft / "new", assist_only, cuda, frame_px)
            if (target := draft / model.manifest.role).exists():
                raise ModelError(f"{source}: a set holds one {target.name} model, and this is the second.")
            model.folder.rename(target)


def import_model(
    source: str, folder: Path, assist_only: bool = False, cuda: bool = False, frame_px: int | None = None
) -> Model[Any]:
    is_ultralytics = source.endswith(".pt")
    try:
        if is_ultralytics:
            from skyaid.models.importing.from_ultralytics import wrap
        else:
            from skyaid.models.importing.from_transformers import wrap
        wrapped = wrap(source)
        (height, width), names = wrapped.example_hw, ["pixels", *wrapped.outputs]
        example = torch.zeros(2, height, width, 3, dtype=torch.uint8)
        graph = to_onnx(wrapped.module, example, names, wrapped.axes)
        # At another size than it was traced at, where it takes any.
        size_wh = (width + 64, height - 32) if wrapped.axes else (width, height)
        picture = cv2.resize(np.random.default_rng(0).integers(0, 256, (12, 16, 3), np.uint8), size_wh)
        check_parity(wrapped.module, graph, picture[None])
        sha256 = write_weights(graph, folder)
        if cuda:
            write_program(wrapped.module, example, names, wrapped.axes, folder, sha256)
    except SkyaidError, ImportError:
        raise
    except Exception as error:  # the hub, the checkpoint and the exporter each fail in ways of their own
        cause = " ".join(str(error).split())[:400]
        raise ModelError(f"{source}: cannot be fetched or converted ({type(error).__name__}: {cause})") from error

    name = Path(source).resolve().name if Path(source).exists() else source
    terms = ULTRALYTICS_TERMS if is_ultralytics else "As its publisher states."
    fields: dict[str, Any] = dict(wrapped.fields)
    if wrapped.manifest is DetectorManifest:
        fields |= {"assist_only": assist_only, "view": fields["view"].model_copy(update={"max_frame_px": frame_px})}
    manifest = wrapped.manifest(
        name=name,
        sha256=sha256,
        precision="fp32",
        trained_on=[Credit(name="its publisher's data", credit=name, terms=terms)],
        terms=terms,
        **fields,
    )
    return write_manifest(Model(manifest, folder))
