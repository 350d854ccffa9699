"""Groups the boxes of one frame that show the same person, so that they go to one track."""

import numpy as np

from skyaid.boxes import MAX_DOUBLE_RATIO, PART_SHARE, nested
from skyaid.types import Detections

OWN_SCORE = 0.5  # a box that is still likelier than not once it has been discounted is a person of its own


def duplicate_groups(found: Detections) -> np.ndarray:
    """For each box, best first, the row of the best box that is another reading of the same person; else its own.

    Such readings are a person with and without their shadow, or their legs. A bystander who kneels over a patient is
    not one, since they rise out of the patient's box. Nor is a box above `OWN_SCORE`, such as a child in front of an
    adult: a second sighting of one person costs far less than a missed one.
    """
    group = np.arange(len(found))
    for row in np.flatnonzero(found.score <= OWN_SCORE):
        same = nested(found.xyxy[row], found.xyxy[:row], PART_SHARE, MAX_DOUBLE_RATIO, MAX_DOUBLE_RATIO)
        same &= group[:row] == np.arange(row)
        if same.any():
            group[row] = same.argmax()
    return group
