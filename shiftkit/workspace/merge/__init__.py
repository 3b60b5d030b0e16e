"""Merging the state files, as git's driver and in `resolve`."""
