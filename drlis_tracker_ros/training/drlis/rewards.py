"""The rewards of Eq. 7 to 10. The ground truth gives the reward of every action in a state, not only the one taken."""

from __future__ import annotations

import torch
from torch import Tensor

from ...trackers.drlis.shapes import CONTEXT_SLICE, CandidateContext
from .episodes import Experience
from .pair_loss import iou, shifted
from .tuning import ACTOR_CRITIC

GOOD_IOU, BAD_IOU = 0.7, 0.4
"""The limits in Eq. 9 and 10."""


def _context(rows: Experience) -> dict[str, Tensor]:
    """The columns of the state that hold the `CandidateContext`, by field name."""
    return dict(zip(CandidateContext._fields, rows.state[:, CONTEXT_SLICE].unbind(1), strict=True))


def relative_boxes(rows: Experience, shift: Tensor | None) -> Tensor:
    """Each row's box in the coordinates of `rows.truth`, after `shift` if there is one."""
    box = rows.truth.new_tensor([0, 0, 1, 1]).expand_as(rows.truth)
    return box if shift is None else shifted(box, shift)


def overlap(rows: Experience, shift: Tensor | None = None) -> Tensor:
    """g of Eq. 8: the IoU of each row's box with the ground truth, or 0 where the target is not visible."""
    return iou(relative_boxes(rows, shift), rows.truth) * rows.visible


def shift_reward(rows: Experience, shift: Tensor) -> Tensor:
    """The reward of *continue* (Eq. 7), less the shift's cost."""
    change = overlap(rows, shift) - overlap(rows)
    reward = torch.sign(change) * (change.abs() >= ACTOR_CRITIC.min_iou_change)
    earlier_shifts = 2 * _context(rows)["shifts"]
    return reward - ACTOR_CRITIC.shift_cost - ACTOR_CRITIC.repeated_shift_cost * earlier_shifts


def rewards(rows: Experience, shift: Tensor) -> Tensor:
    """The rewards of Eq. 7, 9 and 10, with one column for each `Action`."""
    context, g, tuning = _context(rows), overlap(rows), ACTOR_CRITIC
    good, bad = (g >= GOOD_IOU).float(), (g < BAD_IOU).float()
    # Eq. 9, with a slope so that a loose box is worth more than a wrong one. Its 1/K is paid as each shift's cost.
    stop = 10 * good - 5 * bad * (1 - g / BAD_IOU)

    # Eq. 10. A second restart declares the target lost, which is rewarded or punished in addition.
    wrongly_lost = torch.where(context["lost"] > 0, -tuning.wrongly_missed_penalty, -tuning.wrongly_lost_penalty)
    lost = torch.where(g < tuning.on_target_iou, tuning.rightly_lost_reward, wrongly_lost)
    restart = bad - good + torch.where(context["restarted"] > 0, lost, -tuning.restart_cost)

    # An update shows its worth over dozens of frames, too faintly for the critic, so it is paid at once. A right one
    # earns more the older the model is, the lower the target scored, and the stronger the best distractor is.
    need = context["time_since_update"] + 1 - context["score"] + context["distractor_score"]
    update = tuning.update_reward * need * (1 - bad) - tuning.wrong_update_penalty * bad - tuning.update_cost
    return torch.stack([shift_reward(rows, shift), stop + update, stop, restart], 1)
