"""The tuned numbers of the identity check."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    """The scores of the target's model that a box needs. A score is near 1 for the target, and near 0 for others."""

    keep: float
    """To count as the target where the target is expected."""
    find: float
    """To count as the target anywhere else, or after a long absence."""
    jump: float
    """What is added to `find` just after the target was seen, since it cannot have gone far yet."""
    long_search: float
    """What is added to `find` in a long search, since every passer-by is another chance of a false match."""


@dataclass(frozen=True)
class IdentityTuning:
    """Times are seconds between the images' stamps."""

    # Deciding who is the target (matching.py and the verifiers).
    person_thresholds: Thresholds = Thresholds(0.36, 0.5, 0.45, 0.3)
    object_thresholds: Thresholds = Thresholds(0.2, 0.45, 0.0, 0.0)
    """These are lower, because a thing looks less alike from other sides than a person, and has fewer look-alikes."""
    jump_seconds: float = 0.7
    long_search_seconds: float = 1.5
    """The time constants with which `Thresholds.jump` fades, and `Thresholds.long_search` grows."""
    company_seconds: float = 30.0
    """Only half of `long_search` is added if no two people were seen together for this long, as few then pass by."""
    first_allowance: float = 0.5
    mature_views: int = 20
    """A new model lowers `keep` by this share, which shrinks to nothing at this many views."""
    certain_score: float = 0.8
    """A lost person who scores above this is taken up at once. Anyone else must pass two checks in a row."""
    margin: float = 0.15
    """The target must pass by this much more than any other person who passes. Otherwise it is lost."""
    undetected_penalty: float = 0.15
    undetected_seconds: float = 1.0
    """The box tracker's own box needs this much more when the detector has missed the target for this long."""
    alone_allowance: float = 0.2
    alone_seconds: float = 1.0
    """Where the target is expected, a person needs this much less when nobody has been near for this long."""
    crossed_seconds: float = 0.4
    """After someone has crossed it, a box that looks like no person is given up this long after the last detection."""
    same_person_iou: float = 0.3
    same_box_iou: float = 0.6
    """Two boxes that overlap by more than the first may show the same person, and by more than the second they do."""
    framing: float = 0.5
    """Detections are given this share of the difference in size between the user's first box and its detection."""
    blend: float = 0.5
    blend_iou: float = 0.5
    """A detection that overlaps the tracker's box by `blend_iou` moves it by this share. Any other replaces it."""

    # After a long absence (probation.py and verifier.py).
    absence_seconds: float = 1.5
    """Whoever is found after this long is on probation, because their place no longer vouches for them."""
    probation_share: float = 0.87
    probation_checks: tuple[int, int] = (4, 12)
    """They pass when the mean score of their last 4 to 12 checks reaches this share of the target's usual score."""
    probation_confidence: float = 0.5
    """Until then the confidence is at most this, which is under what a robot needs to start moving."""
    first_usual_score: float = 0.85
    usual_score_rate: float = 0.15
    """The usual score starts at the median of real footage, and moves by this share with each clear view."""

    # The confidence (verifier.py and tracker.py).
    confidence_slope: float = 12.0
    """The log-odds that a box is the target grow by this for each unit by which its score passes."""
    max_lost_confidence: float = 0.2
    """The confidence of a lost target is at most this, which is under what a robot needs to keep moving."""
    detected_confidence: float = 0.9
    """The probability that a detection of the target has an IoU above 0.5 with it."""

    # Where the target is expected (motion.py).
    position_spread: float = 0.2
    position_spread_rate: float = 0.5
    """The standard deviation of the target's place, in its own heights, and what each second unseen adds to it."""
    size_spread: float = 0.2
    size_spread_rate: float = 0.15
    """The same for the logarithm of its height."""
    prior_seconds: float = 2.0
    """The time constant with which the last place stops counting in a candidate's favour."""
    velocity_seconds: float = 0.6
    """The time constant of the running mean of the target's velocity."""
    coast_seconds: float = 1.5
    """A lost target is taken to go on at that velocity for this long."""
    jump_iou: float = 0.2
    jump_prior: float = 0.55
    """A box that overlaps the last frame's by less than this IoU has jumped, and its place gets this prior at most."""

    # When to check (tracker.py and verifier.py).
    short_interval: float = 0.095
    """The time between checks while someone is near the target, its score is low, or it was just lost."""
    long_interval: float = 0.19
    """The time between checks otherwise."""
    proposal_interval: float = 0.9
    """The time between the box tracker's searches for a lost person, each of which costs as much as a check."""
    near_ratio: float = 1.5
    """Someone is near if they reach into a box that is this many times the target's."""
    doubt: float = 0.3
    """A check comes at once if the box tracker's confidence has fallen by this since the last one."""

    # Where to detect people (regions.py and person_verifier.py).
    local_height: float = 80.0
    search_height: float = 64.0
    """The target's height in the detector's pixels, when it is tracked and when it is searched for."""
    local_search_seconds: float = 0.35
    wide_search_seconds: float = 1.5
    """A search stays at the last box, then near it, and then alternates between that and sweeps of the frame."""
    min_detection: float = 0.3
    """Detections that score below this are ignored."""
    max_candidates: int = 5
    """The most people who are embedded for one view. This bounds the time of a check."""

    # Whether the first box is a person (first_box.py).
    min_person_aspect: float = 0.8
    """A box whose height is under this many widths is not a standing person, not even one who is very near."""
    standing_aspect: float = 1.4
    upright_aspect: float = 2.0
    """A box that is taller than the first needs only a weak detection, and than the second only a person's look."""
    weak_detection: tuple[float, float] = (0.1, 0.45)
    strong_detection: tuple[float, float] = (0.4, 0.55)
    """The score of such a detection, and its IoU with the box. A wider box may frame a face, or a pram too."""
    max_height_mismatch: float = 0.3
    """The greatest logarithm of the ratio of their heights. A torso has 0.6."""
    loose_inside: float = 0.75
    loose_height: float = 0.55
    """A loose box is a person too, if it holds the first share of a detection that has the second of its height."""
    loose_offset: float = 0.2
    """The detection must lie within this share of the box's width from its middle. Otherwise it may be a bystander."""

    # Learning (target_model.py and the verifiers).
    learning_margin: float = 0.02
    """Nothing is learned from a check that the target passes by less than this."""
    max_learned_overlap: float = 0.25
    clear_seconds: float = 0.3
    """The target's look is not learned while this share of it overlaps someone else, nor for this long afterwards.

    Two people who overlap further are often detected as one.
    """
    max_aspect: float = 5.0
    """Nor is it learned from a box that is this many times as tall as wide, as the image's edge has cut it."""
    negative_overlap: float = 0.45
    """A box is learned as someone else only if less than this share of it overlaps the target."""
    first_survey_interval: float = 0.3
    survey_interval: float = 1.0
    """A survey learns the people and the background around the target. Its interval grows from the first to this."""
    ridge: float = 0.04
    """The regularisation of the classifier."""
    others_weight: float = 2.0
    background_weight: float = 1.3
    recent_weight: float = 0.3
    """What the others in the scene, the training data and the two newest views weigh, if all views weigh 1."""
    neighbour_weight: float = 0.7
    """What the nearest examples weigh in a score. They tell look-alikes apart where a linear classifier cannot."""
    gallery: int = 24
    """The views of the target that are kept besides the first ones."""
    max_others: int = 96
    """The embeddings of other people or things that are kept."""


@dataclass(frozen=True)
class PeopleTuning:
    """The list of everyone in view (people.py). Distances are in a person's own heights."""

    min_score: float = 0.45
    """Detections that score below this are not listed. It is stricter than a check, where the look must fit too."""
    max_fine_height: float = 150.0
    """Someone who is taller than this many pixels of the fine view is left to the coarse one, which sees them whole."""
    same_iou: float = 0.45
    same_share: float = 0.85
    """Two detections show one person if they have the first as IoU, or if one covers the second share of the other."""
    max_people: int = 16
    """Only the tallest are listed, which bounds the time of a search."""
    min_stature: float = 0.5
    """The shortest person is taken to have at least this share of the tallest one's height."""
    spread: float = 0.2
    spread_rate: float = 0.5
    """The standard deviation of someone's move between two searches, and what each second adds to it."""
    min_closeness: float = 0.02
    """A move whose Gaussian is under this share of its peak is too far for one person, however alike they look."""
    place_weight: float = 0.5
    memory: float = 1.5
    """What a fitting place adds to the cosine of two looks, and the time constant in seconds with which that fades."""
    min_affinity: float = 0.7
    """A detection keeps someone's number if that sum is above this."""
    max_misses: int = 5
    """A number is kept through this many searches that miss its person."""


TUNING, PEOPLE = IdentityTuning(), PeopleTuning()
