"""Turns other libraries' checkpoints into model folders. The only part of skyaid that needs torch."""
