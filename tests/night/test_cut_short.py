"""`adopt` and `discard`, killed at every step and run again."""

import itertools
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

WORK = (
    "echo 'TRIES = 3' >> app.py; rm old.txt; mkdir old.txt; ln -s ../app.py old.txt/link\n"
    "shiftkit capture --close retries --fact 'Three tries do' --pitfall 'It is slow'"
)
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def killed(shop, is_time, *command):
    """Run a command in a child that dies before the first change to the disk that `is_time` picks."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL

    def deadly(real, matters):
        def call(*args, **options):
            if matters(args) and is_time(args):
                os.kill(os.getpid(), signal.SIGKILL)
            return real(*args, **options)

        return call

    def lasts(path):
        return not any(part in str(path) for part in ("/cache/", "/git/")) and str(path).startswith(str(shop.path))

    try:
        os.replace = deadly(os.replace, lambda args: lasts(args[1]))
        os.unlink = deadly(os.unlink, lambda args: lasts(args[0]) and os.path.lexists(args[0]))
        os.fsync = deadly(os.fsync, lambda args: os.fstat(args[0]).st_ino in logs)
        subprocess.Popen = deadly(subprocess.Popen, lambda args: not {"remove", "-D"}.isdisjoint(args[0]))
        logs = {path.stat().st_ino for path in shop.path.glob("**/*.yaml")}
        shop.run(*command)
    finally:
        os._exit(0)


@pytest.fixture
def evening(shop):
    shop.append("shiftkit.toml", "[night]\nallow_delete = true\n")
    shop.write("old.txt", "old\n")
    shop.commit()
    shop.write("app.py", "# Mine\n\nLIMIT = 500\n")
    return shop


@pytest.mark.parametrize(
    ("supervised", "command"),
    [(True, ("adopt",)), (True, ("discard", "--keep-lessons")), (False, ("discard",))],
    ids=["adopt", "discard", "undo"],
)
def test_a_kill_at_any_step_loses_and_doubles_nothing(evening, tmp_path, supervised, command):
    shop, adopts = evening, command == ("adopt",)
    if supervised:
        shop.night(WORK)
    else:
        shop.ok("night", "start")
        shop.ok("night", "next")
        subprocess.run(["sh", "-c", WORK], cwd=shop.path, check=True)
        shop.ok("night", "end")
    shop.edit("app.py", "# Mine", "# Mine, by day")
    # The night's worktree is in the home folder.
    morning = {
        each: shutil.copytree(each, tmp_path / f"morning-{each.name}", symlinks=True)
        for each in (shop.path, Path.home())
    }

    for step in itertools.count():
        changes = itertools.count()
        was_killed = killed(shop, lambda _, step=step, changes=changes: next(changes) == step, "night", *command)
        assert "# Mine, by day" in shop.read("app.py")
        again = shop.json("night", *command)
        assert again.get("error", {"code": "settled"})["code"] == "settled", (step, again)
        assert shop.read("app.py") == "# Mine, by day\n\nLIMIT = 500\n" + "TRIES = 3\n" * adopts
        assert (shop.path / "old.txt/link").is_symlink() if adopts else shop.read("old.txt") == "old\n"
        assert (shop.read().count("It is slow"), shop.read().count("- [ ] Add retries")) == (1, not adopts)
        assert shop.read("FACTS.yaml").count("Three tries do") == 1
        assert shop.read("handoffs/TRAIL.yaml").count(f'"night.{command[0]}"') == 1
        assert shop.has_no_night_in_git()
        assert len(again.get("lines", [""])) <= 2, again
        if not was_killed:
            break
        for folder, copy in morning.items():
            shutil.rmtree(folder)
            shutil.copytree(copy, folder, symlinks=True)
    assert step > 8
    assert shop.run("check").code == 0


def test_a_file_that_is_edited_after_the_kill_stays_and_is_named(evening):
    evening.night(WORK)
    assert killed(evening, lambda args: args[-1] == evening.path / "app.py", "night", "adopt")
    evening.append("app.py", "LATER = 1\n")
    evening.ok("capture", "--done", "Any write finishes it")
    assert ((evening.path / "old.txt/link").is_symlink(), evening.steps()) == (True, [])
    assert "left alone: app.py" in evening.ok("night", "adopt")
    assert evening.read("app.py") == "# Mine\n\nLIMIT = 500\nLATER = 1\n"
