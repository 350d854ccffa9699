"""The RetinaNet that finds people and drones."""
