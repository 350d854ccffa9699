"""A naloxone drill, played by one bystander. The labels are this script's hidden state, never a rule over features.

Each task takes the bystander by surprise. They then notice it, understand it, and at last work ahead of it, unless
they are distracted or confused first. What they do depends on how far they have got.
"""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.random import Generator

from skyaid_training.simulator.body import POSTURES, joints_m

RATE_HZ = 5.0
MAX_TASK_S = 25.0
ARM_REACH_M = 0.35
Target = Literal["patient", "drone"]
# What each task is about, the posture that it is done in, and the seconds that it takes once there.
TASKS: tuple[tuple[str, Target, str, float], ...] = (
    ("check the patient", "patient", "bend", 3.0),
    ("fetch the kit", "drone", "crouch", 2.5),
    ("return and kneel", "patient", "kneel", 2.5),
    ("give the dose", "patient", "tend", 4.0),
    ("watch", "patient", "kneel", 4.0),
)
# Mean seconds to notice, to understand and to get ahead; then lapses per second, of attention and of understanding.
TEMPERAMENTS = {
    "attentive": (1.5, 1.3, 1.0, 0.005, 0.01),
    "distracted": (3.5, 1.8, 2.0, 0.05, 0.02),
    "confused": (2.0, 3.5, 4.0, 0.01, 0.07),
}


@dataclass(frozen=True)
class Drill:
    """Rows are moments, `RATE_HZ` to a second."""

    bystander_m: np.ndarray  # [T, 17, 3]
    patient_m: np.ndarray
    instructor_m: np.ndarray | None
    drone_m: np.ndarray  # [T, 3], NaN until it arrives
    high: np.ndarray  # [T, 3]: perception, comprehension, projection
    task: np.ndarray


@dataclass
class Bystander:
    rng: Generator
    xy_m: np.ndarray
    heading: float
    pace_m_s: float
    level: int = 0
    head_turn: float = 0.0
    stride: float = 0.0
    posture: np.ndarray = field(default_factory=lambda: np.array(POSTURES["stand"], float))
    idle: str = "stand"
    stray: float = 0.0  # how far from the task an inattentive bystander faces
    kneeling: bool = False

    def enter(self, level: int) -> None:
        self.level = level
        shares = [0.5, 0.35, 0.15] if level == 0 else [0.75, 0, 0.25]
        self.idle = str(self.rng.choice(["stand", "phone", "gesture"], p=shares))
        self.stray = self.rng.choice([-1, 1]) * self.rng.uniform(1.2, np.pi)

    def act(self, focus_xy: np.ndarray, stand_xy: np.ndarray, working: str) -> tuple[np.ndarray, bool]:
        """Moves on by one moment. Returns the body's row, and whether the task is being worked on."""
        arrived = float(np.linalg.norm(stand_xy - self.xy_m)) < ARM_REACH_M
        walking = self.level >= 2 and not arrived
        aim = (stand_xy if walking else focus_xy) - self.xy_m
        gaze = np.arctan2(aim[1], aim[0]) + (self.stray if self.level == 0 else 0)
        gaze += self.rng.normal(0, (0.4, 0.25, 0.15, 0.08)[self.level])
        self.kneeling = working in ("kneel", "tend") and (self.level >= 2 or self.kneeling) and arrived
        self.heading += _wrapped(gaze - self.heading) * (0.15 if self.kneeling and not self.level else 0.4)
        self.head_turn += 0.7 * (np.clip(_wrapped(gaze - self.heading), -1.3, 1.3) - self.head_turn)

        speed_m_s = self.pace_m_s * (0.6 if self.level == 2 else 1.3) * walking
        if self.level == 0 and self.idle == "stand" and not self.kneeling and np.linalg.norm(aim) < 6:
            speed_m_s = 0.3
        self.xy_m = self.xy_m + speed_m_s / RATE_HZ * np.array([np.cos(self.heading), np.sin(self.heading)])
        self.stride += (3 + 2.5 * speed_m_s) / RATE_HZ

        wanted = np.array(POSTURES["kneel" if self.kneeling else self.idle], float)
        if self.level >= 2:
            wanted = np.array(POSTURES[working if arrived else "ready" if self.level == 3 else "stand"], float)
            if self.level == 2 and arrived:  # hands that wait for the next instruction
                wanted[[0, 3]] *= 0.55
            if self.level == 3 and arrived:
                wanted[3:5] += 15 + self.rng.normal(0, 14, 2)
        self.posture += 0.4 * (wanted - self.posture) + self.rng.normal(0, 1.5, len(wanted))
        swing_deg = 20 * min(speed_m_s, 1.6) * np.sin(self.stride)
        return np.array(
            [*self.xy_m, self.heading, self.head_turn, swing_deg, *self.posture]
        ), arrived and self.level >= 2


def play(rng: Generator) -> Drill:
    """The patient lies at the origin."""
    *delays_s, lapse_hz, doubt_hz = TEMPERAMENTS[str(rng.choice(list(TEMPERAMENTS)))] * rng.lognormal(0, 0.25, 5)
    facing, landing_xy = rng.uniform(0, 2 * np.pi), _around(rng, 2.5, 6)
    chest_xy = -0.35 * np.array([np.cos(facing), np.sin(facing)])
    side_xy = chest_xy + rng.choice([-0.65, 0.65]) * np.array([-np.sin(facing), np.cos(facing)])
    places = {
        "patient": (chest_xy, side_xy),
        "drone": (landing_xy, landing_xy * (1 - 0.6 / np.linalg.norm(landing_xy))),
    }
    person = Bystander(rng, _around(rng, 1.2, 5), rng.uniform(0, 2 * np.pi), rng.uniform(0.9, 1.4))

    rows, levels, tasks = [], [], []
    for number, (_, target, posture, work_s) in enumerate(TASKS):
        person.enter(0)
        due_s = delays_s[0] * rng.gamma(4, 0.25)
        work_s *= rng.uniform(0.8, 1.6)
        for _ in range(int(MAX_TASK_S * RATE_HZ)):
            due_s -= 1 / RATE_HZ
            lapsed, doubts = rng.random(2) < np.array([lapse_hz, doubt_hz]) / RATE_HZ
            level = 0 if lapsed else min(person.level, 1) if doubts else min(person.level + (due_s <= 0), 3)
            if level != person.level:
                person.enter(level)
                due_s = delays_s[min(level, 2)] * rng.gamma(4, 0.25)
            row, working = person.act(*places[target], posture)
            rows.append(row)
            levels.append(level)
            tasks.append(number)
            if (work_s := work_s - working / RATE_HZ) <= 0:
                break

    moves, task = np.array(rows), np.array(tasks)
    count, since_s = len(moves), (np.arange(len(moves)) - np.argmax(task == 1)) / RATE_HZ
    drone_m = np.column_stack([np.tile(landing_xy, (count, 1)), np.maximum(3 - 1.2 * since_s, 0.2)])
    drone_m[since_s < -1] = np.nan
    instructor_xy = _around(rng, 2, 4)
    instructor = _still(instructor_xy, np.arctan2(-instructor_xy[1], -instructor_xy[0]), "stand", count, rng)
    return Drill(
        joints_m(moves[:, :2], moves[:, 2], moves[:, 3], moves[:, 5:], moves[:, 4], rng.normal(1.7, 0.09)),
        _still(np.zeros(2), facing, str(rng.choice(["lie", "lie", "lie_knees_up"])), count, rng),
        instructor if rng.random() < 0.3 else None,
        drone_m,
        np.array(levels)[:, None] > np.arange(3),
        task,
    )


def _still(xy_m: np.ndarray, heading: float, posture: str, count: int, rng: Generator) -> np.ndarray:
    angles = np.array([POSTURES[posture]]) + rng.normal(0, (2, 4, 4, 8, 15, 15, 8))
    body = joints_m(
        xy_m[None], np.array([heading]), rng.normal(0, 0.1, 1), angles, rng.normal(0, 3, 1), rng.normal(1.7, 0.09)
    )
    return body.repeat(count, axis=0)


def _around(rng: Generator, near_m: float, far_m: float) -> np.ndarray:
    bearing = rng.uniform(0, 2 * np.pi)
    return rng.uniform(near_m, far_m) * np.array([np.cos(bearing), np.sin(bearing)])


def _wrapped(angle: float) -> float:
    return (angle + np.pi) % (2 * np.pi) - np.pi
