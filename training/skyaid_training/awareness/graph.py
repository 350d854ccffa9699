"""The two-layer GCN autoencoder over bystander, instructor, patient and drone.

The paper's propagation on a complete graph gives all four nodes one embedding, and forgets who is who. Here each
node's own features pass through weights of their own, edges weaken with distance, and the decoder rebuilds the
nodes' features and not the adjacency, which would be all ones.
"""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from skyaid.graph.nodes import NODE_FEATURES, NODES, POSITION, PRESENT
from skyaid.skeleton import JOINTS, MIRRORED

HIDDEN, EMBEDDING = 16, 8
POSITION_WEIGHT = 12.0  # six numbers place a node and 51 pose it; unweighted, the embedding would drop the place


class PerNode(nn.Module):
    """A linear layer with separate weights for each node."""

    def __init__(self, size_in: int, size_out: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(len(NODES), size_in, size_out) / size_in**0.5)
        self.bias = nn.Parameter(torch.full((len(NODES), size_out), 0.1))

    def forward(self, x: Tensor) -> Tensor:
        return torch.einsum("bnf,nfg->bng", x, self.weight) + self.bias


class GraphConvolution(nn.Module):
    """Kipf and Welling's propagation over a dense adjacency [N, 4, 4], to which it adds no self-loops."""

    def __init__(self, size_in: int, size_out: int, bias: bool = True) -> None:
        super().__init__()
        self.lin = nn.Linear(size_in, size_out, bias=False)
        nn.init.xavier_uniform_(self.lin.weight)
        self.bias = nn.Parameter(torch.zeros(size_out)) if bias else 0.0

    def forward(self, nodes: Tensor, adjacency: Tensor) -> Tensor:
        scale = adjacency.sum(dim=2, keepdim=True).clamp(min=1).rsqrt()
        return (scale * adjacency * scale.transpose(1, 2)) @ self.lin(nodes) + self.bias


class GraphAutoencoder(nn.Module):
    """Nodes [N, 4, F] -> embedding [N, 4, EMBEDDING]."""

    def __init__(self) -> None:
        super().__init__()
        sizes = ((NODE_FEATURES, HIDDEN), (HIDDEN, EMBEDDING))
        self.own = nn.ModuleList(PerNode(*size) for size in sizes)
        self.neighbours = nn.ModuleList(GraphConvolution(*size, bias=False) for size in sizes)
        self.decoder = nn.Sequential(PerNode(EMBEDDING, 32), nn.ReLU(), PerNode(32, NODE_FEATURES))

    def forward(self, nodes: Tensor) -> Tensor:
        present, position = nodes[..., PRESENT, None], nodes[..., POSITION]
        distance = (position[:, :, None] - position[:, None]).square().sum(dim=3).sqrt()
        adjacency = torch.exp(-distance) * present * present.transpose(1, 2) * (1 - torch.eye(len(NODES)))
        hidden = torch.relu(self.own[0](nodes) + self.neighbours[0](nodes, adjacency)) * present
        # No ReLU here: at a width of eight, it leaves dead units that the embedding cannot spare.
        return (self.own[1](hidden) + self.neighbours[1](hidden, adjacency)) * present

    def loss(self, nodes: Tensor) -> Tensor:
        weight = torch.cat([torch.full((6,), POSITION_WEIGHT), torch.tensor([1, 1, 0.1]).repeat(17)])
        return ((self.decoder(self(nodes)) - nodes).square() * weight * nodes[..., PRESENT, None]).mean()


class PrintedAutoencoder(nn.Module):
    """As the paper prints it: propagation over the complete graph, which the decoder rebuilds."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList([GraphConvolution(NODE_FEATURES, HIDDEN), GraphConvolution(HIDDEN, EMBEDDING)])

    def forward(self, nodes: Tensor) -> Tensor:
        for layer in self.layers:
            nodes = torch.relu(layer(nodes, torch.ones(1, len(NODES), len(NODES))))
        return nodes

    def loss(self, nodes: Tensor) -> Tensor:
        embedding = self(nodes)
        return -functional.logsigmoid(embedding @ embedding.transpose(1, 2)).mean()


def mirrored(nodes: Tensor) -> Tensor:
    """The nodes [N, 4, F] of the same scene with left and right exchanged."""
    joints = nodes[..., 6:].unflatten(2, (JOINTS, 3))[:, :, MIRRORED] * torch.tensor([-1.0, 1, 1])
    return torch.cat([nodes[..., :6] * torch.tensor([1.0, -1, 1, 1, 1, 1]), joints.flatten(2)], dim=2)


class BothWays(nn.Module):
    """Nodes -> [N, 4, 2 EMBEDDING]: of the scene, then of its mirror image, so that awareness can treat them alike."""

    def __init__(self, kind: Literal["ours", "printed"]) -> None:
        super().__init__()
        self.autoencoder = GraphAutoencoder() if kind == "ours" else PrintedAutoencoder()

    def forward(self, nodes: Tensor) -> Tensor:
        return torch.cat([self.autoencoder(nodes), self.autoencoder(mirrored(nodes))], dim=2)

    def loss(self, nodes: Tensor) -> Tensor:
        half = len(nodes) // 2
        return self.autoencoder.loss(torch.cat([nodes[:half], mirrored(nodes[half:])]))
