"""Makes sure that no launch argument or parameter is silently ignored. Nothing here imports rclpy."""
