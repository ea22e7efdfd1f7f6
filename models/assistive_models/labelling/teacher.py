"""The teacher: a small head on frozen DINOv2 features, trained on partial labels."""

import threading
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from assistive.classes import CLASSES
from assistive_models.data.photos import Photo
from assistive_models.data.views import downward_view, render_view
from assistive_models.hardware import fast_precision, on_every_core, training_device
from assistive_models.labelling.allowed import allowed_classes
from assistive_models.labelling.backbone import PATCH_PX, Backbone
from assistive_models.labelling.outliner import Outliner, Thing
from assistive_models.networks.normalise import normalise_rgb
from assistive_models.recipe import TeacherRecipe

PATCHES, QUICK_PATCHES = 40 * 30, 24 * 18
DOWNWARD_SIZE = (20 * PATCH_PX, 15 * PATCH_PX)
CELLS_PER_PATCH = 4
PHOTOS_PER_STEP = 4
RARE = ("pole", "door", "fence", "bus", "truck", "bicycle", "motorcycle", "dog", "traffic_light", "sidewalk")


def _block(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2), nn.GELU())


class Head(nn.Module):
    """Classifies patches, then sharpens the edges with the photo's own colours."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.reduce = nn.Sequential(nn.Dropout2d(0.1), _block(channels, 160, 1))
        self.mix = _block(160, 160, 3)
        self.coarse = nn.Conv2d(160, len(CLASSES), 1)
        self.spread = nn.Sequential(nn.Conv2d(160, 32 * 4, 1), nn.PixelShuffle(2))
        self.colour = _block(3, 32, 3)
        self.fine = nn.Sequential(_block(32, 32, 3), nn.Conv2d(32, len(CLASSES), 1))

    def forward(self, features: Tensor, small_rgb: Tensor) -> Tensor:
        """Features (1, C, h, w) and the photo (1, 4h, 4w, 3) to logits (1, classes, 4h, 4w)."""
        patches = self.reduce(features)
        patches = patches + self.mix(patches)
        detail = functional.interpolate(self.spread(patches), scale_factor=2.0, mode="bilinear")
        coarse = functional.interpolate(self.coarse(patches), scale_factor=4.0, mode="bilinear")
        return coarse + self.fine(detail + self.colour(normalise_rgb(small_rgb)))


@dataclass(frozen=True)
class Lesson:
    features: Tensor
    small_rgb: Tensor
    allowed_percent: Tensor


class Teacher:
    """Keeps its head and each photo's features in `folder`, so a stopped run resumes."""

    def __init__(self, recipe: TeacherRecipe, folder: Path) -> None:
        self._backbone = Backbone(recipe.backbone)
        self._patches = QUICK_PATCHES if recipe.quick else PATCHES
        self._folder = folder
        self._one_at_a_time = threading.Lock()
        self.head_path = folder / "head.safetensors"

    @cached_property
    def _head(self) -> Head:
        weights = load_file(self.head_path)
        head = Head(weights["reduce.1.0.weight"].shape[1])
        head.load_state_dict(weights)
        return head.eval().to(training_device())

    @torch.no_grad()
    def features(self, rgb: np.ndarray, key: str, patches: int) -> Tensor:
        """(1, C, h, w): the middle and last layers, each normalised."""
        path = self._folder / f"{key}.safetensors"
        if not path.exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            scale = (patches / (rgb.shape[0] * rgb.shape[1])) ** 0.5
            columns, rows = (round(side * scale) for side in rgb.shape[1::-1])
            with self._one_at_a_time:
                tokens = torch.cat(self._backbone.layers(torch.from_numpy(rgb)[None], rows, columns), -1)
            save_file({"tokens": tokens.half().cpu()}, path.with_suffix(".part"))
            path.with_suffix(".part").rename(path)
        return load_file(path)["tokens"].permute(0, 3, 1, 2)

    @torch.no_grad()
    def probabilities(self, rgb: np.ndarray, key: str) -> np.ndarray:
        """(H, W, classes) at the photo's size."""
        features = self.features(rgb, key, self._patches).to(training_device()).float()
        with self._one_at_a_time:
            logits = self._head(features, _small(rgb, features).to(training_device()))
        cells = logits[0].softmax(0).permute(1, 2, 0).contiguous().cpu().numpy()
        return cv2.resize(cells, rgb.shape[1::-1])

    def train(self, photos: list[Photo], outliner: Outliner, epochs: int) -> None:
        rng = np.random.default_rng(0)
        torch.manual_seed(0)
        by_photo = on_every_core(lambda photo: self._lessons(photo, outliner.things(photo)), photos, "teacher features")
        lessons = [lesson for own in by_photo for lesson in own]
        device = training_device()
        head = Head(lessons[0].features.shape[1]).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        order = np.concatenate([rng.permutation(len(lessons)) for _ in range(epochs)])
        optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, 2e-3, total_steps=len(order) // PHOTOS_PER_STEP + 1, pct_start=0.1
        )
        for count, index in enumerate(tqdm(order, "teacher head"), 1):
            lesson = lessons[index]
            with fast_precision():
                logits = head(lesson.features.to(device).float(), lesson.small_rgb.to(device))
            partial_label_loss(logits[0].float().permute(1, 2, 0), lesson.allowed_percent.to(device) / 100).backward()
            if count % PHOTOS_PER_STEP == 0:
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
        save_file({name: value.contiguous() for name, value in head.state_dict().items()}, self.head_path)

    def _lessons(self, photo: Photo, things: list[Thing]) -> list[Lesson]:
        """The photo itself, and a downward view of each kind of paving that its label is sure of."""
        rgb, rng = photo.rgb(), np.random.default_rng(zlib.crc32(photo.key.encode()))
        halved = [Thing(box, mask[::2, ::2]) for box, mask in things]
        allowed = allowed_classes(photo, photo.labels(rgb.shape)[0][::2, ::2], halved)
        percent = (allowed * 100).round().astype(np.uint8)
        lessons = [_lesson(self.features(rgb, photo.key, self._patches), rgb, percent)]
        for name in ("road", "sidewalk", "crosswalk") if photo.about.downward_share else ():
            ground = (percent[..., CLASSES.index(name)] == 100) & (percent[..., :3].sum(-1) < 200)
            if ground.mean() > 0.03:
                view = downward_view(ground, rng)
                seen = render_view(rgb, np.diag([2, 2, 1]) @ view, DOWNWARD_SIZE, smooth=True)
                features = self.features(seen, f"{photo.key}-{name}", 20 * 15)
                planes = [render_view(p, view, DOWNWARD_SIZE, smooth=False) for p in cv2.split(percent)]
                lessons.append(_lesson(features, seen, cv2.merge(planes)))
        return lessons


def partial_label_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Minus the log of the probability given to allowed classes. Both are (H, W, classes)."""
    likelihood = (logits.softmax(-1) * allowed).sum(-1)
    expected = allowed == 1
    rare = expected[..., [CLASSES.index(name) for name in RARE]].any(-1) & (expected.sum(-1) == 1)
    weight = (1 + rare) * (allowed.amax(-1) > 0)
    return -(weight * likelihood.clamp_min(1e-6).log()).mean()


def _small(rgb: np.ndarray, features: Tensor) -> Tensor:
    size = (features.shape[3] * CELLS_PER_PATCH, features.shape[2] * CELLS_PER_PATCH)
    return torch.from_numpy(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA))[None]


def _lesson(features: Tensor, rgb: np.ndarray, allowed_percent: np.ndarray) -> Lesson:
    small = _small(rgb, features)
    cells = cv2.resize(allowed_percent, (small.shape[2], small.shape[1]), interpolation=cv2.INTER_NEAREST_EXACT)
    return Lesson(features, small, torch.from_numpy(cells))
