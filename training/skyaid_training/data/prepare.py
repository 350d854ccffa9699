"""Turns the public repositories in `public_sets.toml` into COCO folders."""

import json
import logging
import re
import subprocess
import tomllib
from collections.abc import Callable, Iterator
from importlib.resources import files
from io import BytesIO
from itertools import pairwise, product
from pathlib import Path, PurePosixPath
from typing import Literal

import cv2
import numpy as np
from pydantic import Field, TypeAdapter

from skyaid.boxes import sides
from skyaid.crops import shrunk
from skyaid.errors import InputError, UnreadableError
from skyaid.media.photo import decode_photo
from skyaid.models.importing.writing import whole_or_nothing
from skyaid_training.data import public_labels
from skyaid_training.data.public_labels import Labels
from skyaid_training.recipe import Strict

log = logging.getLogger(__name__)

MAX_FILE_BYTES = 4 * 2**20  # the bundled detector saw no larger file


class PublicSet(Strict):
    repository: str
    commit: str
    images: str  # a pattern for their paths
    labels: Literal["none", "yolo", "lsp", "teacher"] = "none"
    group: str = ".*"  # the start of a name that the images of one scene share
    max_px: int = 10**5
    tile_px: int | None = None  # a large photo takes too long to decode for each training crop
    all_lying: bool = False  # so a photo without a wide box is one where the labels miss someone, and is left out
    check: bool = False  # never trained on
    people: dict[str, list[tuple[int, int, int, int]]] = Field(default={})  # xyxy by image, ignored in training


def public_sets() -> dict[str, PublicSet]:
    text = (files(__package__) / "public_sets.toml").read_text(encoding="utf-8")
    return TypeAdapter(dict[str, PublicSet]).validate_python(tomllib.loads(text))


def prepare(name: str, public: PublicSet, data: Path, clones: Path) -> None:
    """Writes `data/name`, and first clones its repository unless `clones` holds it."""
    clone = clones / public.repository.replace("/", "+")
    if not clone.exists():
        _git("clone", "--bare", f"https://github.com/{public.repository}", str(clone))
    listed = _git(f"--git-dir={clone}", "ls-tree", "-rz", "--name-only", public.commit).decode().split("\0")
    # Roboflow adds altered twins of an image, under the same name before ".rf.".
    paths = {PurePosixPath(path).name.split(".rf.")[0]: path for path in listed if re.fullmatch(public.images, path)}
    command = ["git", f"--git-dir={clone}", "cat-file", "--batch"]
    with (
        whole_or_nothing(data / name, overwrite=False) as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as git,
    ):

        def read(path: str) -> bytes:
            """Empty for a file that is absent or too large."""
            assert git.stdin and git.stdout
            git.stdin.write(f"{public.commit}:{path}\n".encode())
            git.stdin.flush()
            size = git.stdout.readline().split()[-1]
            content = git.stdout.read(int(size) + 1)[:-1] if size.isdigit() else b""
            return content if len(content) < MAX_FILE_BYTES else b""

        _write_coco(folder, "val.json" if public.check else "train.json", _examples(public, paths, read), public)
    log.info(f"{data / name} is ready")


def _git(*arguments: str) -> bytes:
    done = subprocess.run(["git", *arguments], capture_output=True, check=False)
    if done.returncode:
        raise InputError(f"git {' '.join(arguments)}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def _examples(
    public: PublicSet, paths: dict[str, str], read: Callable[[str], bytes]
) -> Iterator[tuple[str, np.ndarray, Labels]]:
    joints = public_labels.lsp_joints(BytesIO(read("joints.mat"))) if public.labels == "lsp" else None
    teacher = public_labels.teacher() if public.labels == "teacher" else None
    for name, path in paths.items():
        if not (encoded := read(path)):
            continue
        try:
            rgb = shrunk(decode_photo(path, encoded), public.max_px)
        except UnreadableError as error:
            log.warning(f"left out {error}")
            continue
        size_wh = rgb.shape[1], rgb.shape[0]
        if public.labels == "yolo":
            text = read(str(PurePosixPath(re.sub(r"\bimages/", "labels/", path)).with_suffix(".txt")))
            labels = public_labels.from_yolo(text.decode(), size_wh)
        elif joints is not None:
            labels = public_labels.from_lsp(joints[int(re.sub(r"\D", "", name)) - 1], size_wh)
        elif teacher:
            labels = teacher(rgb)
        else:
            xyxy = np.array(public.people.get(name, []), float).reshape(-1, 4)
            labels = Labels(xyxy, np.full(len(xyxy), not public.check))
        if labels is not None and (not public.all_lying or (np.diff(sides(labels.xyxy)) < 0).any()):
            yield name, rgb, labels


def _write_coco(
    folder: Path, split: str, examples: Iterator[tuple[str, np.ndarray, Labels]], public: PublicSet
) -> None:
    images, annotations = list[dict](), []
    (folder / "images").mkdir(parents=True)
    for name, rgb, labels in examples:
        group = re.findall(public.group, name)[0]
        for (x1, x2), (y1, y2) in product(*(_spans(side, public.tile_px) for side in rgb.shape[1::-1])):
            file_name = f"images/{PurePosixPath(name).stem}_{len(images)}.jpg"
            cv2.imwrite(str(folder / file_name), rgb[y1:y2, x1:x2, ::-1], [cv2.IMWRITE_JPEG_QUALITY, 95])
            images.append({"id": len(images), "file_name": file_name, "group": group})
            xyxy = np.clip(labels.xyxy - (x1, y1, x1, y1), 0, (x2 - x1, y2 - y1) * 2).round(1)
            for row in np.flatnonzero(sides(xyxy).min(axis=1) >= 1):
                box = {"bbox": [*xyxy[row, :2], *sides(xyxy[row])], "iscrowd": int(labels.ignore[row])}
                if row == 0 and labels.keypoints is not None:
                    box["keypoints"] = labels.keypoints.round(1).ravel().tolist()
                annotations.append(box | {"image_id": images[-1]["id"], "category_id": 1})
    coco = {"images": images, "annotations": annotations, "categories": [{"id": 1, "name": "person"}]}
    (folder / split).write_text(json.dumps(coco))


def _spans(length: int, tile_px: int | None) -> list[tuple[int, int]]:
    return list(pairwise(np.linspace(0, length, max(round(length / (tile_px or length)), 1) + 1).astype(int).tolist()))
