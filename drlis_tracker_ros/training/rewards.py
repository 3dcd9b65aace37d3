"""Eq. 7 to 10. The ground truth gives the reward of every action in a state, not only of the one taken."""

from __future__ import annotations

import torch
from torch import Tensor

from ..drlis.shapes import CUES, Cues
from .episodes import Experience
from .pair_loss import iou, shifted

EPSILON = 0.02
"""ε of Eq. 7."""
SHIFT_COST = 0.1
REPEAT_COST = 0.2
"""More for each shift that the frame has had: repeats drift to ψ's own idea of the outline."""
UPDATE_COST = 0.5
RESTART_COST = 1.0
ON_TARGET = 0.15
"""Above this IoU a box is loose but on the target, and to give it up as lost is wrong."""
RIGHTLY_LOST = 2.0
WRONGLY_LOST = 25.0
WRONGLY_MISSED = 4.0
"""Less, since a search that passes over the target meets it again, while a target given up may change for good."""
UPDATE_GAIN = 1.0
UPDATE_HARM = 1.5


def _cues(rows: Experience) -> dict[str, Tensor]:
    return dict(zip(Cues._fields, rows.state[:, CUES].unbind(1), strict=True))


def moved(rows: Experience, shift: Tensor | None) -> Tensor:
    """Each row's box, in the units of its truth, after `shift` if there is one."""
    box = rows.truth.new_tensor([0, 0, 1, 1]).expand_as(rows.truth)
    return box if shift is None else shifted(box, shift)


def overlap(rows: Experience, shift: Tensor | None = None) -> Tensor:
    """g of Eq. 8 between the truth and each row's box."""
    return iou(moved(rows, shift), rows.truth) * rows.visible


def shift_reward(rows: Experience, shift: Tensor) -> Tensor:
    """Eq. 7, less the shift's cost."""
    change = overlap(rows, shift) - overlap(rows)
    return torch.sign(change) * (change.abs() >= EPSILON) - SHIFT_COST - REPEAT_COST * 2 * _cues(rows)["shifts"]


def rewards(rows: Experience, shift: Tensor) -> Tensor:
    """One column an action."""
    cues, g = _cues(rows), overlap(rows)
    good, bad = (g >= 0.7).float(), (g < 0.4).float()
    # Eq. 9, with a slope so that a loose box is worth more than a wrong one. Its 1/K is paid shift by shift.
    stop = 10 * good - 5 * bad * (1 - g / 0.4)
    restart = bad - good  # Eq. 10
    lost = torch.where(g < ON_TARGET, RIGHTLY_LOST, torch.where(cues["lost"] > 0, -WRONGLY_MISSED, -WRONGLY_LOST))
    restart += torch.where(cues["restarted"] > 0, lost, -RESTART_COST)
    # An update shows its worth over dozens of frames, too faintly for the critic, so it is paid at once: a right one
    # earns more the older the model is and the more the frame surprised it.
    need = cues["stale_for"] + 1 - cues["score"] + cues["rival"]
    update = UPDATE_GAIN * need * (1 - bad) - UPDATE_HARM * bad - UPDATE_COST
    return torch.stack([shift_reward(rows, shift), stop + update, stop, restart], 1)
