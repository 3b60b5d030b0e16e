"""What the reviewer is given: the requirement, paths and rules, what changed since a PASS, and no conclusions."""

from collections.abc import Sequence
from contextlib import suppress

from shiftkit.base import files, times
from shiftkit.base.errors import ShiftkitError
from shiftkit.base.git.fingerprints import Fingerprint, listed_in
from shiftkit.base.messages import Language
from shiftkit.base.phrases import names, word
from shiftkit.base.records import Record, tag, text_of, texts_of
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip, normalized, one_line, shell_word
from shiftkit.evidence.probes.results import last_results
from shiftkit.team.review.gate import REQUEST, VERDICTS, Stage, is_pass
from shiftkit.team.rules.standing import describe, rules_in
from shiftkit.workspace.logs import packages
from shiftkit.workspace.logs.packages import bullet, paragraph
from shiftkit.workspace.state import State

SMALL_LINES = 40
SMALL_SHARE = 1 / 3
_QUOTED_LINES = 40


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


def request_text(state: State, request: Record, reports: Sequence[str], part: Sequence[str], earlier: str) -> str:
    """`part` is what changed, where only that is to be reviewed. `earlier` is the report that sent it back."""
    taken = {each.spec: each for each in listed_in(request, "files")}
    products, basis = ([taken[spec] for spec in texts_of(request, role)] for role in ("products", "basis"))
    say, stage = state.file_language, request["stage"]
    paths = (f"{each.path}/" if each.kind == "folder" else each.path for each in (*products, *basis))
    work = " ".join((stage, text_of(request, "requirement"), *paths))
    rules = [say.render(describe(rule)) for rule in rules_in(state) if rule.state == "active" and rule.bears_on(work)]
    lead = say(
        "You check; you change nothing. Open each product yourself. Where you cannot see or hear "
        'something, say "not enough evidence".'
    )
    sections = [
        ("", [lead]),
        (say("Requirement"), _requirement(request, say)),
        (say("Products"), [_file(each, say) for each in products]),
        (say("Basis"), [line for each in basis for line in _basis(state, each)]),
        (say("Rules"), [bullet(rule) for rule in rules]),
        (say("Checklist"), _checklist(request)),
        (say("Tool reports (a tool's output, not a verdict)"), _tools(state, reports)),
        (say("Scope"), _scope(request, part, say)),
        (say("The last round's report"), [bullet(f"`{earlier}`")] if earlier else []),
        (say("Your report"), _form(request, say)),
    ]
    meta = {key: request[key] for key in ("id", "kind", "by", "at", "stage", "scope")}
    return packages.render(meta, say("Review request: {stage}", stage=stage), sections)


def _requirement(request: Record, say: Language) -> list[str]:
    words = text_of(request, "requirement")
    if not words:
        return []
    source = text_of(request, "source") or say("none given; typed by {by}", by=request["by"])
    quoted = (f"> {paragraph(line)}".rstrip() for line in words.splitlines())
    return [*quoted, "", say("Source: {source}", source=one_line(source))]


def _checklist(request: Record) -> list[str]:
    """Numbers of the checklist's own, such as S01, start no Markdown list and so need a bullet."""
    items = map(paragraph, texts_of(request, "items"))
    if numbers := texts_of(request, "numbers"):
        return [f"- {number}. {item}" for number, item in zip(numbers, items, strict=False)]
    return [f"{place}. {item}" for place, item in enumerate(items, 1)]


def _file(file: Fingerprint, say: Language) -> str:
    return bullet(say("`{spec}` ({size} bytes, SHA-256 {sha256})", spec=file.spec, size=file.size, sha256=file.sha256))


def _basis(state: State, file: Fingerprint) -> list[str]:
    lines = (text_at(state, file) or "").splitlines() if file.words else []
    cut = [f"  > … +{len(lines) - _QUOTED_LINES}"] if lines[_QUOTED_LINES:] else []
    quoted = (f"  > {paragraph(clip(line, 400))}" for line in lines[:_QUOTED_LINES])
    return [_file(file, state.file_language), *quoted, *cut]


def _tools(state: State, reports: Sequence[str]) -> list[str]:
    say = state.file_language
    probes = [
        say("probe {name}: {state}, {at}", name=name, state=word(last.state), at=times.stamp(last.at))
        for name, last in last_results(state.local).items()
    ]
    return [bullet(text) for text in (*(f"`{path}`" for path in reports), *probes)]


def _scope(request: Record, changed: Sequence[str], say: Language) -> list[str]:
    whole = say("All of each product.")
    part = say(
        "Only the changed part below, and what it affects. The rest is as it was when it was last reviewed in full."
    )
    lines = [bullet(part if changed else whole)]
    lines += [bullet(focus)] if (focus := text_of(request, "focus")) else []
    shown = [f"      {clip(line, 400)}".rstrip() for line in mask("\n".join(changed)).splitlines()]
    return [*lines, "", *shown] if shown else lines


def _form(request: Record, say: Language) -> list[str]:
    command = f"shiftkit review record {shell_word(request['stage'])} --report FILE --reviewer NAME"
    checklist = say('Under `## Checklist`, a line for each number: what you saw, and where. "Checked" is not evidence.')
    lines = [
        say("One line `Request: {id}`.", id=request["id"]),
        say("One line `Verdict: X`, where X is one of {verdicts}.", verdicts=names(VERDICTS)),
        say(
            "Under `## Findings`, for each: `Location:`, `Basis:`, `Observed:`, `Impact:`, `Fix:` and `Who:` fixes it."
        ),
        checklist if "items" in request else "",
        say("For NEEDS_DECISION, a line `Question:` for the owner."),
        say("It is recorded with `{command}`", command=command),
    ]
    return [bullet(line) for line in lines if line]


def report_text(record: Record, report: str, say: Language) -> str:
    """The report as the reviewer wrote it, under what shiftkit knows of it."""
    meta = {key: record.get(key) for key in ("id", "kind", "by", "at", "stage", "reviewer", "mode", "scope", "of")}
    title = say("Review report: {stage}", stage=record["stage"])
    return packages.render(meta, title, [("", report.strip("\r\n").splitlines())])
