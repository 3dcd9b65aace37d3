"""The appearance embedding's loss, which contrasts each view with its batch and with every known person."""

from __future__ import annotations

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...identity.shapes import EMBEDDING_LENGTH

TEMPERATURE = 0.05
"""The cosines between embeddings are divided by this."""
CENTRE_RATE = 0.6
"""The share that a person's newest views get in their centre."""
DECORRELATION_WEIGHT = 0.2


class EmbeddingLoss(nn.Module):
    """Keeps the running centre of each known person's embeddings, as in online instance matching (Xiao et al. 2017).

    The few people of one batch can be told apart by their main colours. All known people together cannot.
    """

    centres: Tensor

    def __init__(self, people: int) -> None:
        super().__init__()
        self.register_buffer("centres", torch.zeros(people + 1, EMBEDDING_LENGTH))  # The last is for unknown subjects.

    def forward(self, embeddings: Tensor, people: Tensor) -> dict[str, Tensor]:
        """Takes views (subjects, views, length), and each subject's index among the known people, or else -1."""
        subjects, views, _ = embeddings.shape
        flat = embeddings.flatten(0, 1)
        subject = torch.arange(subjects, device=flat.device).repeat_interleave(views)
        same = subject[:, None] == subject
        own_centre = people[subject, None] == torch.arange(len(self.centres), device=flat.device)
        logits = flat @ torch.cat([flat, self.centres]).T / TEMPERATURE
        others = logits.masked_fill(torch.cat([same, own_centre], 1), -math.inf).logsumexp(1, keepdim=True)
        other_views = same & ~torch.eye(len(flat), dtype=torch.bool, device=flat.device)
        pairs = torch.cat([other_views, own_centre & self.centres.any(1)], 1)
        with torch.no_grad():
            self.centres[people] = F.normalize(self.centres[people].lerp(F.normalize(embeddings.mean(1)), CENTRE_RATE))
            self.centres[-1] = 0
        contrastive = (F.softplus(others - logits) * pairs).sum() / pairs.sum()
        # Without this term, the embedding comes to use only a quarter of its dimensions.
        correlation = (flat @ flat.T).square().masked_fill(same, 0).mean() * EMBEDDING_LENGTH
        return {"contrastive": contrastive, "correlation": DECORRELATION_WEIGHT * correlation}
