"""Sample footage for the demo, the tests and the benchmark, composed from a photo of real people."""
