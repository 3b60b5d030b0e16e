"""What an event adds to its conversation and its checkpoint."""

import os
import re
import time

from shiftkit.fronts.hook.events import Event
from shiftkit.workspace.conversations.conversation import Conversation, Observed

_MOST_REQUESTS = 4
_MOST_TODOS = 10
_MOST_COMMITS = 4
# More is masked than is kept, so that no credential is cut before it is recognised.
_LONGEST_KEY = 20_000
# These exit with 1 to say "no", and that must not push out a failed test.
_QUESTIONS = ("grep", "rg", "diff", "cmp", "test", "[", "which", "ls", "cat", "shiftkit")


def note_event(conversation: Conversation, event: Event, edited: list[str]) -> None:
    now = time.time()
    conversation.seen = _stamp(now)
    if not conversation.began:
        conversation.began, conversation.since = conversation.seen, now
    # Some shells retry after an error. The time stays that of its last work, since nothing is edited after it.
    if event.kind != "end" or not conversation.worked:
        conversation.last = now
    if event.kind in ("request", "tool"):
        conversation.turn, conversation.worked = "open", now
        conversation.move("edit" if edited else "request" if event.text else "go_on")
    if edited:
        conversation.note_edits(edited, now)
    if event.subagent:
        # Its turn is not its parent's.
        conversation.told.setdefault(event.subagent, [])
    elif event.kind == "start" and not (event.compacted and conversation.turn):
        conversation.turn = "open"
    elif event.kind == "stop":
        conversation.turn = "answered"
    elif event.kind == "end":
        conversation.turn, conversation.awaits_briefing = "ended", False
    elif event.kind == "compacting":
        conversation.awaits_briefing = True


def _stamp(now: float) -> str:
    if fixed := os.environ.get("SHIFTKIT_NOW"):
        from shiftkit.base import times

        if moment := times.parse_stamp(fixed):
            return times.stamp(moment)
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(now))


def add_to_checkpoint(conversation: Conversation, event: Event, commits: list[tuple[str, str]]) -> None:
    """A subagent's answers and todos are not its parent's."""
    seen = conversation.checkpoint or Observed({})
    if event.kind == "request" and (text := kept(event.text, 900)):
        earlier = [kept(old, 330) for old in seen.requests if old not in (text, kept(text, 330))]
        seen.requests, seen.asked = [*earlier[1 - _MOST_REQUESTS :], text], True
    elif event.kind in ("reply", "stop") and not event.subagent:
        seen.message = kept(event.text, 450) or seen.message
        seen.asked &= event.kind != "stop"
    elif event.todos is not None and not event.subagent:
        seen.todos = _todos(seen.todos, event)
    elif event.command:
        _note_outcome(seen, event)
    made = [*seen.commits, *(f"{commit[:7]} {kept(subject, 70)}" for commit, subject in commits)]
    seen.commits = list(dict.fromkeys(made))[-_MOST_COMMITS:]
    if event.edited or any(vars(seen).values()):
        conversation.checkpoint = seen


def _note_outcome(seen: Observed, event: Event) -> None:
    """A failure stays until its command passes. One that is not certain never pushes out one that is."""
    failed = event.failed and (event.command.split() or [""])[0] not in _QUESTIONS
    if not failed and seen.command and seen.command == kept(event.command, 160):
        seen.command = seen.output = ""
    if failed or (event.may_have_failed and (seen.unsure or not seen.command)):
        seen.command, seen.output = kept(event.command, 160), kept(event.output, 450, only_end=True)
        seen.unsure = not failed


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


def commits_made(root: str, event: Event, since: float) -> list[tuple[str, str]]:
    """The id and subject of each commit that the command made, oldest first."""
    if "commit" not in event.command or not (runs := re.findall(r"\bgit\b[^;&|\n]*?\scommit\b", event.command[:5000])):
        return []
    from pathlib import Path

    from shiftkit.base.git.repository import Git

    git = Git(Path(root))
    made = [commit for commit, how in git.head_moves(len(runs))[::-1] if how.startswith("commit")]
    # A `git commit` that failed leaves an older one at the end of the reflog.
    subjects = {each.id: each.subject for each in git.commits(made) if each.time >= int(since)}
    return [(commit, subjects[commit]) for commit in made if commit in subjects]
