"""What runs in a night's worktree must load the worktree's code. Each way back into the owner's checkout is turned.

A file of the checkout that the worktree also has is its `twin`. What has none, such as a `.venv`, may be shared.
"""

import os
import re
from pathlib import Path

from shiftkit.base import files
from shiftkit.base.errors import Refused
from shiftkit.base.messages import msg
from shiftkit.night.night_tree import NightTree, require_git

# A workspace's link is `node_modules/NAME`, `node_modules/@SCOPE/NAME` or `vendor/OWNER/NAME`.
_LINK_DEPTHS = ("*", "*/*")


class Isolation:
    def __init__(self, night: NightTree) -> None:
        self._night = night
        self._checkout, self._top = require_git(night.owner).top.resolve(), night.top.resolve()

    def _twin(self, path: str | Path) -> Path | None:
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self._checkout):
            return None
        twin = self._top / real.relative_to(self._checkout)
        return twin if os.path.exists(twin) and twin.resolve().is_relative_to(self._top) else None

    def check_probes(self) -> None:
        """A command is approved as it is spelt, so it cannot be turned."""
        for probe in self._night.rules.probes:
            paths = re.findall(rf"{re.escape(str(self._checkout))}(?![\w.-])[^\s'\";:&|)]*", probe.command)
            if named := next(filter(self._twin, paths), None):
                why = msg(
                    "probe {name} names {path}, so it would test this checkout and not the night's work; "
                    "give it a relative path",
                    name=probe.name,
                    path=named,
                )
                raise Refused(why, code="unusable")

    def turn_links(self) -> None:
        """Those that `[night] setup` made, as to the owner's `node_modules`."""
        for folder, folders, names in os.walk(self._top):
            for path in (Path(folder, name) for name in (*folders, *names)):
                if path.is_symlink():
                    self._turn(path)

    def _turn(self, link: Path) -> None:
        target = Path(os.path.realpath(link))
        if twin := self._twin(target):
            link.unlink()
            link.symlink_to(twin, twin.is_dir())
        elif target.is_relative_to(self._checkout) and self._leads_back(target):
            # It becomes a folder of links, so that some of them can differ from the owner's.
            link.unlink()
            link.mkdir()
            for inner in target.iterdir():
                (link / inner.name).symlink_to(inner, inner.is_dir())
                if not inner.is_symlink() or self._twin(inner):
                    self._turn(link / inner.name)

    def _leads_back(self, folder: Path) -> bool:
        return any(each.is_symlink() and self._twin(each) for depth in _LINK_DEPTHS for each in folder.glob(depth))

    def variables(self) -> dict[str, str]:
        """The search paths with twins in them, and a start-up module that does the same for an editable install."""
        turned = {
            name: os.pathsep.join(str((os.path.isabs(p) and self._twin(p)) or p) for p in value.split(os.pathsep))
            for name, value in os.environ.items()
            if name.endswith("PATH")
        }
        module = self._night.folder.prepare("python/sitecustomize.py")
        files.replace(module, Path(__file__).with_name("python_startup.py").read_bytes(), sync=False)
        return turned | {
            "PYTHONPATH": os.pathsep.join(filter(None, (str(module.parent), turned.get("PYTHONPATH")))),
            "SHIFTKIT_TWINS": f"{self._checkout}{os.pathsep}{self._top}",
        }
