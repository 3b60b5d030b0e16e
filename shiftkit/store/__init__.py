"""Files, logs, locks and processes on this machine."""
