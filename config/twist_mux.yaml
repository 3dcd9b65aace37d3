# Lets a joystick override the follower, and an emergency stop override both. docs/following.md has the commands.
twist_mux:
  ros__parameters:
    topics:
      follower:
        topic: follow_vel
        timeout: 0.3
        priority: 10
      joystick:
        topic: joy_vel
        timeout: 0.5
        priority: 100
    locks:
      # This std_msgs/Bool must keep saying false. True locks the output, and so does half a second of silence.
      emergency_stop:
        topic: emergency_stop
        timeout: 0.5
        priority: 255
