"""The package of an offer: all that the receiver needs, also without shiftkit."""

import os
from collections.abc import Sequence

from shiftkit.base.git.fingerprints import Fingerprint
from shiftkit.base.messages import Language
from shiftkit.base.phrases import clauses, labelled, names, noted, word
from shiftkit.base.records import Record, text_of, texts_of
from shiftkit.base.text import clip
from shiftkit.team.handoffs import wording
from shiftkit.team.handoffs.artifacts import pinned
from shiftkit.team.handoffs.handoff import Handoff
from shiftkit.team.wording import glossed
from shiftkit.workspace.logs import packages
from shiftkit.workspace.state import State

_RULE_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_FRONT = ("id", "kind", "by", "at", "to", "verifier", "priority", "tier", "gate", "parent", "again", "depends_on")


def offer_package(state: State, offer: Record, earlier: Sequence[Handoff]) -> str:
    """`earlier` are the attempts that this offer passes on, oldest first."""
    say, handoff = state.file_language, Handoff.offered(offer)
    # A folder's list of files is left to the trail: it only serves to say which of them changed.
    digests = [each._replace(files=()).to_json() for each in pinned(offer)]
    meta = {key: offer.get(key) for key in (*_FRONT, "head", "branch")} | {"fingerprints": digests}
    inputs = [*(_input(each, say) for each in pinned(offer)), *texts_of(offer, "source_refs")]
    inputs += [f"`{path}`" for path in texts_of(offer, "awaited")]
    inputs += [say("The verified result of {name}", name=name) for name in handoff.depends_on]
    criteria = [f"{n}. {packages.paragraph(text)}" for n, text in enumerate(wording.criteria(offer, say), 1)]
    history = [say.render(labelled(old.id, line)) for old in earlier for line in wording.history(old)]
    sections = [
        ("", [_terms(handoff, say)]),
        (say("Read first"), _bullets([_rules(state, say), *(f"`{p}`" for p in texts_of(offer, "read_first"))])),
        (say("Goal"), [packages.paragraph(handoff.summary)]),
        (say("Input"), _bullets(inputs)),
        (say("Output"), _bullets([f"`{path}`" for path in texts_of(offer, "outputs")])),
        (say("Scope"), _bullets(texts_of(offer, "scope"))),
        (say("Acceptance"), criteria),
        (say("Earlier attempts"), _bullets(history)),
    ]
    return packages.render(meta, say("Handoff: {summary}", summary=clip(handoff.summary, 80)), sections)


def body(text: str) -> list[str]:
    """A package's lines, without its front matter."""
    return text.partition("\n---\n")[2].strip("\n").split("\n")


def _bullets(texts: Sequence[str]) -> list[str]:
    return [packages.bullet(text) for text in texts]


def _rules(state: State, say: Language) -> str:
    files = [name for name in _RULE_FILES if os.path.exists(state.root / name)]
    files += [state.paths.facts] if state.facts.of_kind("rule") else []
    listed = names(f"`{name}`" for name in files) or say("`AGENTS.md` (if any)")
    return say(
        "Load the skill `shiftkit-handoff` and the rules in {listed}. Where the rules conflict with this "
        "package, the rules win.",
        listed=listed,
    )


def _terms(handoff: Handoff, say: Language) -> str:
    by, to, verifier = handoff.offerer.name, wording.addressee(handoff.to, say), handoff.verifier
    parts = [say("From {by} to {to}; {verifier} verifies.", by=by, to=to, verifier=verifier)]
    if handoff.priority != "normal":
        parts.append(say("Priority: {priority}.", priority=word(handoff.priority)))
    if tier := text_of(handoff.offer, "tier"):
        parts.append(say("Tier: {tier}.", tier=glossed(tier)))
    if parent := text_of(handoff.offer, "parent"):
        parts.append(say("Split from {parent}.", parent=parent))
    return packages.paragraph(say.pick((" ", "")).join(parts))


def _input(each: Fingerprint, say: Language) -> str:
    notes = [say.plural("{count} file", "{count} files", each.items)] if each.kind == "folder" else []
    notes.append(say.plural("{count} byte", "{count} bytes", each.size))
    if not each.portable:
        notes.append(say("outside the project, not portable"))
    return say.render(noted(f"`{each.spec}`", clauses(notes)))
