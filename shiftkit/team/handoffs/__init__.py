"""One task passed to another agent, and closed only when a verifier has checked it."""
