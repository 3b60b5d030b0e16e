"""Files, git and processes: everything that touches the machine."""
