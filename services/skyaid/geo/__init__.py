"""From a pixel and the aircraft's telemetry to a place on the ground, with a bound on its error."""
