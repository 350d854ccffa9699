"""The top-down network that places 17 keypoints on a crop."""
