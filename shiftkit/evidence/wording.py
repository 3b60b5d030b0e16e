"""Evidence as the mark that a reader sees."""

import zlib

from shiftkit.base.messages import msg
from shiftkit.base.text import clip, one_line
from shiftkit.evidence.model import Evidence, Grade, Mark, Note

OUTDATED = ("gone", "renamed", "changed", "moved", "left")


def reason(evidence: Evidence) -> str:
    name, detail = one_line(evidence.subject), clip(evidence.detail, 200)
    match evidence.kind:
        case "gone" | "removed":
            return msg("`{name}` is gone", name=name)
        case "renamed" | "replaced":
            return msg("`{name}` is now `{other}`", name=name, other=detail)
        case "changed" | "set":
            return msg("`{name}` is now {value}", name=name, value=detail)
        case "moved" | "placed":
            return msg("`{name}` is now in `{path}`", name=name, path=detail)
        case "left":
            return msg("`{name}` is no longer in `{path}`", name=name, path=detail)
        case "exists":
            return msg("`{name}` now exists", name=name)
    return msg('a later commit says "{subject}"', subject=clip(evidence.subject, 72))


def mark(note: Note, evidence: Evidence) -> Mark:
    # The commit stays out of the token: committing or rebasing a change makes no new evidence.
    said = "\0".join((evidence.subject, evidence.detail if evidence.kind in ("changed", "set") else ""))
    token = f"{zlib.crc32(said.encode('utf-8', 'surrogateescape')):08x}"
    grade: Grade = "outdated" if evidence.kind in OUTDATED else "maybe_done"
    return Mark(note, grade, reason(evidence), evidence.commit, token, tuple(evidence.paths))
