"""The one way that a value gets into a command that we print. Names and paths may have come with a clone."""

import re


def shell_word(value: object) -> str:
    """`value` as one word that a shell takes literally. Letters of any script need no quotes."""
    text = str(value)
    if re.fullmatch(r"[\w./:+-][\w./:+@=-]*", text):
        return text
    if re.fullmatch(r"(?:[\w ./:+@=,'-]|\\(?=[\w.]))+", text):
        # Only these quotes also work in Windows' cmd. No shell takes a backslash before a letter for an escape there.
        return f'"{text}"'
    # PowerShell ends a quotation at a typographic quote too.
    return "'" + re.sub("['\u2018-\u201b]", "'\"\\g<0>\"'", text) + "'"
