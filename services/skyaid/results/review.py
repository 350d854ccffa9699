"""review.json: what people have decided about a job. Nothing else in the folder is theirs, so all else follows it."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from skyaid.errors import InputError, first_fault
from skyaid.results.folder import REVIEW, JobFolder
from skyaid.results.learning import learned_order
from skyaid.results.records import Decision, Result, SightingRecord, best_first

Score = Annotated[int, Field(ge=1, le=5)]
Name = Annotated[str, Field(min_length=1, max_length=1000)]


class Rating(BaseModel):
    """One rater's judgement of one stretch of a video."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    video: Name
    participant: Name
    rater: Name
    start_s: float = Field(ge=0)
    end_s: float
    perception: Score
    comprehension: Score
    projection: Score
    event: str = Field(default="", max_length=1000)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end_s <= self.start_s:
            raise ValueError("end_s must be after start_s")
        return self


class Review(BaseModel):
    format: Literal[1] = 1
    revision: int = 0  # counts the changes
    sightings: dict[int, Decision] = {}
    roles: str | None = None  # as `--roles`; None: as the job was submitted
    ratings: list[Rating] = []
    learning: bool = True  # whether decisions reorder the undecided sightings


def read_review(folder: JobFolder) -> Review:
    try:
        return Review.model_validate_json(folder.read(REVIEW)) if folder.holds(REVIEW) else Review()
    except ValidationError as error:
        raise InputError(f"{REVIEW} is damaged, and is left as it is: {first_fault(error)}") from error


def write_review(folder: JobFolder, review: Review) -> bytes:
    folder.write_durably(REVIEW, written := review.model_dump_json(indent=1).encode())
    return written


def reviewed(result: Result, review: Review) -> Result:
    def decided(sighting: SightingRecord) -> SightingRecord:
        # A view that was confirmed before it was joined to this one is never overruled by the joining.
        others = (review.sightings.get(view.id) for view in sighting.also)
        confirmed = next((one for one in others if one and one.verdict == "confirmed"), None)
        return sighting.model_copy(update={"review": confirmed or review.sightings.get(sighting.id)})

    sightings = (learned_order if review.learning else best_first)([*map(decided, result.sightings)])
    return result.model_copy(update={"sightings": sightings, "review_revision": review.revision})
