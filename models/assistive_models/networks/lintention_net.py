"""The Panoptic Lintention Net of Mao et al. 2021: Mask R-CNN and a semantic branch on one ResNet-50 FPN."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.detection import MaskRCNN
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone
from torchvision.models.detection.image_list import ImageList
from torchvision.ops import FrozenBatchNorm2d

from assistive_models.networks.layers import class_outputs
from assistive_models.networks.normalise import normalise_rgb
from assistive_models.networks.semantic_branch import FPN_STRIDES, SemanticBranch

Regions = list[dict[str, Tensor]]  # For each photo, in torchvision's form.


class LintentionNet(nn.Module):
    """The semantic branch has a class for each kind of stuff, and one for all things."""

    def __init__(self, stuff_count: int, thing_count: int, branch: str, regions_per_photo: int = 512) -> None:
        super().__init__()
        backbone = resnet_fpn_backbone(backbone_name="resnet50", weights=None, norm_layer=FrozenBatchNorm2d)
        self.detector = MaskRCNN(
            backbone, 1 + thing_count, box_batch_size_per_image=regions_per_photo,
            rpn_post_nms_top_n_train=4 * regions_per_photo, box_score_thresh=0.3,
        )  # fmt: skip
        self.branch = SemanticBranch(branch, stuff_count + 1)
        self._thing_count = thing_count
        for name, buffer in backbone.named_buffers():
            if name.endswith("bn3.weight"):  # Frozen and untrained, the blocks would blow up.
                buffer.fill_(0.1)

    def load_imagenet(self, timm_name: str) -> None:
        weights = timm.create_model(timm_name, pretrained=True, num_classes=0).state_dict()
        self.detector.backbone.body.load_state_dict(weights)

    def forward(self, rgb: Tensor, truth: Regions | None = None) -> tuple[Tensor, Regions, dict[str, Tensor]]:
        """Semantic logits, with the detections when evaluating or Mask R-CNN's losses when training."""
        height, width = map(int, rgb.shape[1:3])
        pictures = ImageList(normalise_rgb(rgb), [(height, width)] * int(rgb.shape[0]))
        levels = self.detector.backbone(pictures.tensors)
        proposals, proposal_losses = self.detector.rpn(pictures, levels, truth)
        found, region_losses = self.detector.roi_heads(levels, proposals, pictures.image_sizes, truth)
        return self.branch(list(levels.values())[: len(FPN_STRIDES)]).float(), found, proposal_losses | region_losses

    def outputs(self, rgb: Tensor, depth_m: Tensor, streams: Tensor) -> dict[str, Tensor]:
        """The class for all things takes the place of the first thing. Cells of no instance stay so, and are void."""
        logits, (found,), _ = self(rgb)
        logits = functional.pad(functional.avg_pool2d(logits, 2), (0, 0, 0, 0, 0, self._thing_count - 1), value=-1e4)
        size = torch.tensor([int(rgb.shape[2]), int(rgb.shape[1])] * 2)
        return class_outputs(logits) | {
            "boxes": (found["boxes"] / size)[None], "masks": found["masks"].transpose(0, 1),
            "labels": found["labels"][None] - 1, "scores": found["scores"][None],
        }  # fmt: skip
