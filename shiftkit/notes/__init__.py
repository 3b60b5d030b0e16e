"""The notes in the status file: their identity, hand edits and claims."""
