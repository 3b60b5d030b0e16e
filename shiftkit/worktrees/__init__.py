"""Who is at work, in this working tree and in the others."""
