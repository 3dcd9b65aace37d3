# The nodes' parameters, at their defaults. Copy this file, edit it, and pass it as
#   ros2 launch drlis_tracker_ros track.launch.py params_file:=my_tracker.yaml
/**/tracker:  # read when the node is configured
  ros__parameters:
    # selector follows the selector node. Any other name pins that tracker: drlis, drlis-large, lk, flow, ivt or haar.
    tracker: selector
    # Where the networks run: cpu, cuda, or auto, which takes the GPU when it is usable.
    device: auto
    # CPU threads for the networks, 1 to 64. More threads spend more CPU time a frame.
    threads: 1
    # A folder made by `drlis train`. Empty means the weights in the package.
    weights: ""
    # raw reads sensor_msgs/Image on `image`; compressed reads CompressedImage on `image/compressed`.
    image_transport: raw
    # Megabytes of recent frames kept, 0 to 4096, so that a box can name the frame it was drawn on.
    # 48 holds 1.8 s of 640x480 rgb8 at 30 Hz.
    history_mb: 48
    # false leaves the node unconfigured, for a lifecycle manager.
    autostart: true
    # The camera's field of view in degrees, for when camera_info is of no use; 0 if unknown. From 0 to 170.
    horizontal_fov: 0.0
    # The target's height in metres, for a range where there is no depth; 0 for none. From 0 to 100.
    target_height: 0.0
    # Take depth as registered to the image although their frames differ.
    depth_is_registered: false
    # The TF frame of `pose`; empty for the image's optical frame.
    target_frame: ""
    # A TF frame to broadcast at the target; empty for none.
    publish_frame: ""
    # Pick the most central of the `candidates` of this class, by name or number; empty for none.
    pick_class: ""
    # The least score of such a candidate. From 0 to 1.
    pick_score: 0.5
    # Seconds for which a target is lost before a candidate replaces it; 0 for never. From 0 to 86400.
    pick_again_after: 10.0
    # Images a second on debug_image/compressed, at most. From 0.1 to 120.
    debug_rate: 5.0

/**/selector:
  ros__parameters:
    # The share of one core that the trackers may spend, 0.001 to 64. It can change while running.
    cpu_budget: 0.25
    # A file made by `drlis train --model selector`. Empty means the policy in the package.
    policy: ""

/**/follower:  # all but stamped and base_frame can change while running
  ros__parameters:
    # Metres to keep from the camera to the target, over the ground. From 0.3 to 50.
    distance: 2.0
    # Metres a second; 0 only turns. From 0 to 5.
    max_speed: 1.0
    # Metres a second squared, also when slowing. From 0.05 to 20.
    max_acceleration: 1.5
    # Radians a second. From 0 to 10.
    max_turn_rate: 1.2
    # Radians a second squared. From 0.05 to 50.
    max_turn_acceleration: 4.0
    # Seconds without a target after which it disarms. From 0.5 to 600.
    lost_timeout: 5.0
    # Seconds without follow/heartbeat after which it disarms; 0 needs none. From 0 to 60.
    heartbeat_timeout: 0.0
    # Publish TwistStamped in place of Twist. It is read at the start.
    stamped: false
    # The robot's TF frame, for the camera's mounting and for TwistStamped.
    base_frame: base_link
    # Degrees that the camera looks down, for when TF does not know its mounting. From -89 to 89.
    camera_pitch: 0.0
