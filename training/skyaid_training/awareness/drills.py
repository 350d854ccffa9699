"""Simulated participants as training data."""

import numpy as np

from skyaid_training.awareness.recordings import Frames, Recording, Split
from skyaid_training.recipe import AwarenessRecipe
from skyaid_training.simulator.camera import Camera, film
from skyaid_training.simulator.faults import Faults
from skyaid_training.simulator.script import RATE_HZ, play


def simulate(recipe: AwarenessRecipe) -> Split:
    """A tenth of the participants stop the training early. Another tenth, seen from pitches of their own, check it."""
    parts, faults = {name: list[Recording]() for name in ("fit", "tune", "check")}, Faults.bundled()
    for participant in range(recipe.participants):
        part, rng = (
            {0: "check", 1: "tune"}.get(participant % 10, "fit"),
            np.random.default_rng([recipe.seed, participant]),
        )
        drill = play(rng)
        rows, nodes = film(drill, Camera.placed(rng, held_out=part == "check"), faults, rng).assessed()
        high, track = drill.high[rows].astype(np.float32), np.zeros(len(rows), int)
        parts[part].append(Recording(str(participant), rows / RATE_HZ, track, nodes, high, drill.task[rows]))
    return Split(**{name: Frames(recordings) for name, recordings in parts.items()})
