"""`set_up`: plan every file, then write them all, or only report."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import Language
from shiftkit.base.text import some_of
from shiftkit.settings import load_settings
from shiftkit.setup import advice, choose, pieces, private
from shiftkit.setup.agents import definitions
from shiftkit.setup.plan import Plan
from shiftkit.setup.results import Mode, SetupResult
from shiftkit.setup.site import Site
from shiftkit.shells.catalog import GENERIC, SHELLS
from shiftkit.shells.description import Scope, Shell


def set_up(
    root: Path,
    shells: Sequence[str],
    *,
    language: Language,
    file_language: Language | None = None,
    scope: Scope = "project",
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
        raise BadInput("--check only looks; use it without --remove and --force")
    mode: Mode = "check" if check else "remove" if remove else "install"
    say, written = Language(language), Language(file_language or language)
    site = Site(root.resolve(), home.resolve(), scope, env)
    chosen = choose.named(shells) or _unnamed(site, mode)
    plan = Plan(site, force=force)
    notes = _plan_removal(plan, chosen, say) if remove else _plan_install(plan, chosen, agents, say, written)
    if not shells and chosen == [GENERIC]:
        notes.append(
            say(
                "No agent shell was found; name yours, as in `shiftkit setup claude`.",
                "没有发现 agent 工具；请指明名称，例如 `shiftkit setup claude`。",
            )
        )
    exclusions = None if check else private.exclusions(plan, removing=remove)
    drafts = plan.touched() + ([exclusions] if exclusions else [])
    if not (check or dry_run):
        # First, so that a clone whose .git cannot be written is not left with files that git would show.
        if exclusions:
            exclusions.write()
        plan.write()
    return SetupResult(
        shells=tuple(shell.name for shell in chosen),
        scope=scope,
        mode=mode,
        dry_run=dry_run,
        ok=not check or all(draft.action == "keep" for draft in drafts),
        changes=tuple(draft.change() for draft in drafts),
        diff="".join(draft.diff() for draft in drafts) if dry_run else "",
        trust=tuple(advice.trust_steps(site, chosen, say)) if mode == "install" else (),
        notes=(*_kept_edits(plan, say), *(() if check else notes)),
        language=say,
    )


def _unnamed(site: Site, mode: Mode) -> list[Shell]:
    """A check is about what was set up, not about which other shells this machine happens to have."""
    if mode == "remove":
        return list(SHELLS.values())
    return (choose.installed(site) if mode == "check" else []) or choose.found(site)


def _plan_install(plan: Plan, shells: list[Shell], agents: bool, say: Language, written: Language) -> list[str]:
    site = plan.site
    wanted: list[pieces.Piece] = []
    for shell in shells:
        wanted += pieces.wanted(site, shell, written)
        # Agents that were asked for once are kept up to date like the rest.
        if shell.agents and (agents or any(pieces.agent_files(site, shell, {}))):
            wanted += pieces.agent_files(
                site, shell, definitions(shell.name, shell.agents, written, load_settings(site.root))
            )
    tracked = private.tracked_names(site, {piece.name for piece in wanted}) if site.scope == "private" else set()
    for piece in wanted:
        if piece.name not in tracked:
            plan.put(piece)
    notes = list(advice.notes(plan, shells, tracked, say))
    if tracked:
        names = some_of(sorted(tracked))
        notes.insert(0, say(f"Left alone, since git tracks them: {names}", f"这些文件受 git 跟踪，未改动：{names}"))
    return notes


def _plan_removal(plan: Plan, shells: list[Shell], say: Language) -> list[str]:
    site = plan.site
    staying = [shell for shell in choose.installed(site) if shell not in shells]
    needed = {site.path(piece.name).resolve() for shell in staying for piece in pieces.wanted(site, shell, say)}
    ours = [piece for shell in shells for piece in pieces.possible(site, shell)]
    shared = {piece.name for piece in ours if site.path(piece.name).resolve() in needed}
    present = {piece.name for piece in ours if pieces.NAME in site.peek(piece.name)}
    tracked = private.tracked_names(site, present) if site.scope == "private" else set()
    for piece in reversed(ours):
        if piece.name not in shared | tracked:
            plan.take(piece)
    if not shared & present:
        return []
    names = ", ".join(shell.title for shell in staying)
    return [say(f"Kept what is still used by {names}.", f"{names} 仍在使用的文件已保留。")]


def _kept_edits(plan: Plan, say: Language) -> list[str]:
    edited = [draft.shown for draft in plan.touched() if any(state == "edited" for _, state in draft.found)]
    if plan.force or not edited:
        return []
    names = some_of(edited)
    return [
        say(f"Kept your edits in {names}; --force discards them.", f"保留了你对 {names} 的修改；--force 会丢弃它们。")
    ]
