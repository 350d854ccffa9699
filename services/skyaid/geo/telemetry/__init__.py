"""Reads where the aircraft was and where its camera looked, from subtitles, flight logs and photos."""
