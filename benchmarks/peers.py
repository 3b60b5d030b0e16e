"""The other tools: how each is loaded with a project's state, resumed and saved."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from benchmarks.projects import END, commit, new_repository
from benchmarks.timing import Command, execute, start_payload
from benchmarks.work import Work


class State(NamedTuple):
    summary: str
    facts: tuple[str, ...]
    next: tuple[str, ...]
    pitfalls: tuple[str, ...]
    files: tuple[str, ...]
    done: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()

    def items(self) -> list[str]:
        return [self.summary, *self.facts, *self.next, *self.pitfalls, *self.files, *self.done, *self.questions]

    def notes(self) -> str:
        """All that a tool with no field for it must keep as free text."""
        parts = {"Done": self.done, "Facts": self.facts, "Pitfalls": self.pitfalls, "Files": self.files}
        return _sections(parts | {"To decide": self.questions})


def _bullets(items: tuple[str, ...]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _sections(parts: dict[str, tuple[str, ...]], heading: str = "{}:") -> str:
    return "\n\n".join(f"{heading.format(title)}\n{_bullets(items)}" for title, items in parts.items() if items)


class Peer(ABC):
    """One tool in a repository of its own."""

    name: str
    executable: str

    def __init__(self, work: Work, purpose: str, state: State, source_files: int) -> None:
        self.program = work.tool(self.name) / self.executable
        self.folder = work.scratch / purpose / self.name / "billing"
        new_repository(self.folder, source_files)
        self._load(state)

    @abstractmethod
    def _load(self, state: State) -> None: ...

    @abstractmethod
    def resumes(self) -> list[Command]:
        """Each way that it has to show the state."""

    def save(self, state: State) -> Command | None:
        return None

    def _command(self, name: str, *args: str) -> Command:
        return Command(f"{self.name} `{name}`", [self.program, *name.split(), *args], self.folder)

    def _run(self, *args: str) -> None:
        execute([self.program, *args], self.folder)


class Handoff(Peer):
    """Shows only its latest handoff, so each one carries the whole state."""

    name = "ai-handoff"
    executable = "bin/handoff"

    def _load(self, state: State) -> None:
        execute(self.save(state).argv, self.folder)

    def resumes(self) -> list[Command]:
        hook = self._command("hook", "claude", "session-start")
        return [self._command("show"), hook._replace(stdin=start_payload(self.folder, "peer"))]

    def save(self, state: State) -> Command:
        summary = f"{state.summary}\n\n{state.notes()}"
        return self._command("save", "-a", "claude", "-s", summary, "-n", _bullets(state.next))


class Baton(Peer):
    """Has no save command: the agent writes a file for each fact, an index and a status, as is done here."""

    name = "ai-baton-tool"
    executable = "bin/ai-baton"

    def _load(self, state: State) -> None:
        self._run("init")
        for number, fact in enumerate(state.facts):
            self._write_memory(f"f{number}", fact)
        self._write_memory("INDEX", _bullets(tuple(f"[{fact}](f{n}.md)" for n, fact in enumerate(state.facts))))
        parts = {
            "Recently completed": state.done,
            "Blocked / at risk": state.pitfalls + state.questions,
            "Next steps": state.next,
            "Files": state.files,
        }
        head = f"Last updated: {END.date()}\nUpdated by: claude\n\n## Current goal\n{state.summary}"
        text = f"{head}\n\n{_sections(parts, '## {}')}\n"
        (self.folder / "status" / "CURRENT_STATUS.md").write_text(text, encoding="utf-8")
        self._run("validate")
        commit(self.folder)

    def _write_memory(self, name: str, text: str) -> None:
        head = f"---\nid: {name}\ndate: {END.date()}\nconfidence: verified\nsource: claude\n---"
        (self.folder / "memory" / f"{name}.md").write_text(f"{head}\n\n{text}\n", encoding="utf-8")

    def resumes(self) -> list[Command]:
        return [self._command("status")]


class Backlog(Peer):
    """One task holds the whole state: its quickest case, and the only one where a single command shows it all."""

    name = "backlog.md"
    executable = "node_modules/.bin/backlog"

    def _load(self, state: State) -> None:
        self._run("init", "billing", "--defaults", "--integration-mode", "none", "--include-remote", "false")
        self._run("task", "create", state.summary, "--status", "In Progress", *self._fields(state))
        commit(self.folder)

    def _fields(self, state: State) -> list[str]:
        return [f"--plan={_bullets(state.next)}", f"--notes={state.notes()}"]

    def resumes(self) -> list[Command]:
        return [self._command("task view", "1", "--plain")]

    def save(self, state: State) -> Command:
        return self._command("task edit", "1", *self._fields(state))


PEERS = (Handoff, Baton, Backlog)
