"""Which anchors answer for which box, and the focal and box losses over them."""

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import box_convert, generalized_box_iou_loss

from skyaid.models.classes import DRONE, PERSON
from skyaid_training.detector.psych import BoxFit, BoxLoss, psych_loss
from skyaid_training.detector.retinanet import cell_centres
from skyaid_training.detector.scenes import IGNORE, KIND, PEOPLE_UNLABELLED
from skyaid_training.pyramid import STRIDES

LEVEL_RANGE_PX = ((0, 96), (40, 200), (96, 1e4))  # the longer side of the boxes that each level may answer for
LEVEL_WEIGHT = (1.0, 2.5, 4.0)  # a tile holds a crowd of small people or one large, who would be drowned out
MIN_REACH_PX = 6.5  # so that a person thinner than a cell still has anchors
ANCHORS_PER_BOX = 8
BOX_WEIGHT = 2.0


class DetectorLoss:
    """Anchors are matched by how well they already score and fit a box (Feng et al., TOOD, 2021).

    RetinaNet's fixed IoU match leaves most people under 20 px without an anchor.
    """

    def __init__(self, tile_px: int, box_loss: BoxLoss, box_fit: BoxFit = "giou") -> None:
        self.box_loss, self.box_fit = box_loss, generalized_box_iou_loss if box_fit == "giou" else _smooth_l1
        levels = [cell_centres(tile_px // stride, tile_px // stride, stride) for stride in STRIDES]
        self.centres = torch.cat(levels)
        cells = torch.tensor([len(level) for level in levels])
        self.range_px = torch.tensor(LEVEL_RANGE_PX).repeat_interleave(cells, dim=0)
        self.weight = torch.tensor(LEVEL_WEIGHT).repeat_interleave(cells)[:, None]

    def __call__(self, outputs: tuple[Tensor, Tensor], labels: list[Tensor]) -> dict[str, Tensor]:
        boxes, logits = outputs
        target, counted, truth = self._match(boxes.detach(), logits.detach(), labels)
        weight = self.weight.to(target.device)
        total = (target * weight).sum().clamp(min=1)
        focal = functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
        focal = focal * (logits.sigmoid() - target).square() * counted * weight
        quality = (target * weight).amax(dim=2)
        hit = quality > 0
        fit = self.box_fit(boxes[hit], truth[hit][:, :4])
        fit = psych_loss(self.box_loss, fit, boxes[hit], truth[hit][:, :4], truth[hit][:, 5])
        return {"class": focal.sum() / total, "box": BOX_WEIGHT * (fit * quality[hit]).sum() / total}

    def _match(self, boxes: Tensor, logits: Tensor, by_tile: list[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        """For each anchor: the score to learn, whether its class loss counts, and the label that it answers for.

        The labels of the whole batch are matched at once, as rows against the anchors of their own tiles.
        """
        centres, range_px = self.centres.to(boxes.device), self.range_px.to(boxes.device)
        labels = torch.cat(by_tile)
        tile = torch.repeat_interleave(torch.tensor([len(rows) for rows in by_tile])).to(boxes.device)

        def highest(values: Tensor) -> Tensor:
            """[labels, anchors] -> [tiles, anchors]."""
            index = tile[:, None].expand_as(values)
            return boxes.new_zeros(boxes.shape[:2]).scatter_reduce(0, index, values.float(), "amax")

        half, kind = (labels[:, 2:4] - labels[:, :2]) / 2, labels[:, KIND, None]
        offset = (centres - (labels[:, :2] + half)[:, None]).abs()
        inside = (offset <= half.clamp(min=MIN_REACH_PX)[:, None]).all(dim=2)
        counted = (highest(inside & (kind == IGNORE)) == 0)[..., None].repeat(1, 1, 2)
        counted[..., PERSON] &= highest(inside & (kind == PEOPLE_UNLABELLED)) == 0

        size_px, class_id = 2 * half.amax(dim=1, keepdim=True), kind[:, 0].clamp(max=DRONE).long()
        allowed = inside & (kind <= DRONE) & (size_px >= range_px[:, 0]) & (size_px <= range_px[:, 1])
        iou = _iou(labels[:, None, :4], boxes[tile]).clamp(min=0.02) * allowed
        merit = logits[tile, :, class_id].sigmoid().sqrt() * iou**4
        chosen = allowed & (merit >= merit.topk(ANCHORS_PER_BOX, dim=1).values[:, -1:])
        number = torch.arange(1, len(labels) + 1, device=boxes.device)[:, None]
        owner = highest(number * (chosen & (iou == highest(iou * chosen)[tile]))).long()  # 0 for none
        chosen = owner[tile] == number
        merit = merit * chosen
        # The root of IoU: one pixel costs a small person much overlap, and should not cost them as much score.
        best = (iou * chosen).amax(dim=1, keepdim=True).sqrt()
        quality = highest(merit / merit.amax(dim=1, keepdim=True).clamp(min=1e-12) * best)
        truth = functional.pad(labels, (0, 0, 1, 0))[owner]
        target = functional.one_hot(truth[..., KIND].long(), 2) * quality[..., None]
        return target, counted | (target > 0), truth


def _iou(a_xyxy: Tensor, b_xyxy: Tensor) -> Tensor:
    """Of boxes that broadcast against each other."""
    shared_wh = torch.minimum(a_xyxy[..., 2:], b_xyxy[..., 2:]) - torch.maximum(a_xyxy[..., :2], b_xyxy[..., :2])
    shared = shared_wh.clamp(min=0).prod(dim=-1)
    return shared / (sum((xyxy[..., 2:] - xyxy[..., :2]).prod(dim=-1) for xyxy in (a_xyxy, b_xyxy)) - shared)


def _smooth_l1(xyxy: Tensor, true_xyxy: Tensor) -> Tensor:
    """Over the centre's offset in box sizes and the logarithm of the size, as in RetinaNet."""
    box, truth = box_convert(xyxy, "xyxy", "cxcywh"), box_convert(true_xyxy, "xyxy", "cxcywh")
    offsets = torch.cat([(box[:, :2] - truth[:, :2]) / truth[:, 2:], (box[:, 2:] / truth[:, 2:]).log()], dim=1)
    return functional.smooth_l1_loss(offsets, torch.zeros_like(offsets), reduction="none", beta=0.1).sum(dim=1)
