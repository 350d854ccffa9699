"""Runs a Ray cluster of two nodes on this machine: DASHBOARD_PORT PID_FILE. The file names the second's raylet."""

import signal
import sys
from pathlib import Path
from typing import Any

from ray.cluster_utils import Cluster

NODE: dict[str, Any] = {"num_cpus": 6, "object_store_memory": 100 * 2**20}

if __name__ == "__main__":
    cluster = Cluster(initialize_head=True, head_node_args=NODE | {"dashboard_port": int(sys.argv[1])})
    second = cluster.add_node(**NODE)
    Path(sys.argv[2]).write_text(str(second.all_processes["raylet"][0].process.pid))
    signal.pause()
