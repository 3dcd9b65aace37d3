# The tracker node's parameters, at their defaults. Copy this file, edit it, and pass it as
#   ros2 launch drlis_tracker_ros track.launch.py params_file:=my_tracker.yaml
# They are read when the node is configured.
/**/tracker:
  ros__parameters:
    # Which tracker runs: drlis, or drlis-large, which is more accurate and takes about twice the CPU time.
    tracker: drlis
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
