"""A `SetupResult` in words."""

from collections import Counter
from collections.abc import Iterator

from shiftkit.setup.results import Change, SetupResult
from shiftkit.shells.catalog import SHELLS

_CHINESE = {
    "create": "新建",
    "update": "更新",
    "delete": "删除",
    "missing": "缺失",
    "outdated": "过期",
    "edited": "已改",
    "current": "最新",
}


def report(result: SetupResult) -> list[str]:
    say = result.language
    lines = [*result.diff.splitlines(), _headline(result), *_file_lines(result)]
    lines += (say(f"To do in {step}", f"待办：{step}") for step in result.trust)
    return [*lines, *result.notes]


def _headline(result: SetupResult) -> str:
    say = result.language
    titles = ", ".join(SHELLS[name].title for name in result.shells)
    if not result.ok:
        mend = " ".join(["shiftkit setup", *result.shells, *_flags(result)])
        return say(f"Missing or outdated; run `{mend}`:", f"有缺失或过期的文件，请运行 `{mend}`：")
    if result.mode == "check":
        return say(f"Up to date for {titles}:", f"{titles} 已是最新：")
    if all(change.action == "keep" for change in result.changes):
        if result.mode == "remove":
            return say("Nothing to remove.", "没有可移除的内容。")
        return say(f"Nothing to change for {titles}.", f"{titles} 无需改动。")
    if result.dry_run:
        return say("Dry run; nothing was written:", "试运行，未写入任何文件：")
    return say("Removed:", "已移除：") if result.mode == "remove" else say(f"Set up {titles}:", f"已配置 {titles}：")


def _flags(result: SetupResult) -> Iterator[str]:
    if result.scope != "project":
        yield f"--{result.scope}"
    if any("agent" in change.holds for change in result.changes):
        yield "--agents"


def _file_lines(result: SetupResult) -> Iterator[str]:
    """A check lists states and the others what they do. The pages in a skills folder share one line."""
    say = result.language
    checking = result.mode == "check"
    shown = (change for change in result.changes if checking or change.action != "keep")
    counts = Counter((change.state if checking else change.action, _place(change)) for change in shown)
    for (word, place), count in counts.items():
        files = say(f" ({count} files)", f"（{count} 个文件）") if count > 1 else ""
        yield f"  {say(f'{word:8}', _CHINESE[word])} {place}{files}"


def _place(change: Change) -> str:
    if "skills/shiftkit-" in change.path and change.state != "edited":
        return change.path.rpartition("skills/shiftkit-")[0] + "skills/shiftkit-*"
    return change.path
