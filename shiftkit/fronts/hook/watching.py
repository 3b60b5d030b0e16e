"""What an event adds to its conversation's activity and checkpoint."""

from __future__ import annotations

import os
import re
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from shiftkit.fronts.hook.entry import Call
    from shiftkit.fronts.hook.events import Event

_MOST_EDITED = 500
_MOST_SPANS = 100
_MOST_REQUESTS = 4
_MOST_TODOS = 10
_MOST_COMMITS = 4
# More is masked than is kept, so that no credential is cut before it is recognised.
_LONGEST_KEY = 20_000
_TURNS = {"request": "open", "tool": "open", "stop": "done"}
# These exit with 1 to say "no", and that must not push out a failed test.
_QUESTIONS = ("grep", "rg", "diff", "cmp", "test", "[", "which", "ls", "cat", "shiftkit")


def note_activity(call: Call, edited: list[str]) -> None:
    """`ran` has the spans of time in which one of its commands may have been running."""
    event, activity, now = call.event, call.conversation.activity, time.time()
    before = activity.get("last", now)
    seen = os.environ.get("SHIFTKIT_NOW") or time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(now))
    activity |= {"by": call.agent, "session": call.session, "first": activity.get("first", now), "seen": seen}
    if event.kind == "end":
        # Some shells retry after an error. The time stays that of its last work, since nothing is edited after it.
        activity |= {"turn": "ended", "last": before if "worked" in activity else now}
        return
    activity["last"] = now
    if event.kind in _TURNS or (event.kind == "start" and not event.compacted):
        activity["turn"] = _TURNS.get(event.kind, "open")
    if event.kind in ("request", "tool"):
        activity["worked"] = now
    if edited or event.kind == "request":
        activity |= {"woke": now, "quiet": False}
    if edited:
        known = [(path, at) for path, at in activity.get("edited", {}).items() if path not in edited]
        activity["edited"] = dict(known[-_MOST_EDITED:]) | dict.fromkeys(edited, now)
    if event.command:
        spans = activity.get("ran", [])
        start = spans.pop()[0] if spans and spans[-1][1] == before else before
        activity["ran"] = [*spans[-_MOST_SPANS:], [start, now]]


def add_to_checkpoint(saved: dict[str, Any], event: Event, edited: list[str], commits: list[tuple[str, str]]) -> None:
    """A subagent's requests, answers and todos are not its parent's."""
    before = dict(saved)
    if event.kind == "request" and not event.subagent and (text := kept(event.text, 900)):
        earlier = [kept(old, 330) for old in saved.get("requests", []) if old not in (text, kept(text, 330))]
        saved |= {"requests": [*earlier[1 - _MOST_REQUESTS :], text], "asked": True}
    elif event.kind in ("reply", "stop") and not event.subagent:
        if event.text.strip():
            saved["message"] = kept(event.text, 450)
        if event.kind == "stop" and saved:
            saved["asked"] = False
    elif event.todos is not None and not event.subagent:
        saved["todos"] = _todos(saved.get("todos", []), event)
    elif event.failed and (event.command.split() or [""])[0] not in _QUESTIONS:
        saved["failure"] = [kept(event.command, 160), kept(event.output, 450, only_end=True)]
        saved.pop("unsure", None)
    elif event.command and "failure" in saved and saved["failure"][0] == kept(event.command, 160):
        del saved["failure"]
    if event.may_have_failed and ("failure" not in saved or "unsure" in saved):
        saved |= {"failure": [kept(event.command, 160), kept(event.output, 450, only_end=True)], "unsure": True}
    if edited:
        # Which files they are is in the activity, where attribution needs them.
        saved["has_edits"] = True
    if commits:
        made = [*saved.get("commits", []), *(f"{commit[:7]} {kept(subject, 70)}" for commit, subject in commits)]
        saved["commits"] = list(dict.fromkeys(made))[-_MOST_COMMITS:]
    if saved != before or event.kind in ("request", "tool"):
        saved.pop("passed", None)
        saved.pop("closed", None)


def _todos(known: list[list[str]], event: Event) -> list[list[str]]:
    """Of a long list, those that are done go first."""
    todos = {name: [name, text, status] for name, text, status in known} if event.todos_are_changes else {}
    for given, text, status in (event.todos or [])[:100]:
        name = kept(given, 20)
        _, old_text, old_status = todos.get(name, ("", "", ""))
        todos[name] = [name, kept(text, 80) or old_text, kept(status, 20) or old_status]
    listed = [todo for todo in todos.values() if todo[1] and todo[2] != "deleted"]
    chosen = sorted(listed, key=lambda todo: todo[2] in ("completed", "cancelled"))[:_MOST_TODOS]
    return [todo for todo in listed if todo in chosen]


def kept(text: str, size: int, *, only_end: bool = False) -> str:
    """Masked, and in at most `size` bytes: its start and its end on one line, or its last lines."""
    from shiftkit.base.secrets import mask_unread
    from shiftkit.base.text import one_line, strip_escapes

    reach = _LONGEST_KEY if "PRIVATE KEY" in text else 4 * size
    if len(text) > 2 * reach:
        text = text[-reach:] if only_end else f"{text[:reach]}\n{text[-reach:]}"
    text = mask_unread(strip_escapes(text))
    text = "\n".join(filter(None, map(one_line, text[-4 * size :].splitlines()))) if only_end else one_line(text)
    data = text.encode("utf-8", "replace")
    if len(data) <= size:
        return text
    start = 0 if only_end else size // 2
    return data[:start].decode("utf-8", "ignore") + "…" + data[start + 3 - size :].decode("utf-8", "ignore")


def commits_made(event: Event, reflog: str, since: float) -> list[tuple[str, str]]:
    """The id and subject of each commit that the command made, read from the end of HEAD's reflog."""
    if not (reflog and "git" in event.command and "commit" in event.command and os.path.isfile(reflog)):
        return []
    with open(reflog, "rb") as file:
        status = os.fstat(file.fileno())
        file.seek(max(status.st_size - 8192, 0))
        lines = file.read().decode("utf-8", "replace").splitlines() if status.st_mtime >= since - 0.02 else []
    count = len(re.findall(r"\bgit\b[^;&|\n]*?\scommit\b", event.command[:5000]))
    moves = [line.partition("\t") for line in lines[len(lines) - min(count, len(lines)) :]]
    return [(ids.split()[1], how.partition(": ")[2]) for ids, _, how in moves if how.startswith("commit")]
