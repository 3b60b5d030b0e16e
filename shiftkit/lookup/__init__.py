"""`show`, `search` and `log`: finding what was recorded."""
