"""Who is at work in this working tree."""
