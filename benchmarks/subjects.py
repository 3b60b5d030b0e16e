"""shiftkit's side of the benchmark: the projects, kept at their size, and the commands timed in them."""

import random
import shutil
from pathlib import Path

import shiftkit
from benchmarks import projects
from benchmarks.report import label
from benchmarks.timing import Command, require, start_payload
from benchmarks.work import Work, empty, is_made, making

WATCHED_FILES = 200
_WORDS = """
    account archive batch billing cache charge client coupon currency cursor customer deadline discount export gateway
    header index ledger limit locale mailer order payout queue receipt refund report sandbox schema tax webhook worker
"""
_MOST_GROWTH = 0.1


def new_sentence(seed: str) -> str:
    """Unlike any other, so that no tool can take it for a repeat."""
    return " ".join(random.Random(seed).sample(_WORDS.split(), 8)).capitalize()


def built_project(work: Work, facts: int, source_files: int = WATCHED_FILES) -> Path:
    """Built once, and again when the builder changes. It has no cache from an earlier wheel."""
    folder = work.projects / f"{facts}-facts-{source_files}-files"
    recipe = shiftkit.__version__ + Path(projects.__file__).read_text(encoding="utf-8")
    if not is_made(folder, recipe):
        with making(folder, recipe):
            projects.build_project(folder, facts=facts, watched=WATCHED_FILES, source_files=source_files)
    shutil.rmtree(folder / ".shiftkit", ignore_errors=True)
    return folder


def open_in(work: Work, name: str, folder: Path) -> Command:
    return Command(name, [work.shiftkit, "open"], folder, shows=projects.NEXT[:1])


def fresh_clone(work: Work, origin: Path) -> Path:
    folder = empty(work.scratch / "clone")
    projects.git(folder, "clone", "-q", str(origin), ".")
    return folder


class Subject:
    """A copy of a built project, in which one shift after another is worked."""

    def __init__(self, work: Work, facts: int) -> None:
        self._work = work
        self._facts = facts
        self._written: list[tuple[str, str]] = []
        self.original = built_project(work, facts)
        self.folder = work.scratch / f"{facts}-facts"

    def keep_size(self) -> None:
        """Start from the built project again once this one has grown by a tenth."""
        if not self.folder.exists() or len(self._written) >= self._facts * _MOST_GROWTH:
            shutil.copytree(self.original, empty(self.folder), dirs_exist_ok=True)
            self._written.clear()

    def command(self, name: str, conversation: str) -> Command:
        command = Command(label(name, self._facts), [self._work.shiftkit, name], self.folder, shows=projects.NEXT[:1])
        if name == "hook":
            payload = start_payload(self.folder, conversation)
            return command._replace(argv=[*command.argv, "--shell", "claude"], stdin=payload)
        if name in ("capture", "relay"):
            fact, done = (new_sentence(f"{conversation} {name} {part}") for part in ("fact", "done"))
            self._written.append((fact, done))
            return command._replace(argv=[*command.argv, "--fact", fact, "--done", done], shows=())
        return command

    def check_shift_was_saved(self) -> None:
        facts, done = zip(*self._written[-2:], strict=True)
        for name, items in (("FACTS.yaml", facts), ("STATUS.md", done)):
            path = self.folder / name
            require(items, path.read_text(encoding="utf-8")[-20_000:], str(path))
