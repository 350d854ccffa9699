"""Ray Serve gives each replica a gRPC port on every interface, and has no setting for that."""

from typing import Any

import ray
from ray._common.tls_utils import add_port_to_grpc_server
from ray.serve._private import replica

LOOPBACK = "127.0.0.1"


def keep_to_loopback() -> None:
    """On a node whose address is loopback, the replica listens there alone. Call it in a deployment's constructor."""
    if ray.util.get_node_ip_address() == LOOPBACK:
        replica.add_port_to_grpc_server = _add_port


def _add_port(server: Any, address: str) -> Any:
    return add_port_to_grpc_server(server, address.replace("[::]", LOOPBACK))
