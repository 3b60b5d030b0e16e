"""Whether a change can have outdated a note, told from the few lines that notes rest on. Most changes touch none."""

import os

from shiftkit.fronts.hook.call import Call
from shiftkit.fronts.hook.index import TIES, Index
from shiftkit.workspace.conversations.storage import short_tag

_LARGEST_FILE = 1 << 20
_MOST_REMEMBERED = 300
_GONE = "gone"


def fingerprint(place: str, names: list[str]) -> str:
    """Of the lines that hold one of the names, each with the next, where its value may stand."""
    if not os.path.isfile(place):
        return "" if os.path.lexists(place) else _GONE
    try:
        with open(place, "rb") as file:
            text = file.read(_LARGEST_FILE).decode("utf-8", "replace") if any(names) else ""
    except OSError:
        return ""
    lines = []
    for name in filter(None, names):
        at = text.find(name)
        while at >= 0:
            end = text.find("\n", at) + 1 or len(text)
            line = text[text.rfind("\n", 0, at) + 1 : end].rstrip()
            lines += [line, text[end : end + 80].partition("\n")[0] if line.endswith(("=", "(", "[", "\\")) else ""]
            at = text.find(name, end)
    return short_tag("\n".join(lines))


def tripped(call: Call, index: Index, edited: list[str], since: float) -> list[str]:
    """The files whose lines differ from when this conversation, or else the index, last saw them."""
    command, found = call.event.command, []
    checked = call.conversation.checked
    for path, names, indexed in index.get(TIES) if command or edited else ():
        place = f"{call.root}/{path}"
        if path not in edited and not (command and _is_touched(place, command, since)):
            continue
        now = fingerprint(place, names)
        # An index that was built just now has seen only what the change left.
        before = checked.get(path, None if index.is_new or "" in names else indexed)
        if now != before:
            found.append(path)
            checked = dict(list(checked.items())[-_MOST_REMEMBERED:]) | {path: now}
            call.conversation.checked = checked
    return found


def _is_touched(place: str, command: str, since: float) -> bool:
    try:
        return os.lstat(place).st_mtime >= since > 0
    except (OSError, ValueError):
        return any(word in command for word in ("mv ", "rm ", "-Item", "del ", "rename"))
