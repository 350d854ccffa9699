"""Tells a data set's layout from its files, and reads it."""

from collections.abc import Callable
from pathlib import Path

from yaml import YAMLError

from skyaid.errors import InputError
from skyaid_training.data import nomad, yolo
from skyaid_training.data.coco import read_coco
from skyaid_training.data.samples import Sample, Split

READERS: dict[str, Callable[[Path, Split], list[Sample]]] = {
    nomad.LABELS: nomad.read_nomad,
    "train.json": read_coco,
    "val.json": read_coco,
    yolo.CONFIG: yolo.read_yolo,
}


def is_set(folder: Path) -> bool:
    return any((folder / marker).is_file() for marker in READERS)


def read_set(folder: Path, split: Split) -> list[Sample]:
    """A set that has no such split gives nothing, except that training on nothing is an error."""
    if not is_set(folder):
        raise InputError(f"{folder}: not a NOMAD, COCO or YOLO folder. Point --data or SKYAID_DATA at its parent.")
    read = next(read for marker, read in READERS.items() if (folder / marker).is_file())
    try:
        samples = read(folder, split)
    except KeyError as error:
        raise InputError(f"{folder}: its labels lack {error}.") from error
    except (ValueError, TypeError, IndexError, YAMLError) as error:
        raise InputError(f"{folder}: its labels cannot be read: {' '.join(str(error).split())}.") from error
    if split == "fit" and not samples:
        raise InputError(f"{folder}: holds no training images.")
    return samples
