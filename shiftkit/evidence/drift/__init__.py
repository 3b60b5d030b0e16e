"""What the notes no longer match: changed files and stale figures."""
