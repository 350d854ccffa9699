"""Stage 1: finds people and drones, and keeps from each frame the little that later stages need."""
