"""A rendered world and a simulated blind walker, to test the aid in a closed loop."""
