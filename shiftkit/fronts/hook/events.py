"""A hook's payload, in any shell's form, as one `Event`; and an answer in that shell's form.

This is loaded on every tool call, so it goes without `typing` and the catalog.
"""

from __future__ import annotations

import json
import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, Literal

    EventKind = Literal["start", "subagent", "compacting", "request", "tool", "reply", "stop", "end"]
    Payload = Mapping[str, Any]

# By the shells' names for their events, in lower case.
_KINDS: dict[str, EventKind] = {
    "sessionstart": "start",
    "subagentstart": "subagent",
    **dict.fromkeys(("precompact", "precompress"), "compacting"),
    **dict.fromkeys(("userpromptsubmit", "beforeagent", "beforesubmitprompt", "userpromptsubmitted"), "request"),
    **dict.fromkeys(("pretooluse", "posttooluse", "posttoolusefailure", "aftertool"), "tool"),
    "afteragentresponse": "reply",
    **dict.fromkeys(("stop", "afteragent", "agentstop", "interrupt"), "stop"),
    **dict.fromkeys(("stopfailure", "erroroccurred", "sessionend"), "end"),
}
# Copilot's payloads do not name their event. The first of these keys that one holds tells which it is.
_UNNAMED = {
    "source": "SessionStart",
    "toolResult": "PostToolUse",
    "toolName": "PostToolUseFailure",
    "prompt": "UserPromptSubmit",
    "stopReason": "Stop",
    "agentName": "SubagentStart",
    "trigger": "PreCompact",
    "errorContext": "ErrorOccurred",
    "reason": "SessionEnd",
}
# These also run the hooks of Claude Code's settings or plugins, and are known there by a variable.
_BORROWERS = {
    "copilot": ("COPILOT_CLI",),
    "cursor": ("CURSOR_AGENT", "CURSOR_VERSION"),
    "trae": ("TRAE_AI_SHELL_ID", "TRAE_PROJECT_DIR"),
    "codex": ("PLUGIN_ROOT",),
}

# Shells send these as if the user had typed them.
_NOT_THE_USER = ("<task-notification", "<system-reminder>", "<hook_prompt", "<subagent_notification>")
# Claude Code also says where a prompt came from. That of `claude -p` is `sdk`.
_MACHINE_SOURCES = ("system", "loop_wakeup", "schedule_wakeup", "poll_event")
_UNFINISHED = ("error", "aborted", "RateLimited", "Cancelled")

_WITH_HOOKS = ("claude", "codex", "gemini", "copilot", "opencode", "cursor", "trae", "atomcode")
_READ_TOOLS = {"read", "read_file", "view"}
_EDIT_TOOLS = {"edit", "multiedit", "notebookedit", "write", "create", "delete", "apply_patch", "patch", "replace"}
_EDIT_TOOLS |= {"write_file", "edit_file", "search_replace", "searchreplace", "strreplace", "str_replace_editor"}
_SHELL_TOOLS = {"bash", "powershell", "shell", "run_shell_command", "runcommand", "exec_command"}
_TODO_TOOLS = {"todowrite", "write_todos", "update_plan", "update_todo", "todo"}
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path")
_PATCH_LINES = ("*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: ")
_PATCH_FAILURES = ("apply_patch verification failed", "Exit code: 1")
_READERS = {"cat", "sed", "head", "tail", "nl", "less", "bat", "awk", "grep", "rg", "type", "get-content"}
_BROWSERS = _READERS | {"cd", "ls", "find", "wc", "echo", "sort", "pwd", "git", "shiftkit"}
_EXIT_LABELS = ("Exit Code: ", "with exit code ", "Process exited with code ")
_WRAPPING = ("<untrusted_context>", "</untrusted_context>", "Process Group PGID: ", "<shellId: ")
_FAILURE = (
    r"(?i:^\s*(?:fail|--- fail|error|fatal|panic:|not ok|traceback \(|npm err|make: \*\*\*))(?!.* 0\s*$)"
    r"|Error:|Exception:|AssertionError| error:| error TS|FAILED|: not found|command not found|Permission denied"
    r"|No such file or directory|Connection refused|(?<![^\s,;])[1-9]\d* (?:failed|failing|failures|errors)(?![^\s,;])"
)


class Event:
    """What a shell told a hook. Fields that do not belong to its `kind` are empty.

    - `start`: `compacted` says that the conversation goes on after a compaction, and `cleared` that it was wiped.
    - `subagent`: one starts.
    - `compacting`: one is about to happen. Gemini CLI, Copilot CLI and Cursor send no `start` after it.
    - `request`: `text` is the user's, and empty for a wake-up or a message from a machine.
    - `tool`, after the call: the absolute paths `read` and `edited`; a `command` with its `output`, and whether it
      `failed`, or `may_have_failed` where the shell does not tell and the output does not show it; or `todos`, as
      (id, text, status), which are the whole list unless `todos_are_changes`.
    - `reply`, and `stop` at the end of a turn: `text` is the agent's last message, where the shell gives it.
      `interrupted` says that the user ended the turn.
    - `end`: the conversation is over, or the turn died of an error such as a usage limit.
    """

    text = command = output = ""
    compacted = cleared = interrupted = failed = may_have_failed = todos_are_changes = False
    read: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()
    todos: list[tuple[str, str, str]] | None = None

    def __init__(self, kind: EventKind, name: str, payload: Payload, env: Mapping[str, str], named: str | None) -> None:
        self.kind, self.name = kind, name
        # In Copilot CLI a subagent has an id of its own, but it works for the conversation that started it.
        self.parent = _text(payload, "parentAgentId", "parent_agent_id")
        told = self.parent or _text(payload, "conversation_id", "session_id", "sessionId") or None
        self.shell, self.conversation = _running(payload, env, named, told)
        # A shell may run the same hook from several places at once.
        self.origin = "plugin" if env.get("CLAUDE_PLUGIN_ROOT") else "borrowed" if named != self.shell else ""
        self.folder = _folder(payload)
        # A subagent shares its parent's conversation, but not what the parent was told.
        self.subagent = _text(payload, "agent_id", "agentId")

    @property
    def takes_note(self) -> bool:
        """Whether `answer` reaches the model."""
        if self.kind == "start":
            return not (self.cleared and self.shell == "gemini")
        deaf = {"subagent": ("cursor",), "tool": ("atomcode",), "request": ("copilot", "cursor")}
        return self.kind in deaf and self.shell not in deaf[self.kind]

    def answer(self, text: str) -> str:
        """What to print to put `text` before the model. It is ASCII, so no console encoding can spoil it."""
        # Exactly one form: Codex drops the whole output when it finds another shell's key in it.
        key = {"copilot": "additionalContext", "cursor": "additional_context"}.get(self.shell)
        common = {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": text}}
        return json.dumps({key: text} if key else common)

    def size(self, text: str) -> int:
        """The length of `text` as the shell counts it: in bytes, or as JavaScript does, where an emoji is two."""
        if self.shell == "claude":
            return len(text.encode("utf-16-le", "replace")) // 2
        return len(text.encode("utf-8", "replace"))

    @property
    def can_remind(self) -> bool:
        """Whether a stop hook can tell the user something without blocking."""
        return self.shell in ("claude", "codex", "gemini", "opencode") and not self.interrupted


def event_of(payload: Payload, env: Mapping[str, str], named: str | None) -> Event | None:
    """None for an event that is of no use to us. `named` is `--shell`: whose settings the hook was found in."""
    name = _text(payload, "hook_event_name") or next((name for key, name in _UNNAMED.items() if key in payload), "")
    kind = _KINDS.get(name.lower())
    # Gemini CLI announces an automatic compaction before every request, whether or not one follows.
    if kind is None or (name == "PreCompress" and payload.get("trigger") != "manual"):
        return None
    # Only AtomCode needs this one: after a call, it no longer tells the arguments.
    if name.lower() == "pretooluse" and named != "atomcode":
        return None
    event = Event(kind, name, payload, env, named)
    if kind == "start":
        event.compacted, event.cleared = payload.get("source") == "compact", payload.get("source") == "clear"
    elif kind == "request":
        # Gemini CLI puts what the start hook said before the user's words.
        event.text = _text(payload, "prompt").rpartition("</hook_context>")[2].strip()
        if event.subagent or event.text.startswith(_NOT_THE_USER) or _text(payload, "source") in _MACHINE_SOURCES:
            event.text = ""
    elif kind in ("reply", "stop"):
        event.text = _text(payload, "last_assistant_message", "prompt_response", "text")
        event.interrupted = name == "Interrupt"
        # Claude Code names the `source` of an interrupt. What the user did not stop was cut off.
        if _text(payload, "status", "stop_reason") in _UNFINISHED or _text(payload, "source") not in ("", "user"):
            event.kind = "end"
    elif kind == "tool":
        _read_tool_call(event, payload)
    return event


def _running(payload: Payload, env: Mapping[str, str], named: str | None, told: str | None) -> tuple[str, str | None]:
    if named in _WITH_HOOKS and told:
        return _borrower(payload, env, named, told) or named, told
    # Only a hook that was set up or called by hand gets here, and pays for the catalog.
    from shiftkit.setup.catalog import SHELLS
    from shiftkit.workspace.detect import conversation_of, detect

    if named is None or named not in SHELLS:
        named = running.name if (running := detect(env)) else "claude"
    shell = _borrower(payload, env, named, told) or named
    return shell, told or conversation_of(shell, env)


def _borrower(payload: Payload, env: Mapping[str, str], named: str, told: str | None) -> str | None:
    # Claude Code names this very conversation when it runs the hook itself, whatever variables it inherited.
    if named != "claude" or (told and env.get("CLAUDE_CODE_SESSION_ID") == told):
        return None
    if "cursor_version" in payload:
        return "cursor"
    return next((shell for shell, variables in _BORROWERS.items() if any(map(env.get, variables))), None)


def _folder(payload: Payload) -> str:
    """Where the conversation works. Cursor runs a user's hooks from its own folder, and names the workspace."""
    roots = payload.get("workspace_roots")
    told = [payload.get("cwd"), *(roots if isinstance(roots, list) else ())]
    return os.path.abspath(next((path for path in told if isinstance(path, str) and os.path.isdir(path)), os.curdir))


def _read_tool_call(event: Event, payload: Payload) -> None:
    tool = _text(payload, "tool_name", "toolName").lower()
    given = payload.get("tool_input", payload.get("toolArgs"))
    result = next(filter(None, map(payload.get, ("tool_response", "toolResult", "tool_result", "tool_output"))), "")
    arguments = _fields(given)
    refused = event.name.lower().endswith("failure") or (isinstance(result, dict) and bool(result.get("error")))
    if tool in _SHELL_TOOLS:
        command = _text(arguments, "command", "cmd")
        # A command that went to the background has no outcome yet.
        if event.name.lower() != "pretooluse" and not (isinstance(result, dict) and result.get("backgroundTaskId")):
            event.command = command or tool
            _read_outcome(event, payload, result, refused)
        words = [word for part in _commands(command) if part[0].lower() in _READERS for word in part[1:50]]
        # Windows would take a pattern such as `//todo/x` for a share, and search the network for it.
        words = [word for word in words if not word.replace("\\", "/").startswith("//")]
        event.read = tuple(filter(os.path.isfile, _absolute(event, words)))
    elif refused or (tool == "apply_patch" and str(result).startswith(_PATCH_FAILURES)):
        return
    elif tool in _READ_TOOLS or (tool == "str_replace_editor" and arguments.get("command") == "view"):
        event.read = _absolute(event, [_text(arguments, *_PATH_KEYS)])
    elif tool in _EDIT_TOOLS:
        patch = _text(arguments, "command", "patchText", "patch", "input") or (given if isinstance(given, str) else "")
        patched = [line.partition(": ")[2].strip() for line in patch.split("\n") if line.startswith(_PATCH_LINES)]
        event.edited = _absolute(event, [_text(arguments, *_PATH_KEYS), *patched])
    elif tool in _TODO_TOOLS and isinstance(items := arguments.get("todos", arguments.get("plan")), list):
        event.todos = [_todo(str(number), _fields(item)) for number, item in enumerate(items, 1)]
    elif tool in ("taskcreate", "taskupdate"):
        number = (
            arguments.get("taskId") or _fields(_fields(result).get("task")).get("id") or _text(arguments, "subject")
        )
        _, _, status = _todo("", arguments)
        status = status or ("pending" if tool == "taskcreate" else "")
        event.todos, event.todos_are_changes = [(str(number), _text(arguments, "subject"), status)], True


def _todo(number: str, item: Payload) -> tuple[str, str, str]:
    return number, _text(item, "content", "step", "description"), _text(item, "status")


def _read_outcome(event: Event, payload: Payload, result: object, refused: bool) -> None:
    # Only Cursor wraps its result in a string; any other string is the command's own output.
    fields = _fields(result) if event.shell == "cursor" or not isinstance(result, str) else {}
    parts = [_text(fields, key) for key in ("llmContent", "textResultForLlm", "text_result_for_llm", "output")]
    parts += [_text(fields, "stdout"), _text(fields, "stderr"), _text(payload, "error", "error_message")]
    event.output = "\n".join(filter(None, [result if isinstance(result, str) and not fields else "", *parts]))
    code = fields.get("exitCode", fields.get("exit_code"))
    if refused or isinstance(code, int):
        event.failed = (refused or code != 0) and not payload.get("is_interrupt")
    elif event.shell == "codex":
        event.failed = _looks_failed(event.command, event.output)
        event.may_have_failed = not event.failed and not _only_shows(event.command)
    elif event.shell != "claude":
        end = event.output[-300:]
        codes = [end.rpartition(label)[2][:1] for label in _EXIT_LABELS if label in end]
        event.failed = any(code.isdigit() and code != "0" for code in codes)
    if event.shell in ("gemini", "copilot"):
        lines = event.output.split("\n")
        event.output = "\n".join(line for line in lines if not line.startswith(_WRAPPING)).removeprefix("Output: ")


def _looks_failed(command: str, output: str) -> bool:
    """Codex gives no exit code. What a command merely shows, such as a log or a diff, is not its failure."""
    if _only_shows(command):
        return output.startswith(("fatal:", "error:"))
    return any(re.search(_FAILURE, line) for line in output[-4000:].strip().split("\n")[-15:])


def _only_shows(command: str) -> bool:
    return all(part[0].lower() in _BROWSERS for part in _commands(command))


def _commands(line: str) -> list[list[str]]:
    """The words of each command in a command line, roughly: a quoted word with a space in it is kept whole."""
    commands: list[list[str]] = [[]]
    word = quote = ""
    for character in line[:2000] + "\n":
        if quote or character in "'\"":
            word += character if quote and character != quote else ""
            quote = "" if character == quote else quote or character
        elif character in " \t\n;|&()<" and not (character == "&" and word.endswith(">")):
            commands[-1] += [word] if word else []
            word = ""
            if character in "\n;|&(":
                commands.append([])
        else:
            word += character
    return [words for words in commands if words]


def _absolute(event: Event, paths: list[str]) -> tuple[str, ...]:
    usable = (path for path in paths if path and "\0" not in path)
    return tuple(dict.fromkeys(os.path.normpath(os.path.join(event.folder, path)) for path in usable))


def _text(fields: Payload, *keys: str) -> str:
    return next((value for key in keys if isinstance(value := fields.get(key), str) and value), "")


def _fields(value: object) -> Payload:
    """Some shells send an object as a string of JSON."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}
