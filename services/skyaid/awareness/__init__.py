"""Stage 6: whether the bystander notices, understands and anticipates, from the last few seconds."""
