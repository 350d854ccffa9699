"""Stage 3: how far each person is from the camera, relative to the others in the frame."""
