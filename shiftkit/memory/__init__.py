"""Looking things up: `show`, `search` and `log`."""
