"""Stage 1: the trunk, fc4 and ψ, on pairs."""

from __future__ import annotations

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn
from torch.utils.data import DataLoader

from ..drlis.networks import Predictor
from ..drlis.torch_backend import load_model
from ..drlis.weights import folder_of
from .checkpoint import Checkpoint
from .data import load_stills, split_clips
from .pair_loss import pair_losses
from .pairs import Batch, Pairs
from .run import PRETRAINED, REINFORCED, Progress, Run

HEAD_RATE = 2e-3
WARM_UP = 300
DECAY_SHARE = 0.5
SAVE_EVERY = 500


def rate_factor(step: int, steps: int) -> float:
    """Flat between the warm-up and the decay, so that a run can be lengthened until the decay begins."""
    return min((step + 1) / WARM_UP, 1.0, (steps - step) / (DECAY_SHARE * steps))


def make_optimiser(net: Predictor) -> torch.optim.Optimizer:
    trunk = [p for p in net.trunk.parameters() if p.requires_grad]
    heads = [p for name, p in net.named_parameters() if not name.startswith("trunk.")]
    groups = [
        {"params": trunk, "peak": net.trunk.rate, "weight_decay": 0.0},
        {"params": [p for p in heads if p.ndim > 1], "peak": HEAD_RATE, "weight_decay": 0.05},
        {"params": [p for p in heads if p.ndim <= 1], "peak": HEAD_RATE, "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)


def has_bfloat16(device: str) -> bool:
    return bool(torch.cuda.is_bf16_supported() if device == "cuda" else torch.cpu._is_avx512_bf16_supported())


def initialise(net: Predictor, start_from: str | None) -> None:
    """Weights for another trunk still give all the layers that do not read the trunk."""
    given = load_model(folder_of(start_from)).predictor if start_from else None
    if given is None or given.name != net.name:
        net.trunk.load_imagenet(load_file(hf_hub_download(net.trunk.imagenet, "model.safetensors")))
    if given is not None:
        misfits = () if given.name == net.name else ("trunk.", "fine.", "coarse.")
        net.load_state_dict({k: v for k, v in given.state_dict().items() if not k.startswith(misfits)}, strict=False)


def _on_device(net: Predictor, device: str) -> Predictor:
    net.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return net


def pretrain(run: Run) -> None:
    torch.manual_seed(run.seed)
    net = _on_device(Predictor(run.model), run.device)
    net.trunk.eval()  # batches of a few targets are too small to renew ImageNet's statistics
    net.trunk.stem.requires_grad_(False)
    net.trunk.blocks[: net.trunk.tuned_from].requires_grad_(False)
    optimiser = make_optimiser(net)
    checkpoint = Checkpoint(run.out / PRETRAINED, run.seed, nn.ModuleDict({"predictor": net}), optimiser)
    done = checkpoint.resume()
    if done >= run.pretrain_steps and checkpoint.path.exists():
        return
    if not done:
        initialise(net, run.start_from)
    if not run.pretrain_steps:
        checkpoint.save(0)
        return

    teacher = _on_device(load_model(folder_of(run.teacher)).predictor, run.device) if run.teacher else None
    pairs = Pairs(split_clips(run)[0], load_stills(run.data), run.seed)
    steps = range(done, run.pretrain_steps)
    batches = DataLoader(pairs, batch_size=None, sampler=steps, num_workers=run.workers)
    progress = Progress(run, "pretrain", done, run.pretrain_steps, "step")
    bfloat16 = has_bfloat16(run.device)
    for step, batch in zip(steps, batches, strict=True):
        torch.manual_seed(run.seed * 2**32 + step)
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * rate_factor(step, run.pretrain_steps)
        losses = pair_losses(net, Batch(*(tensor.to(run.device) for tensor in batch)), bfloat16, teacher)
        optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(net.parameters(), 10.0, error_if_nonfinite=True)
        optimiser.step()
        progress.advance({name: loss.item() for name, loss in losses.items()})
        if (step + 1) % SAVE_EVERY == 0 or step + 1 == run.pretrain_steps:
            (run.out / REINFORCED).unlink(missing_ok=True)  # an actor fits only the features that it learned on
            checkpoint.save(step + 1)
            progress.report()
