"""Named git queries and commands. Other packages call these instead of running git."""
