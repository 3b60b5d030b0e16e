"""Keep a private install out of git: leave tracked files alone, and exclude the new ones in this clone only."""

import re

from shiftkit.base.files import newline_of
from shiftkit.base.git.repository import Git
from shiftkit.setup.destination import Destination
from shiftkit.setup.plan import Draft, SetupPlan

# A heading of our own, since `init --private` and the user keep lines in the same file.
_BEGIN, _END = "# shiftkit setup --private", "# end of shiftkit setup"
_SECTION = re.compile(rf"(?:\r?\n)?^{_BEGIN}\r?\n(.*?)^{_END}\r?\n", re.MULTILINE | re.DOTALL)


def tracked_names(destination: Destination, names: set[str]) -> set[str]:
    """Those of `names` that a private install must leave alone: tracked files, and symlinks to them."""
    if destination.scope != "private":
        return set()
    real = {name: destination.target(name).relative_to(destination.root).as_posix() for name in names}
    tracked = Git(destination.root).tracked(list(real.values()))
    return {name for name in names if real[name] in tracked}


def _pattern(path: str) -> str:
    """The line that excludes this file and no other."""
    return "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", path)


def exclusions(plan: SetupPlan, *, removing: bool) -> Draft | None:
    """The change to git's exclude file. An install for the whole team brings its files back into git's view."""
    destination = plan.destination
    location = Git(destination.root).location if destination.scope != "user" else None
    if location is None:
        return None
    path = location.common_dir / "info" / "exclude"
    if destination.scope != "private" and _BEGIN not in destination.peek(str(path)):
        return None
    draft = Draft(path.resolve(), ".git/info/exclude")
    text = draft.text or ""
    section = _SECTION.search(text)
    listed = set(section[1].splitlines()) if section else set()
    lines = set(listed)
    for file in plan.touched():
        line = _pattern(location.prefix + file.path.relative_to(destination.root).as_posix())
        if file.text is None or (destination.scope == "project" and not removing):
            lines.discard(line)
        elif file.action == "create":
            lines.add(line)
    if lines == listed:
        return None
    new = "\n".join(["", _BEGIN, *sorted(lines), _END, ""]).replace("\n", newline_of(text)) if lines else ""
    before, after = (text[: section.start()], text[section.end() :]) if section else (text, "")
    gap = "\n" if after and not new and not before.endswith("\n") else ""
    draft.text = before + new + gap + after
    draft.found.append(("exclusions", "outdated" if section else "missing"))
    return draft
