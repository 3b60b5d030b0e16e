"""Progress as it stands in the folders: each unit of work against each stage."""
