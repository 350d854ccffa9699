"""Finds model folders and checks them before anything is run."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from skyaid.errors import ModelError, first_fault
from skyaid.models import store
from skyaid.models.manifest import (
    MANIFEST,
    AwarenessManifest,
    Common,
    DepthManifest,
    DetectorManifest,
    GraphManifest,
    PoseManifest,
    VerifierManifest,
)

STARTER = Path(__file__).parent / "starter"
MANIFEST_FILE, WEIGHTS_FILE = "manifest.json", "model.onnx"


@dataclass(frozen=True)
class Model[M: Common]:
    manifest: M
    folder: Path

    def weights(self) -> bytes:
        path = self.folder / WEIGHTS_FILE
        try:
            weights = path.read_bytes()
        except OSError as error:
            raise ModelError(f"{path}: {error.strerror}. Export or install the model again.") from error
        if hashlib.sha256(weights).hexdigest() != self.manifest.sha256:
            raise ModelError(f"{path}: the weights do not match the manifest's checksum. Export or install them again.")
        return weights


@dataclass(frozen=True)
class ModelSet:
    detector: Model[DetectorManifest]
    verifier: Model[VerifierManifest]
    pose: Model[PoseManifest]
    graph: Model[GraphManifest]
    awareness: Model[AwarenessManifest]
    depth: Model[DepthManifest] | None = None  # else from geometry
    assist_detector: Model[DetectorManifest] | None = None


def read_model(folder: Path) -> Model[Any]:
    path = folder / MANIFEST_FILE
    try:
        return Model(MANIFEST.validate_json(path.read_text(encoding="utf-8-sig")), folder)
    except (OSError, UnicodeError) as error:
        raise ModelError(f"{path}: cannot be read ({error}).") from error
    except ValidationError as error:
        raise ModelError(f"{path}: {first_fault(error)}") from error


def read_models(name_or_folder: str | None) -> ModelSet:
    """A set's folder holds one model, or a subfolder for each of several. They replace the starter's of their roles."""
    name_or_folder, by_role = name_or_folder or store.active(), _models_in(STARTER)
    if name_or_folder != "starter":
        is_stored = name_or_folder in store.stored_names()
        by_role |= _models_in(store.store() / name_or_folder if is_stored else Path(name_or_folder))
    models = ModelSet(**by_role)
    if models.awareness.manifest.graph_sha256 != models.graph.manifest.sha256:
        raise ModelError(f"{name_or_folder}: the awareness and graph models were not trained together. Give both.")
    return models


def _models_in(folder: Path) -> dict[str, Model[Any]]:
    by_role: dict[str, Model[Any]] = {}
    for path in [*folder.glob(MANIFEST_FILE)] or sorted(folder.glob(f"[!.]*/{MANIFEST_FILE}")):
        model = read_model(path.parent)
        role = model.manifest.role
        role = f"assist_{role}" if getattr(model.manifest, "assist_only", False) else role
        if by_role.setdefault(role, model) is not model:
            raise ModelError(f"{folder}: holds two {role} models. Name the folder of the one to use.")
    if not by_role:
        raise ModelError(f"{folder}: no model here. `skyaid models list` shows the sets that there are.")
    return by_role
