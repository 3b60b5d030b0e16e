"""Moved to `shiftkit.git.fingerprints`."""

from shiftkit.git.fingerprints import Fingerprint, difference, project_path, take

__all__ = ["Fingerprint", "difference", "project_path", "take"]
