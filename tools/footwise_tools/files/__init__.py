"""Reading tables as people save them, and writing results without harming any other file."""
