"""One module per parser: `SEEDS` are texts to start from, and `check(data)` raises when a promise is broken."""
