"""One module for each kind of tie. `kinds.py` lists those that are found in a note's own words."""
