"""Draws a simulated drill as a video: what the model is given, under the labels that it is taught."""

from pathlib import Path

import av
import cv2
import numpy as np

from skyaid.awareness.levels import level_of
from skyaid.graph.nodes import DRONE, NODES
from skyaid.results.drawing import LEVEL_RGB, banner, draw
from skyaid.results.wording import LEVEL_NAMES
from skyaid_training.simulator.camera import FRAME_WH, Camera, film
from skyaid_training.simulator.faults import Faults
from skyaid_training.simulator.script import RATE_HZ, TASKS, play


def draw_drill(seed: int, path: Path) -> None:
    rng = np.random.default_rng(seed)
    drill, camera = play(rng), Camera.placed(rng, held_out=False)
    filmed, ground = film(drill, camera, Faults.bundled(), rng), np.full((*FRAME_WH[::-1], 3), (40, 52, 44), np.uint8)
    lines_m = np.array([[(at, -5, 0), (at, 5, 0)] for at in range(-5, 6)], float)
    lines = camera.project(np.vstack([lines_m, lines_m[..., [1, 0, 2]]]))[0]
    cv2.polylines(ground, list(lines.astype(np.int32)), False, (75, 90, 80), 1, cv2.LINE_AA)
    blank = {"width": FRAME_WH[0], "height": FRAME_WH[1], "awareness": None, "awareness_reason": None}
    with av.open(str(path.absolute()), "w", "mp4") as container:
        stream = container.add_stream("libx264", round(RATE_HZ), width=FRAME_WH[0], height=FRAME_WH[1])
        for row, level in enumerate(level_of(drill.high)):
            people = [
                {"box": box, "keypoints": joints, "flag": None}
                | ({"role": None, "track": role} if node == DRONE else {"role": role, "track": None})
                for node, (role, box, joints) in enumerate(
                    zip(NODES, filmed.xyxy[row], filmed.keypoints[row], strict=True)
                )
                if box.any()
            ]
            draw(rgb := ground.copy(), blank | {"people": people}, analysed=False)
            banner(
                rgb, f"Simulation. Task: {TASKS[drill.task[row]][0]}. {level}/3: {LEVEL_NAMES[level]}", LEVEL_RGB[level]
            )
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, format="rgb24")))
        container.mux(stream.encode())
