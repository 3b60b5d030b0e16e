"""Everything that the report and the briefing are made from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shiftkit.base import times
from shiftkit.base.terms import mentions
from shiftkit.base.text import clip, plural, some_of
from shiftkit.drift.changes import Drift, find_drift
from shiftkit.drift.contents import Contents
from shiftkit.drift.index import GoneFile, gone_files
from shiftkit.facts.doubt import Fact, assess
from shiftkit.folds.facts import RECENT_FACTS
from shiftkit.git import repository
from shiftkit.items.steps import Steps, open_steps
from shiftkit.probes.occasions import probe_notices, red_when_last_run
from shiftkit.probes.results import ProbeResult
from shiftkit.store.records import FORMAT_VERSION, Record, text_of
from shiftkit.workspace.feature import Notice, Urgency
from shiftkit.workspace.workspace import Workspace
from shiftkit.worktrees.interrupted import Interrupted, find_interrupted

_MOST_RANKED = 1000


class LastRelay(NamedTuple):
    """`stands_in_for` names the agent whose interrupted shift it closed, unverified."""

    id: str
    at: str
    by: str
    summary: str
    package: str
    stands_in_for: str | None = None


class Survey(NamedTuple):
    """`facts` hold now, oldest first; `older_facts` counts those that hold too and were not read."""

    steps: Steps
    relays: tuple[LastRelay, ...]
    drift: Drift
    interrupted: Interrupted | None
    facts: list[Fact]
    older_facts: int
    probes: tuple[ProbeResult, ...]
    notices: list[Notice]

    @property
    def has_inbox(self) -> bool:
        return any(notice.urgency == Urgency.INBOX for notice in self.notices)


def age(ws: Workspace, stamp: str) -> str:
    moment = times.parse_stamp(stamp)
    return times.ago(moment, ws.now, ws.say) if moment else ws.say("at an unknown time", "时间不明")


def as_last_relay(record: Record) -> LastRelay:
    summary, package = text_of(record, "summary"), text_of(record, "package")
    return LastRelay(record["id"], record["at"], record["by"], summary, package, text_of(record, "for") or None)


def survey(
    ws: Workspace, contents: Contents, probes: Sequence[ProbeResult] | None = None, *, all_facts: bool = False
) -> Survey:
    with ws.git.ahead(repository.STATUS, repository.RECENT_COMMITS):
        records = ws.facts.everything() if all_facts else ws.facts.records
        facts = [fact for fact in assess(ws, records, probes or ()) if fact.holds]
        steps = open_steps(ws)
        drift = _mentioned_first(ws, find_drift(ws, contents), facts)
    interrupted = find_interrupted(ws, contents, drift)
    notices = [
        *_file_notices(ws),
        *(red_when_last_run(ws) if probes is None else probe_notices(ws, probes)),
        *([_interruption(ws, interrupted)] if interrupted else []),
        *doubt_notices(ws, facts),
        *_drift_notices(ws, drift, interrupted),
        *_gone_notices(ws, gone_files(ws, contents, drift.files)),
        *(() if ws.status.conflict_line else _step_notices(ws, steps)),
        *(
            Notice(f.urgency, f.code, ws.say.render(f.message))
            for feature in ws.features()
            for f in feature.findings(ws)
        ),
    ]
    relays = tuple(as_last_relay(record) for record in ws.last_relays())
    older = 0 if all_facts else ws.facts.settled.get("older", 0)
    notices.sort(key=lambda notice: notice.urgency)
    return Survey(steps, relays, drift, interrupted, facts, older, tuple(probes or ()), notices)


def _mentioned_first(ws: Workspace, drift: Drift, facts: list[Fact]) -> Drift:
    """The changed files that a step, the index or a recent fact names lead the list."""
    if not drift.files[1:]:
        return drift
    notes = [" ".join((item.text, *item.children)) for item in (*ws.status.steps(), *ws.status.items("index"))]
    notes += [" ".join((fact.text, *fact.evidence, *fact.watch)).replace("#", " ") for fact in facts[-RECENT_FACTS:]]
    text = "\n".join(notes)
    first = [path for path in drift.files[:_MOST_RANKED] if mentions(text, path)]
    return drift._replace(files=tuple(dict.fromkeys([*first, *drift.files])))


def _file_notices(ws: Workspace) -> Iterator[Notice]:
    say = ws.say
    unmerged = [path for path in (ws.tree.unmerged if ws.tree else ()) if ws.paths.is_state(path)]
    conflicted = list(dict.fromkeys([*([ws.paths.status] if ws.status.conflict_line else []), *unmerged]))
    if conflicted:
        names = some_of(conflicted)
        text = say(f"Merge conflict in {names}: run `shiftkit resolve`", f"{names} 有合并冲突：运行 `shiftkit resolve`")
        yield Notice(Urgency.BLOCKED, "conflict", text)
    if name := ws.missing_state():
        text = say(f"{name} is missing: `git checkout -- {name}`", f"{name} 不见了：`git checkout -- {name}`")
        yield Notice(Urgency.DAMAGE, "missing", text)
    if newer := [log.name for log in (ws.facts, ws.trail) if log.version > FORMAT_VERSION]:
        text = say(
            f"{newer[0]} is from a newer shiftkit: upgrade before writing",
            f"{newer[0]} 来自更新的 shiftkit：写入前请升级",
        )
        yield Notice(Urgency.BLOCKED, "newer", text)
    if damage := [each for each in (*ws.facts.damage, *ws.trail_damage()) if each.file not in unmerged]:
        where = some_of([f"{each.file}:{each.line}" for each in damage], 2)
        text = say(f"Damaged, skipped: {where} (`shiftkit check`)", f"记录损坏，已跳过：{where}（`shiftkit check`）")
        yield Notice(Urgency.DAMAGE, "damage", f"{text}: {damage[0].message.rpartition('skipped: ')[2]}")


def _interruption(ws: Workspace, shift: Interrupted) -> Notice:
    say, when = ws.say, age(ws, shift.at)
    name = shift.agent if shift.agent.replace(":", "").replace("-", "").isalnum() else f'"{shift.agent}"'
    if shift.running:
        text = say(
            f"{shift.agent} has not relayed, may still be running ({when})",
            f"{shift.agent} 尚未交班，可能仍在运行（{when}）",
        )
    else:
        text = say(f"Interrupted: {shift.agent} never relayed ({when})", f"中断：{shift.agent} 没有交班（{when}）")
    if shift.last_capture:
        text += say("; last: ", "；最后记录：") + clip(shift.last_capture, 45)
    if shift.files:
        text += say("; left ", "；改动：") + some_of(shift.files, 2)
    return Notice(
        Urgency.INTERRUPTED, "interrupted", text + ("" if shift.running else f"; `shiftkit relay --for {name}`")
    )


def doubt_notices(ws: Workspace, facts: list[Fact]) -> Iterator[Notice]:
    say = ws.say
    if torn := [fact for fact in facts if fact.contradicts]:
        pair = f"{torn[0].id}, {torn[0].contradicts[0]}"
        text = say(
            f"Contradiction: two branches corrected one fact differently ({pair})",
            f"矛盾：两个分支对同一事实的更正不同（{pair}）",
        )
        yield Notice(
            Urgency.COLLISION,
            "contradiction",
            text + say("; `shiftkit fact retract` one", "；用 `shiftkit fact retract` 撤回其一"),
        )
    if doubtful := [fact for fact in facts if fact.state == "doubtful" and not fact.contradicts]:
        fact, count = doubtful[-1], len(doubtful)
        text = say(f"{plural(count, 'doubtful fact')}: ", f"{count} 条事实存疑：")
        yield Notice(Urgency.DOUBT, "doubt", f"{text}{clip(fact.text, 50)} ({fact.id}): {fact.reason}")


def _drift_notices(ws: Workspace, drift: Drift, interrupted: Interrupted | None) -> Iterator[Notice]:
    say = ws.say
    if drift.files and drift.absent == tuple(sorted(drift.files)) and not drift.commits:
        text = say(
            "The relay saw changes that this tree lacks (never committed?): ",
            "交班时的改动不在这个工作区里（没提交？）：",
        )
        yield Notice(Urgency.DRIFT, "drift", text + some_of(drift.files))
    elif drift.files and not (interrupted and not drift.commits and set(drift.files) <= set(interrupted.files[:2])):
        count, causes = len(drift.files), []
        if drift.commits:
            authors = some_of(list(dict.fromkeys(commit.author for commit in drift.commits)), 2)
            commits = some_of([commit.id for commit in drift.commits], 2)
            causes.append(say(f"{commits} by {authors}", f"{authors} 的提交 {commits}"))
        if drift.uncommitted:
            causes.append(say(f"{len(drift.uncommitted)} uncommitted", f"{len(drift.uncommitted)} 个未提交"))
        text = say(f"{plural(count, 'file')} changed since the relay: ", f"交班后有 {count} 个文件变动：") + some_of(
            drift.files
        )
        yield Notice(Urgency.DRIFT, "drift", text + (f" ({'; '.join(causes)})" if causes else ""))
    if drift.unknown:
        yield Notice(
            Urgency.OTHERS,
            "drift_unknown",
            say("Changes since the relay are unknown: ", "交班后的变动未知：") + drift.unknown,
        )


def _gone_notices(ws: Workspace, gone: list[GoneFile]) -> Iterator[Notice]:
    if gone:
        names = [file.path + (f" → {file.renamed_to}" if file.renamed_to else "") for file in gone]
        yield Notice(
            Urgency.DRIFT, "index_gone", ws.say("Indexed but gone: ", "索引里的文件已不存在：") + some_of(names)
        )


def _step_notices(ws: Workspace, steps: Steps) -> Iterator[Notice]:
    if back := [step for step in (*steps.mine, *steps.others) if step.closed_on]:
        which = f"{clip(back[0].text, 50)} ({back[0].closed_on})" + (f" +{len(back) - 1}" if back[1:] else "")
        text = ws.say(
            f"A closed step came back: {which}; `capture --close` it, or `--next` to reopen",
            f"已关闭的步骤又出现了：{which}；用 `capture --close` 关闭，或 `--next` 重开",
        )
        yield Notice(Urgency.RETURNED, "step_returned", text)
