"""The one list of checks, and what they look at."""
