"""What a note mentions, and what became of it."""
