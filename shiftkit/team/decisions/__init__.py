"""Questions for the owner, and their answers."""
