"""Standing instructions, in the owner's words."""
