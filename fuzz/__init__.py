"""Coverage-guided fuzzing of the parsers. See `run.py`."""
