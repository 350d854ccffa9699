"""Seeded first-aid drills: 3D bodies, a script with a hidden state of mind, and a camera that errs."""
