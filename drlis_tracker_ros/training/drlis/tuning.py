"""The tuned numbers of DRL-IS training, in one dataclass for each stage.

The random distributions of the augmentations stand where they are drawn, in pairs.py and episode_augmentation.py.
"""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class PretrainTuning:
    """The numbers of stage 1, which trains the backbone, fc4 and ψ on pairs of images."""

    # The batches.
    targets_per_batch: int = 8
    """The targets in one step. Each gives three pairs."""
    clip_share: float = 0.42
    """The share of the targets that come from clips. The others come from stills, which show far more objects."""
    hidden_share: float = 0.8
    """A target counts as absent if more than this share of its box is covered. The episodes use the same limit."""

    # The optimiser.
    head_learning_rate: float = 2e-3
    """The peak learning rate of all layers but the backbone, whose own rate is `Backbone.rate`."""
    weight_decay: float = 0.05
    """The weight decay of those layers' matrices. Biases, norms and the backbone have none."""
    warm_up_steps: int = 300
    """The steps over which the learning rate rises, so that untrained heads do not damage the backbone."""
    decay_share: float = 0.5
    """The last share of the steps, over which the learning rate falls to zero."""
    max_gradient_norm: float = 10.0
    """Gradients are clipped to this norm, so that one bad batch does little harm."""
    save_every_steps: int = 500
    """The steps between checkpoints, which is about a minute on one core."""

    # The losses. Each weight is named after its figure in log.jsonl.
    unrolled_shifts: int = 2
    """The shifts made in a row from each starting box, so that ψ also learns from where its own shifts land."""
    box_jitter: tuple[float, ...] = (0.06, 0.15, 0.3)
    """The standard deviations, as shifts δ, of the starting boxes that are drawn around the ground truth."""
    rank_weight: float = 0.5
    """The weight of the loss that ranks the target's cells above all others in the score map."""
    heat_weight: float = 0.7
    """The weight of the focal loss that makes scores comparable between search regions."""
    filter_weight: float = 0.15
    """The weight of the loss on the online filter's response."""
    box_weight: float = 2.0
    """The weight of the loss on the boxes of the score map."""
    shift_weight: float = 2.0
    """The weight of the loss on δ."""
    overlap_weight: float = 3.0
    """The weight of the loss on the estimate of the IoU."""
    match_weight: float = 0.25
    """The weight of the loss that matches the target's cells between views."""
    distil_weight: float = 4.0
    """The weight of the loss that imitates a teacher's features."""


@dataclass(frozen=True)
class ActorCriticTuning:
    """The numbers of stage 2, which trains the actor and the critic. Rewards are on the scale of Eq. 7 to 10."""

    # The episodes.
    episodes_per_round: int = 5
    """The episodes played between optimiser runs. They share one clip segment, since decoding is slow."""
    segment_frames: int = 240
    """The frames of a clip that are decoded at a time."""
    held_back_share: float = 0.6
    """The share of the episodes on clips that pretraining never saw, where the tracker makes realistic mistakes."""
    episode_frames: int = 70
    """The most frames of its clip that an episode plays."""
    random_action_share: float = 0.04
    """The share of the actions that are drawn at random, so that the critic sees what follows each of them."""
    max_missed_frames: int = 25
    """An episode ends once a visible target has been reported lost on more frames than this."""
    failure_frames: int = 5
    """An episode also ends when this many reported boxes in a row are wrong on average, as in the paper."""
    failure_iou: float = 0.2
    """They are wrong if their mean IoU is below this."""
    discount: float = 0.95
    """γ of Eq. 11 to 13. It applies once a frame, and not once an action."""

    # The rewards.
    min_iou_change: float = 0.02
    """ε of Eq. 7, for which the paper gives no value."""
    shift_cost: float = 0.1
    """The cost of a shift. It takes the place of the factor 1/K in Eq. 9."""
    repeated_shift_cost: float = 0.2
    """The further cost for each earlier shift, since many shifts drift to ψ's own idea of the outline."""
    update_cost: float = 0.5
    """The cost of an update, for its CPU time."""
    restart_cost: float = 1.0
    """The cost of a frame's first restart, for its CPU time."""
    on_target_iou: float = 0.15
    """From this IoU up, a box is loose but on the target, and it is wrong to declare the target lost."""
    rightly_lost_reward: float = 2.0
    """The reward for declaring the target lost when the box is off it."""
    wrongly_lost_penalty: float = 25.0
    """The penalty for giving up a tracked target. It is high, since the target may change for good while it is lost."""
    wrongly_missed_penalty: float = 4.0
    """The penalty for passing over a lost target. It is lower, since the search will meet the target again."""
    update_reward: float = 1.0
    """The reward for an update on the target, for each unit of the model's need of one."""
    wrong_update_penalty: float = 1.5
    """The penalty for an update on something other than the target."""

    # The optimiser.
    imitation_share: float = 0.3
    """The first share of the rounds, in which the thresholds play and the actor only imitates them."""
    steps_per_round: int = 25
    """The optimiser steps after each round of episodes."""
    batch_rows: int = 512
    """The decisions in one optimiser step."""
    replay_rows: int = 500_000
    """The decisions that the replay buffer holds. A checkpoint can be resumed only with the same number."""
    learning_rate: float = 1e-3
    """The peak learning rate of the actor, the critic and the confidence head."""
    shift_learning_rate: float = 3e-6
    """μ of Eq. 5. It is small, since ψ is pretrained and would exploit the critic's errors."""
    weight_decay: float = 0.05
    """The weight decay of the actor, the critic and the confidence head, against memorising the few clips."""
    target_update_steps: int = 10
    """The steps between copies to the target networks ϕ⁻ and θ⁻, as in the paper."""
    action_value_shrinkage: float = 4.0
    """The weight that pulls an action's estimated effect on later frames to zero, since few episodes show it."""
    entropy_weight: float = 0.1
    """The weight of the entropy term in Eq. 14, which keeps the actor exploring."""
    imitation_weight: float = 0.02
    """The weight with which the actor goes on imitating the thresholds after the first rounds."""
    critic_choice_weight: float = 0.2
    """The weight that pulls the actor to the critic's choice. Eq. 14 alone hardly revives an action once ruled out."""
    save_every_rounds: int = 40
    """The rounds between checkpoints, which is about a minute on one core."""


@dataclass(frozen=True)
class ExportTuning:
    """The numbers of stage 3, for a backbone that is exported in 8-bit integers."""

    calibration_regions: int = 64
    """The search regions on which the range of each activation is measured."""
    calibration_rate: float = 0.05
    """The share of each region in the running mean of those ranges. A mean keeps outliers from widening them."""


PRETRAIN = PretrainTuning()
ACTOR_CRITIC = ActorCriticTuning()
EXPORT = ExportTuning()
