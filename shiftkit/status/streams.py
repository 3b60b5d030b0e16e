"""The heading of a stream's section. The backticks tell it from a heading of someone's own."""

import re

from shiftkit.base.messages import Language

# What a page calls the main line of work.
MAIN = "main"
_HEADING = ("Stream: `{}`", "工作线：`{}`")
_OF_BRANCH = (" (branch)", "（分支）")
# What stands under a step that has joined main's list.
FROM = ("From stream: ", "来自工作线：")
_PATTERN = r"(?i)(?:Stream|工作[线線])[:：]\s*`(.+)`\s*([(（](?:branch|分支)[)）])?"


def heading(name: str, is_branch: bool, language: Language) -> str:
    return f"## {language.pick(_HEADING).format(name)}{language.pick(_OF_BRANCH) * is_branch}"


def origin(name: str, language: Language) -> str:
    return language.pick(FROM) + name


def parse_heading(text: str) -> tuple[str, bool] | None:
    """The stream's name, and whether it is a branch's."""
    found = re.fullmatch(_PATTERN, text) if "`" in text else None
    return (found[1], bool(found[2])) if found else None
