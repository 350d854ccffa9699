"""Events: ours by the serving code, and those of FINCH (Sarfraz et al., 2019) and TW-FINCH (2021), scored alike."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.metrics.cluster import contingency_matrix
from sklearn.metrics.pairwise import cosine_distances

from skyaid.awareness.events import advance, smoothed_level
from skyaid.types import Event
from skyaid_training.awareness.recordings import NO_EVENT, STEPS, Recording


def our_events(recording: Recording, levels: np.ndarray) -> np.ndarray:
    """Each frame's event."""
    starts_s = []
    for stretch in recording.stretches():
        t_s, level = recording.t_s[stretch], levels[stretch]
        event = Event("", t_s[0], t_s[0], 0, "")
        for row, now_s in enumerate(t_s):
            recent = slice(max(row - STEPS, 0), row + 1)
            event, closed = advance(event, now_s, smoothed_level(t_s[recent], level[recent]))
            starts_s += [one.start_s for one in closed]
        starts_s.append(event.start_s)
    return np.searchsorted(starts_s, recording.t_s, "right")


def finch(features: np.ndarray, count: int, t_s: np.ndarray | None = None) -> np.ndarray:
    """Each frame's cluster, of `count`. With times, distances are weighted by them, which is TW-FINCH.

    Clusters join their first neighbours while that leaves enough of them, and then the nearest pair at a time.
    """
    labels: np.ndarray = np.arange(len(features))
    in_pairs = False
    while (clusters := labels.max() + 1) > count:
        members = coo_array((1 / np.bincount(labels)[labels], (labels, np.arange(len(labels)))))
        distance = cosine_distances(members @ features)
        if t_s is not None:
            distance *= np.abs(np.subtract.outer(members @ t_s, members @ t_s))
        np.fill_diagonal(distance, np.inf)
        rows = distance.min(axis=1).argmin(keepdims=True) if in_pairs else np.arange(clusters)
        links = coo_array((np.ones(len(rows)), (rows, distance[rows].argmin(axis=1))), distance.shape)
        left, joined = connected_components(links, directed=False)
        labels, in_pairs = (joined[labels], in_pairs) if left >= count else (labels, True)
    return labels


def overlap(truth: np.ndarray, found: np.ndarray) -> tuple[float, float]:
    """MoF and IoU, after the one-to-one matching that suits `found` best. An unmatched true event has an IoU of 0."""
    shared = contingency_matrix(truth[truth != NO_EVENT], found[truth != NO_EVENT])
    rows, columns = linear_sum_assignment(shared, maximize=True)
    union = shared.sum(axis=1)[rows] + shared.sum(axis=0)[columns] - shared[rows, columns]
    return shared[rows, columns].sum() / shared.sum(), (shared[rows, columns] / union).sum() / len(shared)
