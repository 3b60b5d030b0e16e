"""After a PASS and a small edit, only the changed part needs another look."""

from collections.abc import Sequence
from contextlib import suppress

from shiftkit.base import files
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.git.fingerprints import Fingerprint, listed_in
from shiftkit.base.records import Record, tag, text_of, texts_of
from shiftkit.base.text import normalized
from shiftkit.team.review.rounds import REQUEST, Stage, is_pass
from shiftkit.workspace.state import State

SMALL_LINES = 40
SMALL_SHARE = 1 / 3


def text_at(state: State, file: Fingerprint) -> str | None:
    """None for a folder, and for a file that is large or not text."""
    with suppress(ShiftkitError):
        if file.kind != "folder" and (found := files.read_text(state.root / file.path, file.path)):
            lines = found.text.splitlines()
            kept = (line for line in lines if not file.words or any(word in line for word in file.words))
            return None if "\0" in found.text else "\n".join(kept)
    return None


def _copies(stage: str) -> str:
    return f"review/{tag(normalized(stage))}.json"


def _last_full_pass(stage: Stage) -> Record | None:
    """The request that last passed in full, if the latest verdict is a pass too."""
    if not stage.deciding or not is_pass(stage.deciding):
        return None
    passed = [each for each in stage.records if is_pass(each) and each.get("scope") == "full"]
    asked = texts_of(passed[-1], "of") if passed else ()
    return next((each for each in stage.records if each["kind"] == REQUEST and each["id"] in asked), None)


def keep_copies(state: State, name: str, stage: Stage, products: Sequence[Fingerprint]) -> None:
    """Git may never see the version that is reviewed, so its text is kept in this working tree."""
    passed = listed_in(_last_full_pass(stage), "files")
    old = state.local.load(_copies(name))
    kept = {each.content: old.get(each.content) for each in passed}
    state.local.try_save(_copies(name), kept | {each.content: text_at(state, each) for each in products})


def changed_part(state: State, name: str, stage: Stage, products: Sequence[Fingerprint], standard: str) -> list[str]:
    """The differences from the last full PASS, so that small edits add up. Empty when all must be reviewed."""
    passed = _last_full_pass(stage)
    if passed is None or text_of(passed, "standard") != standard:
        return []
    before = {each.spec: each for each in listed_in(passed, "files")}
    if set(texts_of(passed, "products")) != {each.spec for each in products}:
        return []
    copies, found = state.local.load(_copies(name)), []
    for now in products:
        then = before.get(now.spec)
        if then and then.content == now.content:
            continue
        old, new = then and copies.get(then.content), text_at(state, now)
        if isinstance(old, str) and new is not None:
            part = _changed_lines(old.splitlines(), new.splitlines())
        else:
            part = _changed_files(dict(then.files), dict(now.files)) if then else []
        if not part:
            return []
        found += [f"{now.spec}:", *part]
    return found


def _changed_lines(old: list[str], new: list[str]) -> list[str]:
    import difflib

    diff = list(difflib.unified_diff(old, new, n=1, lineterm=""))[2:]
    changed = max(sum(line.startswith(sign) for line in diff) for sign in "+-")
    return diff if changed <= min(SMALL_LINES, len(old) * SMALL_SHARE) else []


def _changed_files(old: dict[str, str], new: dict[str, str]) -> list[str]:
    names = sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
    return names if len(names) <= len(old) * SMALL_SHARE else []
