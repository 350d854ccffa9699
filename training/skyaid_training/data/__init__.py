"""Labelled images, and the augmentation that the detector and the pose network share."""
