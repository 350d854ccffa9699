"""The first blocks of a vision transformer, with a head that says whether a box holds a person."""

from typing import Any

import numpy as np
import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from skyaid_training.recipe import VerifierRecipe

EMBEDDING_SIZE = 64


class VerifierNet(nn.Module):
    """uint8 [N, S, S, 4] -> logits [N], and features [N, 2 W]: the class token, and the mean of the box's patches."""

    mean: Tensor
    inverse_std: Tensor
    projection: Tensor  # from the features to the embedding; it is set on export

    def __init__(self, recipe: VerifierRecipe, pretrained: bool = False) -> None:
        super().__init__()
        backbone: Any = timm.create_model(recipe.backbone, pretrained=pretrained, img_size=recipe.crop_px)
        backbone.blocks, backbone.norm, backbone.head = backbone.blocks[: recipe.blocks], nn.Identity(), nn.Identity()
        backbone.requires_grad_(False).blocks[recipe.frozen_blocks :].requires_grad_(True)
        self.backbone, self.frozen_blocks, config = backbone, recipe.frozen_blocks, backbone.pretrained_cfg
        self.register_buffer("mean", 255 * torch.tensor(config["mean"]).view(1, 3, 1, 1))
        self.register_buffer("inverse_std", 1 / (255 * torch.tensor(config["std"]).view(1, 3, 1, 1)))
        self.register_buffer("projection", torch.zeros(2 * backbone.embed_dim, EMBEDDING_SIZE))
        self.in_box = nn.Parameter(torch.zeros(backbone.embed_dim))
        self.norm = nn.LayerNorm(backbone.embed_dim, elementwise_affine=False)
        # A few features are far larger than the rest. Unless they are standardised, the head learns too slowly.
        self.standardise = nn.BatchNorm1d(2 * backbone.embed_dim, affine=False, momentum=0.02)
        self.head = nn.Linear(2 * backbone.embed_dim, 1)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        backbone, planes = self.backbone, pixels.flatten(0, -4).permute(0, 3, 1, 2).float()
        share = functional.avg_pool2d(planes[:, 3:] / 255, backbone.patch_embed.patch_size).flatten(1)[..., None]
        share = functional.pad(share, (0, 0, backbone.num_prefix_tokens, 0))
        tokens = backbone._pos_embed(backbone.patch_embed((planes[:, :3] - self.mean) * self.inverse_std))
        tokens = backbone.blocks[: self.frozen_blocks](tokens) + share * self.in_box
        tokens = self.norm(backbone.blocks[self.frozen_blocks :](tokens))
        features = torch.cat([tokens[:, 0], (tokens * share).sum(dim=1) / share.sum(dim=1)], dim=1)
        features = self.standardise(features.float())
        return self.head(features)[:, 0].float(), features

    @torch.no_grad()
    def features_of(self, crops: np.ndarray) -> Tensor:
        self.eval()
        return torch.cat([self(batch)[1] for batch in torch.from_numpy(crops).split(32)])
