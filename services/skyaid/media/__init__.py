"""Finds, opens and decodes footage: upright RGB frames with their real times, and a gap for whatever is lost."""
