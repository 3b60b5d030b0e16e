"""A gate that opens on an independent review of the files as they are now."""
