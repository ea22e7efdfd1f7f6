"""Changes of light and optics that a worn camera meets: night, shadow, glare, blur and grain."""

import cv2
import numpy as np

from assistive.simulation.sensor import smooth_noise

LUMA = np.array([0.299, 0.587, 0.114])


def relit(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    night = rng.random() < 0.07
    saturation = 0.0 if rng.random() < 0.04 else rng.uniform(0.55, 1.45)
    rgb = cv2.transform(rgb, saturation * np.eye(3) + (1 - saturation) * LUMA)
    gain = np.exp(rng.normal(0, 0.18) + rng.normal(0, 0.18 if night else 0.05, 3)) * (0.45 if night else 1)
    gamma = np.exp(rng.normal(0.35 if night else 0, 0.2))
    haze = rng.uniform(0, 0.2) if rng.random() < 0.2 else 0
    curve = haze + (1 - haze) * gain * np.linspace(0, 1, 256)[:, None, None] ** gamma
    rgb = cv2.LUT(rgb, (curve.clip(0, 1) * 255).astype(np.uint8))
    if rng.random() < 0.12:
        edge = (smooth_noise(rng, rgb.shape, int(rng.integers(3, 9))) * rng.uniform(2, 12)).clip(0, 1)
        rgb = (rgb * (1 - rng.uniform(0.2, 0.55) * edge)[..., None]).astype(np.uint8)
    if rng.random() < 0.06:
        glare = (smooth_noise(rng, rgb.shape, 3).clip(0, 1.6) ** 2 * 75).astype(np.uint8)
        rgb = cv2.add(rgb, cv2.merge([glare] * 3))
    if rng.random() < 0.15:
        streak = np.zeros((7, 7), np.float32)
        end = rng.integers(-3, 4, 2)
        cv2.line(streak, (3 - end).tolist(), (3 + end).tolist(), 1)
        rgb = cv2.filter2D(rgb, -1, streak / streak.sum())
    elif rng.random() < 0.25:  # Phones sharpen, and most training views are enlarged and soft.
        amount = rng.uniform(0.5, 2)
        rgb = cv2.addWeighted(rgb, 1 + amount, cv2.blur(rgb, (3, 3)), -amount, 0)
    if night or rng.random() < 0.2:
        grain = rng.integers(0, int(rng.integers(6, 28)), rgb.shape[:2], np.uint8)
        rgb = cv2.addWeighted(rgb, 1, cv2.merge([grain] * 3), 1, -float(grain.mean()))
    return rgb
