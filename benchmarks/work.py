"""The work folder: shiftkit and the peers installed as users have them, and a home for them to run in."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.timing import Failed, execute, progress

CHECKOUT = Path(__file__).resolve().parent.parent
PYTHON_PEERS = {"ai-handoff": "0.3.3", "ai-baton-tool": "0.0.22"}
NODE_PEERS = {"backlog.md": "1.52.0"}
_MARKER = "shiftkit-benchmarks"


def empty(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


def is_made(folder: Path, recipe: str) -> bool:
    note = _note_of(folder)
    return folder.exists() and note.exists() and note.read_text(encoding="utf-8") == recipe


@contextmanager
def making(folder: Path, recipe: str) -> Iterator[None]:
    """Start a folder afresh. Only one that was finished is used again."""
    progress(f"Making {folder}")
    _note_of(folder).unlink(missing_ok=True)
    empty(folder)
    yield
    _note_of(folder).write_text(recipe, encoding="utf-8")


def _note_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.made")


class Work:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.projects = root / "projects"
        self.scratch = root / "scratch"
        self.venv = self.tool("shiftkit")
        self.python = self.venv / "bin" / "python"
        self.shiftkit = self.venv / "bin" / "shiftkit"

    def tool(self, name: str) -> Path:
        return self.root / "tools" / name

    def environment(self) -> dict[str, str]:
        """Nothing of the caller's but the way to git and node."""
        home = self.scratch / "home"
        home.mkdir(exist_ok=True)
        return {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}

    def install(self, *, peers: bool) -> None:
        self._claim()
        empty(self.scratch)
        if not is_made(self.tool("pip"), sys.version):
            with making(self.tool("pip"), sys.version):
                self._run(sys.executable, "-m", "venv", self.tool("pip"))
        self._install_shiftkit()
        if peers:
            self._install_peers()

    def _claim(self) -> None:
        """Folders in here get deleted, so it must be ours."""
        self.root.mkdir(parents=True, exist_ok=True)
        if not (self.root / _MARKER).exists() and any(self.root.iterdir()):
            raise Failed(f"{self.root} holds other files. Give --work a new or empty folder.")
        (self.root / _MARKER).touch()
        (self.root / ".gitignore").write_text("*\n", encoding="utf-8")

    def _install_shiftkit(self) -> None:
        progress("Building and installing the wheel")
        self._pip("wheel", "--no-deps", "--wheel-dir", self.scratch, CHECKOUT)
        (wheel,) = self.scratch.glob("*.whl")
        recipe = sys.version + (CHECKOUT / "pyproject.toml").read_text(encoding="utf-8")
        if is_made(self.venv, recipe):
            self._pip("--python", self.python, "install", "--force-reinstall", "--no-deps", wheel)
        else:
            self._make_venv(self.venv, wheel, recipe)

    def _install_peers(self) -> None:
        for name, version in PYTHON_PEERS.items():
            if not is_made(self.tool(name), version + sys.version):
                self._make_venv(self.tool(name), f"{name}=={version}", version + sys.version)
        for name, version in NODE_PEERS.items():
            if not is_made(self.tool(name), version):
                with making(self.tool(name), version):
                    self._run("npm", "install", "--no-audit", "--prefix", self.tool(name), f"{name}@{version}")

    def _make_venv(self, folder: Path, package: str | Path, recipe: str) -> None:
        # Bare, as pipx and uv make it: setuptools would add its start-up hook to the baseline and flatter every ratio.
        with making(folder, recipe):
            self._run(sys.executable, "-m", "venv", "--without-pip", folder)
            self._pip("--python", folder / "bin" / "python", "install", package)

    def _pip(self, *args: str | Path) -> None:
        self._run(self.tool("pip") / "bin" / "python", "-m", "pip", *args)

    def _run(self, *argv: str | Path) -> None:
        """With the caller's registry settings, but none that would move or stop byte-compiling."""
        execute(argv, self.root, env={key: value for key, value in os.environ.items() if not key.startswith("PYTHON")})
