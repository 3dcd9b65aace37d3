"""The file of a saved target. It holds the target as pixels, so that it works with any weights.

The file is a zip of NumPy arrays without pickles, as `numpy.savez` writes. docs/python.md describes the arrays.
"""

from __future__ import annotations

import math
import os
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.files import replacing
from ..core.frame import Pixels
from ..core.geometry import Box
from .networks import Vectors
from .shapes import CROP_SIZE

FORMAT = 1
MAX_CROPS = 64
CROP_SHAPE = (CROP_SIZE[1], CROP_SIZE[0], 3)
MAX_BYTES = 2 * 2**20
"""A file is refused if it, or what it unpacks to, is larger than this. The most crops take 1.5 MiB."""


class SavedTarget(NamedTuple):
    """What is needed to recognise a target in other footage."""

    crops: Pixels
    """Views of the target, as BGR bytes (N, 128, 64, 3). The first is from the box that the user chose."""
    is_person: bool
    box: Box
    """The target's last box, in units of the image's height. A search for an object starts at this place and size."""
    embeddings: Vectors
    """The embedding of the first crop, and then those of other people and things that were seen near the target.

    They are used only if the first crop still gives the same embedding, which shows that the weights are the same.
    """


def write_target(path: Path, target: SavedTarget) -> None:
    """Writes the file, which nobody but its owner can read at any time."""
    with replacing(path) as draft, open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        np.savez_compressed(file, format=FORMAT, **target._asdict())  # type: ignore[arg-type]


def read_target(path: Path) -> SavedTarget:
    """Reads the file, or raises an `InputError` that says what is wrong with it."""
    try:
        arrays = _read_arrays(path)
        if (version := int(arrays["format"])) == FORMAT:
            return _checked(
                arrays["crops"], bool(arrays["is_person"]), Box(*map(float, arrays["box"])), arrays["embeddings"]
            )
    except OSError as error:
        raise InputError(f"cannot read the saved target {path}: {error.strerror or error}") from None
    except KeyError as error:
        raise InputError(f"{path} is not a saved target: it lacks the array {error}") from None
    except Exception as error:  # The readers of zip, zlib and NumPy share no narrower base class.
        raise InputError(f"{path} is not a saved target, or it is cut short or damaged: {error}") from None
    raise InputError(f"{path} has target format {version}, and this release reads {FORMAT}: upgrade the package")


def _read_arrays(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES or not path.is_file():
        raise ValueError(f"it must be a file of at most {MAX_BYTES // 2**20} MiB")
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES // 2**20} MiB")
    with np.load(path, allow_pickle=False) as arrays:
        return dict(arrays)


def _checked(crops: Pixels, is_person: bool, box: Box, embeddings: Vectors) -> SavedTarget:
    if crops.dtype != np.uint8 or crops.shape[1:] != CROP_SHAPE or not 1 <= len(crops) <= MAX_CROPS:
        raise ValueError(f"its crops are {crops.dtype} of shape {crops.shape}")
    if not all(map(math.isfinite, box)) or min(box.width, box.height) <= 0:
        raise ValueError(f"its box is {box}")
    if embeddings.ndim != 2 or not len(embeddings) or not (np.abs(embeddings) <= 1).all():
        raise ValueError("its embeddings are not rows of unit vectors")
    return SavedTarget(np.ascontiguousarray(crops), is_person, box, embeddings.astype(np.float32))
