"""The whole live aid, measured in real time.

These drive the fake hardware in tests/rig, so run them from the root of a checkout.
"""
