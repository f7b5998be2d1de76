"""Odometry: rotation, travel, the ground plane and the focal length."""
