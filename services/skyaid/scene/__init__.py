"""What can be read from tracked people without a model: roles, posture, cues and flags."""
