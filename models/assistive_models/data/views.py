"""Views of a photo, each a 3x3 matrix from the unit square of the view to the photo's pixels."""

import cv2
import numpy as np

UNIT_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)


def downward_view(ground: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Imitates a camera that looks down at some of the pixels of the mask `ground`.

    Seen from above, ground is less foreshortened, so a low, wide patch is stretched to fill the view.
    """
    height, width = ground.shape
    rows, columns = np.nonzero(ground[::4, ::4])
    nearness = (rows - rows.min() + 1.0) ** 2
    pick = rng.choice(len(rows), p=nearness / nearness.sum())
    tall = height * rng.uniform(0.16, 0.45)
    near_width = min(tall * rng.uniform(1.3, 2.6), width * 0.75)
    far_width = near_width * rng.uniform(0.65, 1.25)
    shear = near_width * rng.uniform(-0.2, 0.2)
    corners = np.array([[shear - far_width / 2, -tall], [shear + far_width / 2, -tall],
                        [near_width / 2, 0], [-near_width / 2, 0]])  # fmt: skip
    corners += (columns[pick] * 4, rows[pick] * 4 + tall * 0.35)
    corners -= np.maximum(corners.max(0) - (width - 1, height - 1), 0)
    corners -= np.minimum(corners.min(0), 0)
    return cv2.getPerspectiveTransform(UNIT_SQUARE, corners.astype(np.float32))


def cropped_view(
    shape: tuple[int, ...], extent_px: tuple[float, float], roll_deg: float, rng: np.random.Generator
) -> np.ndarray:
    """A window of `extent_px` (width, height) at a random place."""
    size, extent = np.array(shape[1::-1], float), np.array(extent_px)
    slack = np.abs(size - extent) / 2
    # Drawing past the limits and clipping shows the photo's edges as often as its middle.
    centre = size / 2 + np.clip(rng.uniform(-1.3, 1.3, 2), -1, 1) * slack
    roll = np.radians(roll_deg)
    turn = np.array([[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]])
    corners = (UNIT_SQUARE - 0.5) * extent @ turn + centre
    return cv2.getPerspectiveTransform(UNIT_SQUARE, corners.astype(np.float32))


def mirrored(view: np.ndarray) -> np.ndarray:
    return view @ np.array([[-1, 0, 1], [0, 1, 0], [0, 0, 1]])


def render_view(
    image: np.ndarray, view: np.ndarray, size: tuple[int, int], *, smooth: bool, outside: int = 0
) -> np.ndarray:
    """`image` through `view` at `size` (width, height). Views of any size cover the same pixels."""
    width, height = size
    from_pixels = np.array([[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]])
    to_centres = np.array([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]])
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST)
    return cv2.warpPerspective(image, to_centres @ view @ from_pixels, size, flags=flags, borderValue=(outside,) * 4)
