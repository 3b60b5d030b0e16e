"""The agent shells: one description of each, and what follows from it."""
