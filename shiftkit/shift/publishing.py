"""Getting a relay to other people: its diff, its commit, and how far it has come."""

from shiftkit.base.errors import MachineError, Refused
from shiftkit.base.text import clip
from shiftkit.store.log_writer import HEADER
from shiftkit.store.records import Record, text_of, to_line
from shiftkit.store.secrets import find_credential
from shiftkit.workspace.commit import plan_of
from shiftkit.workspace.transaction import Transaction
from shiftkit.workspace.workspace import Workspace


def diff_of(tx: Transaction) -> str:
    """A unified diff of what a write would do."""
    import difflib

    def diff(name: str, before: list[str], after: list[str]) -> list[str]:
        return list(difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", lineterm="", n=1))

    plan, status = plan_of(tx)
    lines = [] if status is None else diff(plan.status, plan.before.splitlines(), status.splitlines())
    for name, records in plan.logs.items():
        header = [] if tx.ws.path(name).exists() else HEADER.splitlines()
        lines += diff(name, [], header + [f"- {to_line(record)}" for record in records])
    for name, text in tx.packages.items():
        lines += diff(name, [], text.splitlines())
    return "\n".join(lines)


def _unsaved(ws: Workspace) -> list[str]:
    return [path for path in (ws.tree.changed if ws.tree else ()) if ws.paths.is_state(path)]


def credential_warning(ws: Workspace) -> str | None:
    """Where someone typed a credential into the status file."""
    kind = find_credential(ws.status.text)
    if kind is None:
        return None
    line = next((number for number, line in enumerate(ws.status.lines, 1) if find_credential(line)), 1)
    return f"{ws.paths.status}:{line} holds {kind}; take it out before it is committed"


def commit_state(ws: Workspace, record: Record) -> bool:
    """Commit the state files, and leave whatever else is staged as it is. True when they are committed."""
    if ws.tree is None or ws.settings.flag("private"):
        return False
    if warning := credential_warning(ws):
        raise Refused(f"relay {record['id']} is saved, but not committed: {warning}", code="credential")
    if paths := [f":(literal){path}" for path in _unsaved(ws)]:
        subject = clip(f"Relay by {record['by']}: {text_of(record, 'summary') or record['id']}", 72)
        try:
            ws.git.run("add", "--all", "--", *paths)
            ws.git.run("commit", "--quiet", "--only", "--message", subject, "--", *paths)
        except MachineError as error:
            raise MachineError(
                f"relay {record['id']} is saved, but not committed; mend this and relay again: {error.message}",
                code="git",
            ) from None
        ws.refresh()
    return is_committed(ws, record)


def is_committed(ws: Workspace, record: Record) -> bool:
    return ws.git.is_tracked(text_of(record, "package")) and not _unsaved(ws)


def reach(ws: Workspace, committed: bool) -> str:
    """Why the relay reaches no one else yet; nothing once it is pushed."""
    say = ws.say
    if ws.git.is_unreadable():
        return say(
            "Not committed: git cannot read this repository; see `git status`.",
            "尚未提交：git 读不了这个仓库，请看 `git status`。",
        )
    if ws.git.location is None:
        return say(
            "Not in a git repository: this relay stays in this folder.", "不在 git 仓库里：这次交班只留在本文件夹。"
        )
    if ws.settings.flag("private"):
        return say(
            "Private, not committed: this relay stays in this working tree.",
            "私有模式，不提交：这次交班只留在本工作区。",
        )
    if not committed or ws.tree is None:
        return say(
            "Not committed yet, so it reaches no one else: commit and push it, or use `shiftkit relay --commit`.",
            "尚未提交，别人还看不到：请提交并推送，或用 `shiftkit relay --commit`。",
        )
    if ws.tree.upstream and not ws.tree.ahead:
        return ""
    return say("Committed, but not pushed yet, so it reaches no other clone.", "已提交，但尚未推送，其他克隆还看不到。")
