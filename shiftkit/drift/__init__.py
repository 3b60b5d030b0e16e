"""What the notes no longer match: changed files, missing files and stale figures."""
