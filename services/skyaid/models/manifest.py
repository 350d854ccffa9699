"""What a model folder's manifest.json says: the contract that its weights fill, and where they came from."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, TypeAdapter

SIMULATION = "simulation"
Score = Annotated[float, Field(gt=0, lt=1)]


class Credit(BaseModel):
    name: str
    credit: str
    terms: str


class InputSizes(BaseModel):
    """The sizes of picture that a detector works on."""

    whole_frame_px: int = Field(default=288, ge=64)  # the longer side at which it finds someone who fills the frame
    max_frame_px: int | None = Field(default=None, ge=64)  # a larger frame is reduced, and its small people lost
    max_tile_pixels: int = Field(default=2080 * 1248, ge=640 * 640)  # by default, 1080p is one tile and 4K is four


class Common(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal[1] = 1
    contract: str
    name: str
    sha256: str  # of model.onnx
    precision: Literal["fp32", "int8"]
    trained_on: list[Credit]
    terms: str
    accuracy: dict[str, dict[str, float]] = {}  # by data set, then by measure

    @property
    def role(self) -> str:
        return self.contract.partition("/")[0]


class DetectorManifest(Common):
    """`pixels` uint8 RGB [N, H, W, 3], sides a multiple of 32 -> `boxes` [N, A, 4] xyxy, `scores` [N, A, 2].

    The scores are those of person and drone. The A candidates overlap; the detection stage merges them.
    """

    contract: Literal["detector/1"] = "detector/1"
    min_score: Score  # a box from here up is a sighting
    follow_score: Score  # a box from here up may continue one
    sure_score: Score  # a box from here up is matched to the tracks first
    view: InputSizes = InputSizes()
    finds_drones: bool = True
    assist_only: bool = False  # search then keeps the detector that it had


class VerifierManifest(Common):
    """`pixels` uint8 [N, S, S, 4], RGB and the box's mask -> `logit` [N, 1], and `embedding` [N, D] of unit length."""

    contract: Literal["verifier/1"] = "verifier/1"
    crop_px: PositiveInt
    # A box's score is the sigmoid of this weighted sum; see `skyaid.verification.scoring`.
    verifier_weight: float
    detector_weight: float
    bias: float
    likely_score: Score  # a sighting from here up is likely


class PoseManifest(Common):
    """`pixels` uint8 RGB [N, S, S, 3] -> `keypoints` [N, 17, 3]: x and y as shares of the crop, and a score."""

    contract: Literal["pose/1"] = "pose/1"
    crop_px: PositiveInt


class DepthManifest(Common):
    """`pixels` uint8 RGB [N, H, W, 3] -> `disparity` [N, h, w] over the same picture: larger is nearer."""

    contract: Literal["depth/1"] = "depth/1"


class GraphManifest(Common):
    """`nodes` float [N, 4, F], laid out by `skyaid.graph.nodes` -> `embedding` [N, 4, G]."""

    contract: Literal["graph/1"] = "graph/1"
    basis: str


class AwarenessManifest(Common):
    """`window` float [N, steps, F + 4 G] -> `binary` [N, 3] and `ternary` [N, 3], both probabilities."""

    contract: Literal["awareness/1"] = "awareness/1"
    basis: str
    steps: PositiveInt
    rate_hz: PositiveFloat
    graph_sha256: str  # another graph model's embedding would mean nothing to these weights


Manifest = DetectorManifest | VerifierManifest | PoseManifest | DepthManifest | GraphManifest | AwarenessManifest
MANIFEST: TypeAdapter[Manifest] = TypeAdapter(Annotated[Manifest, Field(discriminator="contract")])
