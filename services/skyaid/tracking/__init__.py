"""Stage 2: gives each person an identity, and gathers their boxes into one sighting."""
