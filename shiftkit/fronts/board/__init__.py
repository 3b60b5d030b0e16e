"""`board`: the owner's one look at several projects. It only reads."""
