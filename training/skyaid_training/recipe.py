"""A recipe is a TOML file that fixes one training run: data, network, schedule and seed."""

import math
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from skyaid.errors import SettingsError, first_fault
from skyaid_training.detector.psych import BoxFit, BoxLoss

Share = Annotated[float, Field(ge=0, le=1)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Schedule(Strict):
    steps: PositiveInt | None = None
    epochs: PositiveInt | None = None
    batch: PositiveInt
    echo: PositiveInt = 1  # how many batches each example serves in
    rate: PositiveFloat
    backbone_rate: PositiveFloat
    weight_decay: float = 0.05
    seed: int = 0

    @model_validator(mode="after")
    def _one_length(self) -> Self:
        if (self.steps is None) == (self.epochs is None):
            raise ValueError("give either steps or epochs")
        return self

    def total_steps(self, examples: int) -> int:
        return self.steps or math.ceil((self.epochs or 0) * examples / self.batch)


class DataSet(Strict):
    name: str
    credit: str
    terms: str


class Source(DataSet):
    share: PositiveFloat
    scale: tuple[PositiveFloat, PositiveFloat]
    turn: Share  # crops turned far from upright
    paste: Share = 0  # crops that get cut-out people
    hide: Share = 0  # people that get vegetation over them
    recolour: Share = 0  # white-hot crops that are drawn in another thermal palette
    mine: bool = True  # off for a set whose labels leave people out
    distance_m: tuple[float, float] | None = None  # only images taken from this far, or this high


class ImageRecipe(Strict):
    name: str
    terms: str
    backbone: str
    pretrained: bool = True
    start_from: str | None = None  # a model set to fine-tune
    schedule: Schedule


class DetectorRecipe(ImageRecipe):
    role: Literal["detector"]
    width: PositiveInt
    tile_px: int = Field(gt=0, multiple_of=32)
    tower_depth: PositiveInt = 2
    box_fit: BoxFit = "giou"
    box_loss: BoxLoss = "stabilised"
    mine: bool = False  # dwell on the false boxes of `start_from`
    psych_er: str | None = None  # its folder; with it, only the images that were surveyed get the loss's p
    sources: list[Source]

    @model_validator(mode="after")
    def _mines_with_a_model(self) -> Self:
        if self.mine and not self.start_from:
            raise ValueError("mine needs start_from")
        return self


class PoseRecipe(ImageRecipe):
    role: Literal["pose"]
    width: PositiveInt
    crop_px: int = Field(gt=0, multiple_of=32)
    turn: Share
    sources: list[DataSet]


class VerifierRecipe(ImageRecipe):
    role: Literal["verifier"]
    blocks: PositiveInt  # how many of the backbone's are kept
    frozen_blocks: NonNegativeInt
    crop_px: PositiveInt
    probe_crops: int = Field(default=4000, ge=100)  # on which the head is fitted before the backbone is tuned
    scenes: str  # the detector recipe whose tiles it learns from
    candidates_from: str  # the model set whose detector proposes boxes in them
    favour: dict[str, PositiveFloat] = {}  # a factor on the share of each set named

    def detector_recipe(self) -> DetectorRecipe:
        if not isinstance(recipe := read_recipe(self.scenes), DetectorRecipe):
            raise SettingsError(f"{self.scenes}: not a detector's recipe.")
        if unknown := self.favour.keys() - {source.name for source in recipe.sources}:
            raise SettingsError(f"favour: {self.scenes} has no set named {min(unknown)}.")
        sources = [one.model_copy(update={"share": one.share * self.favour.get(one.name, 1)}) for one in recipe.sources]
        return recipe.model_copy(update={"sources": sources})

    @property
    def sources(self) -> list[Source]:
        return self.detector_recipe().sources


class AwarenessRecipe(Strict):
    role: Literal["awareness"]
    name: str
    participants: int = Field(default=1000, ge=10)  # simulated
    graph: Literal["ours", "printed"] = "ours"
    network: Literal["transformer", "logistic", "convolution", "slowfast"] = "transformer"
    parts: tuple[Literal["box", "pose", "graph"], ...] = Field(default=("box", "pose", "graph"), min_length=1)
    width: int = Field(default=16, ge=2, multiple_of=2)
    rate: PositiveFloat = 1e-3
    shake: float = Field(default=0.4, ge=0)  # of each feature in training, in its standard deviations
    steadiness: float = Field(default=0.4, ge=0)  # the cost of an answer that changes when it is shaken
    graph_epochs: PositiveInt = 50
    epochs: PositiveInt = 100
    patience: PositiveInt = 5
    seed: int = 0


class YoloRecipe(Strict):
    role: Literal["yolo"]
    name: str
    weights: str
    epochs: PositiveInt
    image_px: int = Field(gt=0, multiple_of=32)
    batch: PositiveInt
    seed: int = 0
    sources: list[DataSet]


TrainedOnImages = DetectorRecipe | PoseRecipe | VerifierRecipe
Recipe = TrainedOnImages | AwarenessRecipe | YoloRecipe
RECIPE: TypeAdapter[Recipe] = TypeAdapter(Annotated[Recipe, Field(discriminator="role")])


def read_recipe(name_or_path: str) -> Recipe:
    """A bundled recipe by name, or any recipe by its path."""
    bundled = files(__package__) / "recipes" / f"{name_or_path}.toml"
    try:
        text = (bundled if bundled.is_file() else Path(name_or_path)).read_text(encoding="utf-8-sig")
        return RECIPE.validate_python(tomllib.loads(text))
    except OSError as error:
        raise SettingsError(f"{name_or_path}: {error.strerror}. Give a bundled recipe or a path.") from error
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{name_or_path}: {error}") from error
    except ValidationError as error:
        raise SettingsError(f"{name_or_path}: {first_fault(error)}") from error
