"""Reads the zips of training images: annotated photos in `stills/`, and crops of known people in `people/`."""

from __future__ import annotations

import json
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from ..core.errors import InputError
from ..core.frame import Pixels
from ..core.geometry import MIN_SIDE, Box
from ..datasets.paths import IMAGE_SUFFIXES
from .data import DATA, AnnotatedObject, training_folders

UNKNOWN_PEOPLE = ("-1", "0000")
"""Market-1501 files its false detections under these names."""


class Photo(NamedTuple):
    image: Pixels
    objects: list[AnnotatedObject]


def find_zips(roots: Sequence[Path], kind: str) -> list[Path]:
    """Returns the zips in each root's folder `kind`, which is `stills` or `people`."""
    return [path for folder in training_folders(roots, kind) for path in sorted(folder.glob("*.zip"))]


def load_stills(roots: Sequence[Path]) -> list[list[AnnotatedObject]]:
    """Returns, for each photo in `stills/` that has any, the objects on which a tracker can be trained."""
    photos = (photo for path in find_zips(roots, "stills") for photo in read_photos(path))
    return [objects for photo in photos if (objects := list(filter(_can_be_tracked, photo.objects)))]


def read_photos(path: Path) -> list[Photo]:
    """Reads a zip of images with a `boxes.json`."""
    with _open_zip(path, "images with a boxes.json") as archive:
        listed = json.loads(archive.read("boxes.json"))
        images = _decode_all(archive, list(listed))
        return [
            Photo(image, [_annotated_object(image, fields) for fields in objects])
            for image, objects in zip(images, listed.values(), strict=True)
        ]


def read_person_crops(path: Path) -> list[list[AnnotatedObject]]:
    """Reads a zip of crops named `PERSON_anything.jpg`, and returns the crops of each person who has two or more."""
    people = defaultdict(list)
    with _open_zip(path, "crops of people") as archive:
        files = [PurePosixPath(name) for name in archive.namelist() if name.lower().endswith(IMAGE_SUFFIXES)]
        files = [file for file in files if not file.name.startswith(".")]
        for file, image in zip(files, _decode_all(archive, list(map(str, files))), strict=True):
            whole = Box(0, 0, image.shape[1], image.shape[0])
            people[file.stem.partition("_")[0]].append(AnnotatedObject(image, whole, "person"))
    return [crops for name, crops in people.items() if len(crops) > 1 and name not in UNKNOWN_PEOPLE]


def upright_people(objects: Iterable[AnnotatedObject]) -> list[AnnotatedObject]:
    """Returns the people who stand or walk, and who are large enough to be told apart."""
    return [one for one in objects if one.label == "person" and one.box.height > max(2 * one.box.width, 45)]


def _can_be_tracked(one: AnnotatedObject) -> bool:
    return one.label != "crowd" and min(one.box[2:]) >= MIN_SIDE and one.box.size >= DATA.min_object_pixels


@contextmanager
def _open_zip(path: Path, content: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path} is not a zip of {content}: {error}") from None


def _decode_all(archive: zipfile.ZipFile, names: Sequence[str]) -> list[Pixels]:
    def decode(name: str, data: bytes) -> Pixels:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) if data else None
        if image is None:
            raise ValueError(f"{name} is not an image")
        return image

    with ThreadPoolExecutor() as pool:
        images = pool.map(decode, names, map(archive.read, names))
        return list(tqdm(images, Path(str(archive.filename)).name, len(names), False, unit="image", disable=None))


def _annotated_object(image: Pixels, fields: dict[str, Any]) -> AnnotatedObject:
    parts = fields.get("polygon") or []  # An object in several parts is half hidden, and cannot be cut out.
    outline = np.array(parts[0], np.float32).reshape(-1, 2) if len(parts) == 1 else None
    return AnnotatedObject(image, Box(*fields["box"]), str(fields.get("label", "")), outline)
