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

/**/selector:
  ros__parameters:
    # The share of one core that the trackers may spend, 0.001 to 64. It can change while running.
    cpu_budget: 0.25
    # A file made by `drlis train --model selector`. Empty means the policy in the package.
    policy: ""
