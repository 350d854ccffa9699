"""The verifier: a pretrained encoder, shortened and tuned on the detector's own boxes."""
