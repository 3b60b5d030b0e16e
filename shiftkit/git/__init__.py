"""Named git queries and commands. No git command is spelt anywhere else."""
