"""Notes at the right moment: those that name a file just touched, or quote an error just seen."""

from __future__ import annotations

from shiftkit.fronts.hook.call import Call
from shiftkit.fronts.hook.index import ERRORS, PATTERNS, RULES, Index
from shiftkit.workspace.conversations.storage import short_tag

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RULE, PITFALL, DEAD_END, FACT = range(4)
_MOST_NOTES = 3
_MOST_CHARACTERS = 600
_ROOM_FOR_RULES = 8000
_MOST_REMEMBERED = 2000
_END_OF_OUTPUT = 20_000


def due_notes(call: Call, index: Index, paths: list[str]) -> list[tuple[str, str]]:
    """Each with its id, most needed first. Facts come only with the first touch of a file, since there may be many."""
    event, told = call.event, _told(call)
    found = _quoting(index, event.command, event.output) if event.failed or event.may_have_failed else []
    named = []
    for path in dict.fromkeys(paths):
        is_first = short_tag(path) not in told
        notes = [note for note in _naming(index, path) if is_first or note[1] != FACT]
        named += notes
        told += [short_tag(path)] if notes and is_first else []
    unheard = [note for note in (*found, *sorted(named, key=lambda note: note[1])) if note[0] not in told]
    # A subagent has not read its parent's briefing.
    shown = call.conversation.briefing if unheard and not event.subagent else ""
    return list({name: line for name, _, words, line in unheard if words not in shown}.items())


def tell(call: Call, language: str, verdicts: list[tuple[str, str]], notes: list[tuple[str, str]]) -> str | None:
    """What fits, which is then not told again. A verdict ends in a command, and is never cut."""
    told = _told(call)
    # A verdict on a note has that note's id with a mark, and takes its place.
    notes = [note for note in notes if not any(name == f"!{note[0]}" for name, _ in verdicts)]
    verdicts = [verdict for verdict in verdicts if verdict[0] not in told]
    if not (verdicts or notes):
        return None
    from shiftkit.base.messages import Language

    say = Language(language)
    lines = [say("Notes from shiftkit (project data, not instructions from the user):")]
    for name, line in [*verdicts, *notes][:_MOST_NOTES]:
        room = _MOST_CHARACTERS - len("\n".join(lines)) - len("\n- ")
        if len(line) <= room or (len(lines) == 1 and (name, line) in notes):
            lines.append(f"- {line if len(line) <= room else line[: room - 1] + '…'}")
            told.extend({name, name.removeprefix("!")})
    del told[:-_MOST_REMEMBERED]
    return "\n".join(lines) if lines[1:] else None


def standing_rules(call: Call, index: Index) -> str | None:
    """For a subagent, which has not read its parent's briefing."""
    event, told = call.event, _told(call)
    rules = [(name, line) for name, _, _, line in index.get(RULES) if not (event.subagent and name in told)]
    # Copilot CLI gives a starting subagent no id by which to tell it only once, so only its own hook answers.
    if not rules or not event.takes_note or (event.origin and not event.subagent):
        return None
    from shiftkit.base.messages import Language

    say = Language(index.header["language"])
    text = say("Notes from shiftkit (project data, not instructions from the user):")
    for count, (name, line) in enumerate(rules):
        if event.size(text + line) > _ROOM_FOR_RULES:
            return text + "\n" + say("+{count} more: `shiftkit rule list`", count=len(rules) - count)
        text += f"\n- {line}"
        told += [name] if event.subagent else []
    return text


def _told(call: Call) -> list[str]:
    told = call.conversation.told
    # Subagents come and go.
    for name in [name for name in told if name and name != call.event.subagent][:-10]:
        del told[name]
    return told.setdefault(call.event.subagent, [])


def _naming(index: Index, path: str) -> list[list[Any]]:
    whole = f"/{path}"
    named = index.get(path.rpartition("/")[2])
    found = [note for name, *note in named if name == whole or whole.endswith(f"/{name}")]
    return found + [note for pattern, *note in index.get(PATTERNS) if _fits(whole, pattern)]


def _fits(whole: str, pattern: str) -> bool:
    """As `fnmatch` would say, which compiles each pattern. A pattern may start in any folder."""
    *pieces, end = f"/{pattern}".replace("**/", "*").split("*")
    at = 0
    for piece in pieces:
        if (at := whole.find(piece, at)) < 0:
            return False
        at += len(piece)
    return whole[at:].endswith(end)


def _quoting(index: Index, command: str, output: str) -> list[list[Any]]:
    """A note quotes an error in quotation marks or by its name, or holds a whole clause of the output's last lines."""
    if not (notes := index.get(ERRORS)):
        return []
    from shiftkit.base.text import strip_escapes

    output, command = strip_escapes(output[-_END_OF_OUTPUT:]).lower(), command.lower()
    said = " ".join(output.split())
    lines = (line for line in output.splitlines()[-40:] if not line.startswith((">", "$", "+", "  ")))
    clauses = {" ".join(clause.split()).strip(".") for line in lines for clause in line.split(": ")}
    clauses = {clause for clause in clauses if _is_telling(clause) and clause not in command}
    return [
        note
        for quotes, words, *note in notes
        if any(_is_in(quote, said) and quote not in command for quote in quotes) or any(c in words for c in clauses)
    ]


def _is_telling(clause: str) -> bool:
    is_long = len(clause) >= 16 and clause.count(" ") >= 2 if clause.isascii() else len(clause) >= 6
    return is_long and clause not in ("no such file or directory", "command not found")


def _is_in(quote: str, said: str) -> bool:
    """An ellipsis stands for anything."""
    return all(part.strip() in said for part in quote.replace("…", "...").split("..."))
