import asyncio
from types import SimpleNamespace

import pytest
from ray.serve.config import AutoscalingConfig

from skyaid.serving.autoscaling import autoscaling_stats, by_backlog
from skyaid.settings import SERVICE_NAMES
from skyaid.state.heartbeats import Heartbeats


@pytest.mark.parametrize(("missing", "replicas"), [(None, 10), ("graph", 1)])
def test_a_backlog_asks_for_replicas_only_while_every_service_has_one(client, missing, replicas):
    heartbeats = Heartbeats(client)
    for name in set(SERVICE_NAMES) - {missing}:
        heartbeats.beat("release", name, "replica")
    stats = asyncio.run(autoscaling_stats(heartbeats, lambda: 40))
    context = SimpleNamespace(
        aggregated_metrics={name: {"replica": value} for name, value in stats.items()},
        total_num_requests=12,
        config=AutoscalingConfig(min_replicas=1, max_replicas=16, target_ongoing_requests=4),
    )
    assert by_backlog(context)[0] == replicas
