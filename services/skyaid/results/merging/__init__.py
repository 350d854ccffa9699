"""Joins the sightings of one object in overlapping photos and repeated passes. In doubt, both stay."""
