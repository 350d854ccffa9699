"""Which anchors answer for which box, and the focal and box losses over them."""

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import box_convert, box_iou, generalized_box_iou_loss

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
        matches = [self._match(*image) for image in zip(boxes.detach(), logits.detach(), labels, strict=True)]
        target, counted, truth = (torch.stack(part) for part in zip(*matches, strict=True))
        weight = self.weight.to(target.device)
        total = (target * weight).sum().clamp(min=1)
        focal = functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
        focal = focal * (logits.sigmoid() - target).square() * counted * weight
        quality = (target * weight).amax(dim=2)
        hit = quality > 0
        fit = self.box_fit(boxes[hit], truth[hit][:, :4])
        fit = psych_loss(self.box_loss, fit, boxes[hit], truth[hit][:, :4], truth[hit][:, 5])
        return {"class": focal.sum() / total, "box": BOX_WEIGHT * (fit * quality[hit]).sum() / total}

    def _match(self, boxes: Tensor, logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For each anchor: the score to learn, whether its class loss counts, and the label that it answers for."""
        centres, range_px = self.centres.to(boxes.device), self.range_px.to(boxes.device)
        half = (labels[:, 2:4] - labels[:, :2]) / 2
        offset = (centres - (labels[:, :2] + half)[:, None]).abs()
        inside = (offset <= half.clamp(min=MIN_REACH_PX)[:, None]).all(dim=2)
        kind = labels[:, KIND]
        counted = ~inside[kind == IGNORE].any(dim=0)[:, None].repeat(1, 2)
        counted[:, PERSON] &= ~inside[kind == PEOPLE_UNLABELLED].any(dim=0)
        target, real = torch.zeros_like(logits), kind <= DRONE
        if not real.any():
            return target, counted, boxes.new_zeros(len(boxes), labels.shape[1])

        labels, size_px, class_id = labels[real], 2 * half[real].amax(dim=1, keepdim=True), kind[real].long()
        allowed = inside[real] & (size_px >= range_px[:, 0]) & (size_px <= range_px[:, 1])
        iou = box_iou(labels[:, :4], boxes).clamp(min=0.02) * allowed
        merit = logits.sigmoid().T[class_id].sqrt() * iou**4
        chosen = allowed & (merit >= merit.topk(ANCHORS_PER_BOX, dim=1).values[:, -1:])
        owner = (iou * chosen).argmax(dim=0)
        chosen &= owner == torch.arange(len(labels), device=boxes.device)[:, None]
        merit = merit * chosen
        # The root of IoU: one pixel costs a small person much overlap, and should not cost them as much score.
        best = (iou * chosen).amax(dim=1, keepdim=True).sqrt()
        quality = (merit / merit.amax(dim=1, keepdim=True).clamp(min=1e-12) * best).amax(dim=0)
        target.scatter_(1, class_id[owner, None], quality[:, None])
        return target, counted | (target > 0), labels[owner]


def _smooth_l1(xyxy: Tensor, true_xyxy: Tensor) -> Tensor:
    """Over the centre's offset in box sizes and the logarithm of the size, as in RetinaNet."""
    box, truth = box_convert(xyxy, "xyxy", "cxcywh"), box_convert(true_xyxy, "xyxy", "cxcywh")
    offsets = torch.cat([(box[:, :2] - truth[:, :2]) / truth[:, 2:], (box[:, 2:] / truth[:, 2:]).log()], dim=1)
    return functional.smooth_l1_loss(offsets, torch.zeros_like(offsets), reduction="none", beta=0.1).sum(dim=1)
