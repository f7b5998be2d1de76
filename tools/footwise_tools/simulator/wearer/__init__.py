"""The simulated wearer: how they walk and look, the camera on their head, and the perfect cues."""
