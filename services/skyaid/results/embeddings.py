"""The verifier's embeddings as they stand in result.json: a signed byte for each value, in base64."""

import base64

import numpy as np


def packed(embedding: np.ndarray) -> str:
    return base64.b64encode((127 * embedding / np.abs(embedding).max()).round().astype(np.int8).tobytes()).decode()


def unpacked(texts: list[str]) -> np.ndarray:
    """[N, D] of unit length, so that the product of two rows is their likeness."""
    rows = np.array([np.frombuffer(base64.b64decode(text), np.int8) for text in texts], np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
