"""Scales detection and the worker by the work that waits in Redis."""

import asyncio
from collections.abc import Callable
from typing import Any

from ray.serve.config import AutoscalingContext

from skyaid.state.heartbeats import Heartbeats


async def autoscaling_stats(heartbeats: Heartbeats, backlog: Callable[[], int]) -> dict[str, float]:
    """What a replica reports to `by_backlog`."""
    return await asyncio.to_thread(
        lambda: {"backlog": backlog(), "stalled": float(bool(heartbeats.missing_services()))}
    )


def by_backlog(context: AutoscalingContext) -> tuple[float, dict[str, Any]]:
    """The replicas that are wanted. Their requests are held to what they can take, so those do not show what waits.

    While a service has no replica, no backlog can fall. Spare replicas are then given up, because on a full cluster
    they hold the cores that the missing service is waiting for.
    """
    stalled, backlog = (
        max((context.aggregated_metrics or {}).get(name, {}).values(), default=0) for name in ("stalled", "backlog")
    )
    assert context.config is not None
    if stalled > 0.5:  # a mean over the look-back period
        return context.config.min_replicas, {}
    return max(backlog, context.total_num_requests) / context.config.get_target_ongoing_requests(), {}
