"""Trains the detector and the embedding from the user's data folders, and exports them."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from typing import Any

import cv2
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from ...core.errors import InputError
from ...identity.nets import DetectorNet, EmbeddingNet
from ...identity.weights import FOLDER, TENSORS, identity_folder
from ...trackers.drlis.weights import folder_of
from ..checkpoint import Checkpoint, read_checkpoint, tensors_under
from ..data import cut_tracks, split_clips
from ..drlis.pretrain import has_bfloat16
from ..photos import Photo, find_zips, read_person_crops, read_photos
from ..run import Progress, TrainingOptions
from .detector_loss import detector_losses
from .detector_samples import DetectorBatch, DetectorSamples
from .embedding_loss import EmbeddingLoss
from .embedding_samples import EmbeddingBatch, EmbeddingSamples
from .export import export_identity

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class IdentityTraining:
    """The optimiser's settings, which both networks share."""

    learning_rate: float = 2e-3
    """This is the peak for a batch of 256 images. It goes with the square root of the batch's size."""
    weight_decay: float = 0.05
    warm_up_steps: int = 300
    decay_share: float = 0.6
    """The rate falls to zero over this last share of the steps. Until then, a run can be made longer."""
    save_every: int = 500


TRAINING = IdentityTraining()


def fit(
    net: DetectorNet | EmbeddingNet,
    stage: str,
    steps: int,
    samples: Dataset[Any],
    losses_of: Callable[[Any], dict[str, Tensor]],
    options: TrainingOptions,
    **state: nn.Module,
) -> None:
    """Trains one network for `steps` batches, or for those that its checkpoint still lacks. That also keeps `state`."""
    net.to(options.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    if options.device == "cpu":  # Training the early layers would double a CPU's time for each step.
        for early_layers in (net.backbone.stem, *net.backbone.blocks[: net.backbone.tuned_from]):
            early_layers.eval().requires_grad_(False)
    groups = [
        {"params": [p for p in net.parameters() if p.ndim > 1], "weight_decay": TRAINING.weight_decay},
        {"params": [p for p in net.parameters() if p.ndim <= 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    modules = nn.ModuleDict({stage: net, **state})
    checkpoint = Checkpoint(options.out / f"{stage}.safetensors", options.seed, modules, optimiser)
    done = checkpoint.resume()
    if not done:
        _initialise(net, stage, options.start_from)
    remaining, progress = range(done, steps), Progress(options, stage, done, steps, "step")
    pinned = options.device == "cuda"
    batches = DataLoader(
        samples,
        batch_size=None,
        sampler=remaining,
        num_workers=options.workers,
        pin_memory=pinned,
        multiprocessing_context="fork" if options.workers else None,  # Any other kind copies the images to each.
    )
    peak = TRAINING.learning_rate * math.sqrt(options.batch_size / 256)
    for step, batch in zip(remaining, batches, strict=True):
        rate = peak * min((step + 1) / TRAINING.warm_up_steps, 1.0, (steps - step) / (TRAINING.decay_share * steps))
        for group in optimiser.param_groups:
            group["lr"] = rate
        losses = losses_of(batch)
        optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(net.parameters(), 5.0)
        optimiser.step()
        saving = (step + 1) % TRAINING.save_every == 0 or step + 1 == steps
        # Reading a loss waits for the GPU, so only some are read.
        progress.advance({name: loss.item() for name, loss in losses.items()} if saving or step % 10 == 0 else {})
        if saving:
            checkpoint.save(step + 1)
            progress.report()
    net.eval()


def _initialise(net: DetectorNet | EmbeddingNet, stage: str, start_from: str | None) -> None:
    """Loads the network from the weights `start_from`, or else only its backbone, as pretrained on ImageNet."""
    if start_from:
        net.load_state_dict(tensors_under(read_checkpoint(identity_folder(folder_of(start_from)) / TENSORS), stage))
        return
    from huggingface_hub import hf_hub_download

    net.backbone.load_imagenet(load_file(hf_hub_download(net.backbone.imagenet, "model.safetensors")))


def _forward(net: nn.Module, pixels: Tensor, device: str) -> Tensor:
    with torch.autocast(device, torch.bfloat16, device == "cuda" and has_bfloat16(device)):  # On a CPU it is slower.
        out: Tensor = net(pixels.to(device, non_blocking=True))
    return out


def detector_photos(zips: list[list[Photo]]) -> list[Photo]:
    """A zip that labels any person is taken to label them all, so its other photos show that nobody is there."""
    labelled = [photos for photos in zips if any(one.label == "person" for photo in photos for one in photo.objects)]
    if not labelled:
        raise InputError('the detector needs a zip in stills/ in which every person has a box with the label "person"')
    return [photo for photos in labelled for photo in photos]


def read_stills(options: TrainingOptions) -> list[list[Photo]]:
    return [read_photos(path) for path in find_zips(options.data, "stills")]


def embedding_samples(zips: list[list[Photo]], options: TrainingOptions) -> EmbeddingSamples:
    people = [person for path in find_zips(options.data, "people") for person in read_person_crops(path)]
    with ThreadPoolExecutor() as pool:
        tracks = [track for found in pool.map(cut_tracks, chain(*split_clips(options))) for track in found]
    return EmbeddingSamples(people, tracks, list(chain(*zips)), options.seed, options.batch_size)


def train_detector(photos: list[Photo], options: TrainingOptions) -> DetectorNet:
    net = DetectorNet()

    def losses_of(batch: DetectorBatch) -> dict[str, Tensor]:
        batch = DetectorBatch(*(tensor.to(options.device, non_blocking=True) for tensor in batch))
        return detector_losses(_forward(net, batch.pixels, options.device), batch)

    samples = DetectorSamples(photos, options.seed, options.batch_size)
    fit(net, "detector", options.detector_steps, samples, losses_of, options)
    return net


def train_embedding(samples: EmbeddingSamples, options: TrainingOptions) -> EmbeddingNet:
    net, loss = EmbeddingNet(), EmbeddingLoss(len(samples.people)).to(options.device)

    def losses_of(batch: EmbeddingBatch) -> dict[str, Tensor]:
        embeddings = _forward(net, batch.crops.flatten(0, 1), options.device)
        return dict(loss(embeddings.unflatten(0, batch.crops.shape[:2]), batch.people.to(options.device)))

    fit(net, "embedding", options.embedding_steps, samples, losses_of, options, loss=loss)
    return net


def train_identity(options: TrainingOptions) -> None:
    """Trains both networks, each from its checkpoint in `options.out` if there is one, and exports them."""
    cv2.setNumThreads(1)
    torch.set_num_threads(options.threads)
    torch.manual_seed(options.seed)
    zips = read_stills(options)
    photos, samples = detector_photos(zips), embedding_samples(zips, options)
    log.info("training on %s: %d photos, and %d people", options.device, len(photos), len(samples.people))
    options.out.mkdir(parents=True, exist_ok=True)
    detector, embedding = train_detector(photos, options), train_embedding(samples, options)
    names = ("seed", "detector_steps", "embedding_steps", "batch_size", "leave_out", "start_from")
    folder = options.out / "weights" / FOLDER
    export_identity(detector, embedding, samples, folder, {name: getattr(options, name) for name in names})
    log.info("saved %s", folder)
