"""The routes that only the whole platform has: those that make, follow and end jobs."""
