"""Stage 1 of training: trains the backbone, fc4 and the prediction network ψ on pairs of images."""

from __future__ import annotations

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn
from torch.utils.data import DataLoader

from ...trackers.drlis.backends.torch_backend import load_model
from ...trackers.drlis.nets.predictor import Predictor
from ...trackers.drlis.weights import folder_of
from ..checkpoint import Checkpoint
from ..data import split_clips
from ..photos import load_stills
from ..run import ACTOR_CRITIC_CHECKPOINT, PRETRAIN_CHECKPOINT, Progress, TrainingOptions
from .pair_loss import pair_losses
from .pairs import PairBatch, PairDataset
from .tuning import PRETRAIN


def rate_factor(step: int, steps: int) -> float:
    """The factor on the learning rates at `step`.

    It is flat between the warm-up and the decay, so that a run can be lengthened until its decay begins.
    """
    return min((step + 1) / PRETRAIN.warm_up_steps, 1.0, (steps - step) / (PRETRAIN.decay_share * steps))


def make_optimiser(net: Predictor) -> torch.optim.Optimizer:
    """Makes an AdamW whose parameter groups each keep their highest learning rate under the key `peak`."""
    backbone = [p for p in net.backbone.parameters() if p.requires_grad]
    heads = [p for name, p in net.named_parameters() if not name.startswith("backbone.")]
    head_rate = PRETRAIN.head_learning_rate
    groups = [
        {"params": backbone, "peak": net.backbone.rate, "weight_decay": 0.0},
        {"params": [p for p in heads if p.ndim > 1], "peak": head_rate, "weight_decay": PRETRAIN.weight_decay},
        {"params": [p for p in heads if p.ndim <= 1], "peak": head_rate, "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)


def has_bfloat16(device: str) -> bool:
    """Whether the device computes in bfloat16 natively, so that mixed precision saves time."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported())
    # An older torch has no public way to ask, and then trains in single precision.
    return hasattr(torch.cpu, "get_capabilities") and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def initialise(net: Predictor, start_from: str | None) -> None:
    """Loads the starting weights: those of `start_from` if given, and otherwise ImageNet's for the backbone.

    A model with another backbone still gives all layers but the backbone and the two that read its maps.
    """
    trained = load_model(folder_of(start_from)).predictor if start_from else None
    if trained is None or trained.name != net.name:
        net.backbone.load_imagenet(load_file(hf_hub_download(net.backbone.imagenet, "model.safetensors")))
    if trained is not None:
        skipped = () if trained.name == net.name else ("backbone.", "fine.", "coarse.")
        net.load_state_dict({k: v for k, v in trained.state_dict().items() if not k.startswith(skipped)}, strict=False)


def _on_device(net: Predictor, device: str) -> Predictor:
    net.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return net


def pretrain(run: TrainingOptions) -> None:
    """Runs or resumes the stage. Its result is the checkpoint in `run.out`."""
    torch.manual_seed(run.seed)
    net = _on_device(Predictor(run.model), run.device)
    net.backbone.eval()  # Batches of a few targets are too small to replace ImageNet's batch-norm statistics.
    net.backbone.stem.requires_grad_(False)
    net.backbone.blocks[: net.backbone.tuned_from].requires_grad_(False)
    optimiser = make_optimiser(net)
    checkpoint = Checkpoint(run.out / PRETRAIN_CHECKPOINT, run.seed, nn.ModuleDict({"predictor": net}), optimiser)
    done = checkpoint.resume()
    if done >= run.pretrain_steps and checkpoint.path.exists():
        return
    if not done:
        initialise(net, run.start_from)
    if not run.pretrain_steps:
        checkpoint.save(0)
        return

    teacher = _on_device(load_model(folder_of(run.teacher)).predictor, run.device) if run.teacher else None
    pairs = PairDataset(split_clips(run)[0], load_stills(run.data), run.seed)
    steps = range(done, run.pretrain_steps)
    batches = DataLoader(pairs, batch_size=None, sampler=steps, num_workers=run.workers)
    progress = Progress(run, "pretrain", done, run.pretrain_steps, "step")
    bfloat16 = has_bfloat16(run.device)
    for step, batch in zip(steps, batches, strict=True):
        torch.manual_seed(run.seed * 2**32 + step)  # With a seed for each step, a resumed run equals an unbroken one.
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * rate_factor(step, run.pretrain_steps)
        losses = pair_losses(net, PairBatch(*(tensor.to(run.device) for tensor in batch)), bfloat16, teacher)
        optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(net.parameters(), PRETRAIN.max_gradient_norm, error_if_nonfinite=True)
        optimiser.step()
        progress.advance({name: loss.item() for name, loss in losses.items()})
        if (step + 1) % PRETRAIN.save_every_steps == 0 or step + 1 == run.pretrain_steps:
            # An actor fits only the features that it was trained on, so an earlier one is now of no use.
            (run.out / ACTOR_CRITIC_CHECKPOINT).unlink(missing_ok=True)
            checkpoint.save(step + 1)
            progress.report()
