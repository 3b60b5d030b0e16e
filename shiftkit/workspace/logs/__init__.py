"""The append-only logs, and the packages that records name."""
