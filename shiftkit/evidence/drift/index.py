"""Entries of the file index."""

import re


def indexed_path(entry: str) -> str:
    """The path that an index entry is about: its first code span, its link, or its first word."""
    found = re.match(r"\W{0,3}`([^`]+)`|\[[^]]*]\(([^)#]+)|([^\s:：]+)", entry)
    return (found[1] or found[2] or found[3]).removeprefix("./") if found else ""
