"""The detector's two classes, by the names that other models and data sets give them."""

PERSON, DRONE = 0, 1
CLASS_BY_NAME = dict.fromkeys(("person", "people", "pedestrian", "human"), PERSON) | dict.fromkeys(
    ("drone", "uav"), DRONE
)
