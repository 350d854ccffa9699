"""Stage 4: places the 17 COCO keypoints on each person."""
