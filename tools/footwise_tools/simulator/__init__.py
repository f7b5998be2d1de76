"""A rendered world and a simulated blind walker, to test the aid in a closed loop.

Start at `courses`, which builds a world, `renderer`, which pictures it, and `walk`, which closes the loop.
"""
