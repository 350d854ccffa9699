"""Trains, evaluates and exports the models that skyaid serves."""

import skyaid  # noqa: F401  (turns off the libraries' telemetry before they are imported)
