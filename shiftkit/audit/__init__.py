"""`check`: everything that is wrong with the state files, with file and line."""
