"""`set_up`: plan every file, then write them all, or only report."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from shiftkit.base import phrases
from shiftkit.base.errors import BadInput, ShiftkitError
from shiftkit.base.git.repository import Git
from shiftkit.base.messages import Language, msg
from shiftkit.base.text import some_of
from shiftkit.setup import advice, choose, components, private
from shiftkit.setup.catalog import GENERIC, SHELLS
from shiftkit.setup.description import SetupScope, Shell
from shiftkit.setup.destination import Destination
from shiftkit.setup.plan import SetupPlan
from shiftkit.setup.report import SetupChange, SetupMode, SetupResult
from shiftkit.workspace.attributes import MERGE_DRIVER
from shiftkit.workspace.settings import load_settings

_DRIVERS_STAY = msg(
    "The merge drivers merge.{name} and merge.union stay, since .git/config cannot be written.", name=MERGE_DRIVER
)


def set_up(
    root: Path,
    shells: Sequence[str],
    *,
    language: Language,
    file_language: Language | None = None,
    scope: SetupScope = "project",
    home: Path,
    env: Mapping[str, str],
    agents: bool = False,
    dry_run: bool = False,
    check: bool = False,
    remove: bool = False,
    force: bool = False,
) -> SetupResult:
    """Install for the shells named, or found. `language` is the report's, and by default that of the files."""
    if check and (remove or force):
        raise BadInput(msg("--check only looks; use it without --remove and --force"))
    mode: SetupMode = "check" if check else "remove" if remove else "install"
    say, written = Language(language), Language(file_language or language)
    destination = Destination(root.resolve(), home.resolve(), scope, env)
    chosen = choose.named(shells) or _unnamed(destination, mode)
    plan = SetupPlan(destination, force=force)
    notes = _plan_removal(plan, chosen, say) if remove else _plan_install(plan, chosen, agents, say, written)
    if not shells and chosen == [GENERIC]:
        notes.append(say("No agent shell was found; name yours, as in `shiftkit setup claude`."))
    if check:
        notes.clear()
    if mode != "install" and choose.misses_private(destination):
        notes.append(say("This clone has a private install; add --private to check or remove it."))
    exclusions = None if check else private.exclusions(plan, removing=remove)
    drafts = plan.touched() + ([exclusions] if exclusions else [])
    if not (check or dry_run):
        # First, so that a clone whose .git cannot be written is not left with files that git would show.
        if exclusions:
            exclusions.write()
        plan.write()
    changes = [draft.change() for draft in drafts]
    if remove and scope != "user" and (not shells or all(shell in chosen for shell in choose.installed(destination))):
        changes += _remove_merge_drivers(destination.root, notes, say, dry_run=dry_run)
    return SetupResult(
        shells=tuple(shell.name for shell in chosen),
        scope=scope,
        mode=mode,
        dry_run=dry_run,
        ok=not check or all(draft.action == "keep" for draft in drafts),
        changes=tuple(changes),
        diff="".join(draft.diff() for draft in drafts) if dry_run else "",
        trust=tuple(advice.trust_steps(destination, chosen, say)) if mode == "install" else (),
        notes=(*_kept_edits(plan, say), *notes),
        language=say,
    )


def _unnamed(destination: Destination, mode: SetupMode) -> list[Shell]:
    """A check is about what was set up, not about which other shells this machine happens to have."""
    if mode == "remove":
        return list(SHELLS.values())
    return (choose.installed(destination) if mode == "check" else []) or choose.found(destination)


def _plan_install(plan: SetupPlan, shells: list[Shell], agents: bool, say: Language, written: Language) -> list[str]:
    destination = plan.destination
    wanted: list[components.Component] = []
    for shell in shells:
        wanted += components.wanted(destination, shell, written)
        # Agents that were asked for once are kept up to date like the rest.
        if shell.agents and (agents or any(components.agent_files(destination, shell, {}))):
            texts = components.agent_texts(shell.name, shell.agents, written, load_settings(destination.root))
            wanted += components.agent_files(destination, shell, texts)
    tracked = private.tracked_names(destination, {component.name for component in wanted})
    for component in wanted:
        if component.name not in tracked:
            plan.put(component)
    notes = list(advice.notes(plan, shells, tracked, say))
    if tracked:
        notes.insert(0, say("Left alone, since git tracks them: {names}", names=some_of(sorted(tracked))))
    return notes


def _plan_removal(plan: SetupPlan, shells: list[Shell], say: Language) -> list[str]:
    destination = plan.destination
    staying = [shell for shell in choose.installed(destination) if shell not in shells]
    needed = {
        destination.path(component.name).resolve()
        for shell in staying
        for component in (*components.wanted(destination, shell, say), *components.wiring(destination, shell))
    }
    ours = [component for shell in shells for component in components.possible(destination, shell)]
    shared = {component.name for component in ours if destination.path(component.name).resolve() in needed}
    present = {component.name for component in ours if components.NAME in destination.peek(component.name)}
    tracked = private.tracked_names(destination, present)
    for component in reversed(ours):
        if component.name not in shared | tracked:
            plan.take(component)
    if not shared & present:
        return []
    names = phrases.names(shell.title for shell in staying)
    return [say("Kept what is still used by {names}.", names=names)]


def _remove_merge_drivers(root: Path, notes: list[str], say: Language, *, dry_run: bool) -> list[SetupChange]:
    """They go with the last shell. Where they cannot, a note names them."""
    git = Git(root)
    if not git.location:
        return []
    if dry_run:
        notes.append(say("The merge drivers of shiftkit would also be taken out of this clone's git settings."))
        return []
    try:
        removed = git.remove_merge_drivers(MERGE_DRIVER)
    except ShiftkitError:
        notes.append(say.render(_DRIVERS_STAY))
        return []
    if not removed:
        return []
    notes.append(say("Took out the merge drivers {names}; `shiftkit init` puts them back.", names=some_of(removed)))
    return [SetupChange(".git/config", ("merge drivers",), "current", "update")]


def _kept_edits(plan: SetupPlan, say: Language) -> list[str]:
    edited = [draft.shown for draft in plan.touched() if any(state == "edited" for _, state in draft.found)]
    line = say("Kept your edits in {names}; --force discards them.", names=some_of(edited))
    return [line] if edited and not plan.force else []
