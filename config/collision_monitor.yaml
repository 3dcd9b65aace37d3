# Nav2's Collision Monitor between the follower and the base, for Jazzy. docs/following.md has the commands.
# Fit the zones to your robot. They are in metres from base_link, with x forward.
collision_monitor:
  ros__parameters:
    base_frame_id: base_link
    odom_frame_id: odom
    cmd_vel_in_topic: follow_vel
    cmd_vel_out_topic: cmd_vel
    # The robot stops when the scan is older than this.
    source_timeout: 0.3
    polygons: [Stop, Slow]
    Stop:
      type: polygon
      points: "[[0.7, 0.35], [0.7, -0.35], [-0.3, -0.35], [-0.3, 0.35]]"
      action_type: stop
      min_points: 2
    Slow:
      type: polygon
      points: "[[1.4, 0.5], [1.4, -0.5], [-0.3, -0.5], [-0.3, 0.5]]"
      action_type: slowdown
      slowdown_ratio: 0.4
      min_points: 2
    observation_sources: [scan]
    scan:
      type: scan
      topic: scan
