"""Image augmentation for training: geometric transforms, changes of light, blur, and pasted objects."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..core.frame import Pixels
from .data import AnnotatedObject

Matrix = NDArray[np.float64]

GREY = np.tile([0.114, 0.587, 0.299], (3, 1))
"""The 3x3 colour transform that turns a BGR image grey."""


def placement(annotated: AnnotatedObject, centre: tuple[float, ...], linear: Matrix) -> Matrix:
    """The 2x3 affine transform that applies `linear` about the object's centre, and moves that centre to `centre`."""
    return np.column_stack([linear, np.asarray(centre) - linear @ annotated.box.centre])


def for_opencv(matrix: Matrix) -> Matrix:
    """Converts an affine transform of box coordinates to one of pixel indices, which lie half a pixel off."""
    return np.column_stack([matrix[:, :2], matrix[:, 2] + matrix[:, :2].sum(1) / 2 - 0.5])


def rotation(angle: float) -> Matrix:
    """The 2x2 matrix that rotates by `angle` radians."""
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def outline(annotated: AnnotatedObject) -> Matrix:
    """The object's polygon or, if it has none, a rounded rectangle that fills its box."""
    if annotated.outline is not None:
        return annotated.outline.astype(float)
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(np.sign(circle) * np.abs(circle) ** 0.7 * annotated.box[2:] / 2 + annotated.box.centre)


def paste(canvas: Pixels, annotated: AnnotatedObject, matrix: Matrix, colours: Matrix | None = None) -> Pixels:
    """Cuts the object out along its outline, and draws it on `canvas` through the affine transform `matrix`.

    `colours` is an optional colour transform for the object. Returns the mask of the pixels that it covers.
    """
    mask = np.zeros(canvas.shape[:2], np.uint8)
    points = cv2.transform(outline(annotated)[None], matrix)[0]
    cv2.fillPoly(mask, [np.round(points - 0.5).astype(np.int32)], (1,))
    x, y, width, height = cv2.boundingRect(mask)
    if width:
        local = for_opencv(matrix) - [[0, 0, x], [0, 0, y]]
        sprite = cv2.warpAffine(annotated.image, local, (width, height), borderMode=cv2.BORDER_REPLICATE)
        if colours is not None:
            sprite = cv2.transform(sprite, colours)
        area = np.s_[y : y + height, x : x + width]
        alpha = cv2.blur(mask[area].astype(np.float32), (2, 2))
        canvas[area] = cv2.blendLinear(sprite, canvas[area], alpha, 1 - alpha)
    return mask


def lighting(rng: Generator, strength: float) -> Matrix:
    """Draws a 3x4 colour transform that changes exposure, contrast, white balance and saturation."""
    saturation = np.exp(rng.normal(0, 0.2 * strength))
    gain = np.exp(rng.normal(0, 0.2 * strength) + rng.normal(0, 0.04 * strength, 3))
    contrast = np.exp(rng.normal(0, 0.15 * strength))
    linear = (saturation * np.eye(3) + (1 - saturation) * GREY) * gain[:, None] * contrast
    return np.column_stack([linear, gain * 110 * (1 - contrast)])


def other_colours(rng: Generator) -> Matrix:
    """Draws a 3x3 colour transform that makes a copy of a target look as if it were dressed in other colours."""
    gains = np.diag(np.exp(rng.choice([-1, 1], 3) * rng.uniform(0.25, 0.6, 3)))
    return np.asarray(gains[rng.permutation(3)])


def degrade(image: Pixels, rng: Generator) -> Pixels:
    """At random, adds motion blur, defocus, glare or JPEG artefacts to the image, or returns it as it is."""
    choice = rng.random()
    if choice < 0.12:
        kernel = np.zeros((9, 9), np.float32)
        dx, dy = rng.integers(-4, 5, 2).tolist()
        cv2.line(kernel, (4 - dx, 4 - dy), (4 + dx, 4 + dy), (1,))
        return cv2.filter2D(image, -1, kernel / kernel.sum())
    if choice < 0.24:
        return cv2.GaussianBlur(image, (0, 0), rng.uniform(0.5, 1.5))
    if choice < 0.32:
        glare = (rng.random((4, 4, 1)) ** 3 * rng.uniform(120, 220) * rng.uniform(0.6, 1, 3)).astype(np.uint8)
        return cv2.add(image, cv2.resize(glare, image.shape[1::-1], interpolation=cv2.INTER_CUBIC))
    if choice < 0.42:
        encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(15, 60))])[1]
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return image
