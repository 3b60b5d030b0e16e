"""One working tree as one command sees it: its files, its caller, and the way to write."""
