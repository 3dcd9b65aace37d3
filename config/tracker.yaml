# The nodes' parameters, at their defaults. Copy this file, edit it, and pass it as
#   ros2 launch drlis_tracker_ros track.launch.py params_file:=my_tracker.yaml
# Each parameter is also a launch argument, which overrides this file.
# Keep the /**/ before each node's name: it matches the node in any namespace.

/**/tracker:  # The node reads these when it is configured.
  ros__parameters:
    # The tracker to run. With selector, the selector node chooses one for each frame. One of: drlis, drlis-large, lk,
    # flow, ivt, haar, selector.
    tracker: selector
    # Where the networks run. auto uses the GPU if it can. One of: auto, cpu, cuda.
    device: auto
    # The number of CPU threads for the networks. Range: 1 to 64.
    threads: 1
    # A weights folder made by `drlis train`. If empty, the package's weights are used.
    weights: ""
    # Whether to check that the box holds the target and no other. Without it, the box can pass to someone else.
    identity: true
    # With raw, the camera sends Image on `image`. With compressed, it sends CompressedImage on `image/compressed`.
    image_transport: raw
    # Megabytes of recent frames to keep, so that tracking can start from a box drawn on an earlier frame. Range: 0 to
    # 4096. 48 holds 1.8 s of 640x480 rgb8 at 30 Hz.
    history_mb: 48
    # Whether the node configures and activates itself. Set it to false to use a lifecycle manager.
    autostart: true
    # The camera's horizontal field of view in degrees, used when there is no valid camera_info. 0 means unknown. Range:
    # 0 to 170.
    horizontal_fov: 0.0
    # The target's height in metres, used to estimate its range when there is no depth image. 0 means unknown. Range: 0
    # to 100.
    target_height: 0.0
    # Whether to treat the depth image as aligned with the colour image even if their TF frames differ.
    depth_is_registered: false
    # Images that arrive more than this many seconds after they were taken give no pose, and stop the follower. Range:
    # 0.05 to 3600.
    max_image_delay: 0.5
    # The TF frame in which `pose` is published. If empty, it is the image's optical frame.
    target_frame: ""
    # The name of a TF frame to broadcast at the target's position. If empty, none is broadcast.
    publish_frame: ""
    # The name of a saved target to look for from the start. Nobody is then picked automatically.
    target: ""
    # With person, the nearest person becomes the target. Other classes, by name or number, need `candidates`.
    pick_class: ""
    # Detections that score below this are ignored. Range: 0 to 1.
    pick_score: 0.5
    # Seconds that the target must be lost before a detection replaces it. 0 means that it is never replaced. Range: 0
    # to 86400.
    pick_again_after: 10.0
    # The most images per second that are published on debug_image/compressed. Range: 0.1 to 120.
    debug_rate: 5.0

/**/selector:  # These can be changed while the node runs.
  ros__parameters:
    # The CPU time that the trackers may use, as a fraction of one core. Range: 0.001 to 64.
    cpu_budget: 0.25
    # A policy file made by `drlis train --model selector`. If empty, the package's policy is used.
    policy: ""

/**/follower:  # All but stamped and base_frame can be changed while the node runs.
  ros__parameters:
    # The distance to keep between the camera and the target, in metres along the ground. Range: 0.3 to 50.
    distance: 2.0
    # The highest forward speed, in metres per second. With 0, the robot only turns. Range: 0 to 5.
    max_speed: 1.0
    # The limit on speeding up and slowing down, in metres per second squared. A stop ignores it. Range: 0.05 to 20.
    max_acceleration: 1.5
    # The highest turning speed, in radians per second. Range: 0 to 10.
    max_turn_rate: 1.2
    # The limit on changes of turning speed, in radians per second squared. Range: 0.05 to 50.
    max_turn_acceleration: 4.0
    # The follower disarms after this many seconds without a target. Range: 0.5 to 600.
    lost_timeout: 5.0
    # The follower disarms after this many seconds without a message on follow/heartbeat. 0 turns this off. Range: 0 to
    # 60.
    heartbeat_timeout: 0.0
    # The width of the path that must be free of obstacles, in metres. Range: 0.05 to 5.
    robot_width: 0.5
    # The robot passes under anything higher than this, in metres. Range: 0.05 to 5.
    robot_height: 1.2
    # How many metres the robot reaches ahead of its camera. Anything nearer is taken for a part of the robot. Range: 0
    # to 5.
    robot_front: 0.0
    # The robot's front stops this many metres before an obstacle. Range: 0.6 to 10.
    obstacle_margin: 0.6
    # How hard the base is sure to brake, in metres per second squared. It sets the stopping distance. Range: 0.05 to
    # 20.
    deceleration: 1.0
    # The seconds that the base takes to act on a command. It adds to the stopping distance. Range: 0 to 5.
    latency: 0.25
    # Whether something else stops the base for obstacles. If not, speeds above 0.3 m/s need depth or a scan.
    externally_guarded: false
    # Whether to publish TwistStamped instead of Twist on cmd_vel.
    stamped: false
    # The robot's TF frame. It is used to look up the camera's mounting, and in TwistStamped.
    base_frame: base_link
    # How far the camera is tilted down, in degrees. It is used when TF does not have the camera's mounting. Range: -89
    # to 89.
    camera_pitch: 0.0

/**/web:  # The node reads these when it starts.
  ros__parameters:
    # The address on which the page is served. 0.0.0.0 opens it to the network, behind a random token.
    web_host: 127.0.0.1
    # The page's TCP port. 0 takes any free one. Range: 0 to 65535.
    web_port: 8642
