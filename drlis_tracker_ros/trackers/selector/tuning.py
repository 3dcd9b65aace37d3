"""The tuned numbers of the selector."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class SelectorTuning:
    """Credit is the CPU time that has been saved, counted in frames' worth of the budget. A debt is negative credit."""

    # When the model runs, whatever the plan says (switch.py).
    max_light_frames: int = 11
    """The most light frames in a row. This bounds the drift that no check notices."""
    doubtful_confidence: float = 0.15
    """Below this, the model runs at gaps that double. The box may be on an occluder, which passes every check."""
    reliable_confidence: float = 0.5
    """Above this, a box of the model is good enough to teach the other model, and to measure the target's growth."""
    scene_checks: int = 4
    """The most checks, between two searches, of whether a lost target's surroundings are back in view."""

    # The boxes of light frames (propagation.py).
    correction_rate: float = 0.5
    """The weight of the newest value in the running mean of the model's corrections, each of which is 1 - IoU."""
    correction_weight: float = 0.4
    """The share of that mean that each light frame adds to the drift. Large corrections tend to be needed again."""
    growth_frames: int = 10
    """The time constant, in frames, of the running mean of the target's growth."""
    growth_share: float = 0.7
    """The share of that growth that light frames continue, because light trackers hardly see a change of size."""

    # Measuring costs (cost_meter.py and costs.py).
    startup_frames: int = 5
    """Frames on which each tracker is timed at the start. A few are enough, because real frames refine the costs."""
    cost_rate: float = 0.1
    """The weight of the newest frame in a tracker's running cost."""
    max_cost_ratio: float = 3.0
    """A frame counts as at most this many times the running cost, so that one stall does not upset the plan."""
    search_passes: int = 3
    """A frame with a restart costs as much as this many ordinary frames of the model."""

    # From a budget to a plan (planner.py and tracker.py).
    plan_every: int = 15
    """Frames between two plans of the offline selector. Planning costs CPU time too."""
    credit_gain: float = 0.5
    """Credit or a moderate debt changes the logarithm of what may be spent by at most this much."""
    max_credit: float = 25.0
    """The most credit that is kept, in frames. It is also the credit or debt at which most of that gain is reached."""
    debt_limit: float = 40.0
    """The debt, in frames, at which spending is cut hard. An earlier cut loses hard targets, and searches cost more."""
    max_debt_ratio: float = 1.2
    """Debt beyond this many times `debt_limit` is forgiven, so that a long loss is not paid for indefinitely."""
    restart_cost_share: float = 0.02
    """What restarts add to the mean frame, as a share of the model's cost. A level's `uses` leave them out."""
    search_burst: float = 2.5
    """Searches may spend this many budgets until the debt is half its limit. Most targets are found by then."""
    scene_check_overhead: float = 1.2
    """The cost of a search with the `scene_checks` that follow it, as a multiple of the search alone."""
    model_hysteresis: float = 1.15
    """The other model takes over only if it is better at budgets this many times higher and lower as well."""
    identity_cost_frames: int = 45
    """The time constant, in frames, of the running mean of the identity checks' cost."""
    max_identity_share: float = 0.7
    """The identity checks keep their full rate until they would take more of the budget than this."""
    max_check_slowdown: float = 4.0
    """The intervals between checks grow by at most this factor, even if the budget is then exceeded."""

    # The hard limit (spending_limit.py).
    limit_seconds: float = 10.0
    limit_tolerance: float = 0.04
    exceeded_tolerance: float = 0.05
    """Frames are skipped to keep each window within the first share above its budget. The second is promised."""
    start_share: float = 0.3
    """A new target may at once spend this share of the budget of the rest of its first window."""

    # From the machine's load to a budget (budget_controller.py and idle_cpu.py).
    idle_seconds: float = 0.25
    """Idle time is measured over at least this long, because the kernel counts it in hundredths of a second."""
    load_seconds: float = 0.25
    """The time constant with which the tracker's reported CPU times are smoothed."""
    frame_rate_seconds: float = 1.0
    """The time constant of the frame rate. It is longer, because one report counts only a few frames."""
    hold_seconds: float = 1.5
    """CPU time must have been idle for this long before the tracker takes it, so that a short lull is left alone."""
    busy_share: float = 0.5
    """When nothing is idle, the budget is this share of what the tracker spends. It thus falls report by report."""
    min_budget_share: float = 0.1
    """The share of `cpu_budget` that the tracker keeps however busy the machine is, so that tracking goes on."""
    max_light_share: float = 0.6
    """Frames are skipped when the cheapest tracker would take more of the budget than this. The model needs some."""
    skip_hysteresis: float = 0.8
    """Fewer frames are skipped only when that would take at most this share of the time, so that it does not flap."""


TUNING = SelectorTuning()
