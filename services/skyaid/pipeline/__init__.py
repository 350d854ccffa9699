"""Joins the stages: `chain` is their order, and `local` runs them in one process."""
