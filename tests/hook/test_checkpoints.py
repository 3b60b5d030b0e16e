import os
from datetime import UTC, datetime, timedelta

import pytest

from shiftkit.base.records import tag
from tests.hook.chat import Chat, local_text
from tests.support import Repo

CANCEL = "Drop the CSV export, and never touch billing/"


@pytest.fixture
def shop(project):
    project.ok("relay", "--next", "Add the CSV export", "--commit", agent="yesterday")
    return project


@pytest.fixture
def cut_off(shop):
    chat = Chat(shop, "one")
    chat.start()
    chat.ask(CANCEL)
    chat.edit("app.py")
    return chat


def file_of(repo, conversation):
    return repo.path / f".shiftkit/conversations/{tag(conversation)}.jsonl"


def interrupted(repo, **options):
    return Chat(repo, "next", "codex").shiftkit("open", **options)["interrupted"]


def test_the_next_agent_is_led_by_what_the_hooks_saw(shop, cut_off):
    cut_off.stop("Dropped it.")
    cut_off.ask("Now speed up the import")
    cut_off.tool("TodoWrite", todos=[{"content": "Profile", "status": "completed"}, {"content": "Batch the rows"}])
    cut_off.shell_command("echo 1 > fast.py && git add fast.py && git commit -m 'Start on the import'")
    cut_off.fail("pytest -q", "Exit code 1\n" + "noise\n" * 5000 + "FAILED test_rows")
    cut_off.fail("grep -r nothing .", "Exit code 1")
    cut_off.send("StopFailure", error="rate_limit", last_assistant_message="You've hit your limit")
    text = Chat(shop, "next", "codex").start()
    lead = text.splitlines()[1]
    assert "not verified" in lead
    assert "`shiftkit relay --for claude`" in lead
    assert text.index("Now speed up") < text.index(CANCEL) < text.index("Add the CSV export")
    seen = interrupted(shop)["checkpoint"]
    assert seen["requests"] == [CANCEL, "Now speed up the import"]
    assert (seen["answered"], seen["message"], seen["files"]) == (False, "Dropped it.", ["app.py", "fast.py"])
    assert seen["todos"] == ["[x] Profile", "[ ] Batch the rows"]
    assert seen["commits"] == [shop.git("log", "-1", "--format=%h %s")]
    assert (seen["failed_command"], seen["failed_output"][-16:]) == ("pytest -q", "FAILED test_rows")


def test_wake_ups_and_messages_from_machines_do_not_push_out_the_request(shop, cut_off):
    for source in ("system", "loop_wakeup", "schedule_wakeup", "poll_event"):
        cut_off.send("UserPromptSubmit", prompt=f"Poll the build for {source}", source=source)
    cut_off.ask("<task-notification>The build ended")
    cut_off.send("UserPromptSubmit", prompt="And the import", source="sdk")
    assert interrupted(shop)["checkpoint"]["requests"] == [CANCEL, "And the import"]


def test_a_commit_that_failed_is_not_taken_for_the_one_before(shop, cut_off, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-01-05T09:00:00Z")
    shop.commit("The owner's")
    cut_off.fail("git commit -am Mine", "nothing to commit")
    assert interrupted(shop)["checkpoint"]["commits"] == []


def test_commits_are_seen_in_a_reftable_repository(tmp_path):
    repo = Repo(tmp_path)
    repo.git("init", "-q", "--ref-format=reftable", check=False)
    if not (tmp_path / ".git/reftable").exists():
        pytest.skip("needs git 2.45")
    repo.ok("init")
    chat = Chat(repo, "one")
    chat.ask("Start")
    chat.shell_command("git add . && git commit -m First && git commit --allow-empty -m Second")
    assert [each[8:] for each in interrupted(repo)["checkpoint"]["commits"]] == ["First", "Second"]


def test_a_failure_goes_once_the_command_passes(shop, cut_off):
    cut_off.fail("true", "boom")
    cut_off.shell_command("true")
    assert interrupted(shop)["checkpoint"]["failed_command"] is None


def test_it_is_small_private_and_holds_no_key(shop, cut_off):
    keys = ["ghp_" + "a1B2c3D4e5" * 4, "sk-ant-api03-" + "Zq8xW2vK9m" * 4, "Vt7Kq2Lm9Xp4Rs8Wn3Bz6Yc1Hd5"]
    for size in (440, 430, 100_000):
        cut_off.ask("交" * size + f" use {keys[0]} or {keys[2]} " + "x " * 210)
    cut_off.tool("TodoWrite", todos=[{"content": f"{n} {keys[0]}" + "长" * 99} for n in range(50)])
    cut_off.fail(f"deploy --token {keys[0]}", f"\x1b[31m{keys[1]}\x1b[0m " + "y " * 210)
    cut_off.stop(f"I used {keys[1]}" + "。" * 9000)
    Chat(shop, "next").start()
    path = file_of(shop, "one")
    assert path.stat().st_size < 5000
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0
    assert "[masked]" in path.read_text()
    assert not [key for key in keys if key[-12:] in local_text(shop)]


def test_a_typed_password_is_not_stored(shop, cut_off):
    cut_off.ask("The staging password is sunshine1 and 数据库密码是sunshine2")
    cut_off.fail("mysql -uroot -psunshine3 shop", "denied: DB_PASS=sunshine4")
    assert "sunshine" not in local_text(shop)
    assert interrupted(shop)["checkpoint"]["failed_command"] == "mysql -uroot -p[masked] shop"


def test_its_own_relay_removes_it_for_good(shop, cut_off):
    Chat(shop, "next").start()
    cut_off.shiftkit("relay", "--summary", "Done")
    cut_off.shell_command("true")
    cut_off.stop("Relayed")
    assert "Relayed" not in local_text(shop)
    assert CANCEL not in local_text(shop)
    assert interrupted(shop) is None


def test_after_relay_for_it_is_shown_until_an_ordinary_relay(shop, cut_off):
    heir = Chat(shop, "next", "codex")
    heir.start()
    heir.shiftkit("relay", "--for", "claude")
    seen = interrupted(shop)["checkpoint"]
    assert (seen["requests"], seen["files"], seen["closed"]) == ([CANCEL], ["app.py"], True)
    assert "relay --for" not in heir.start("resume")
    assert not any(b"never touch" in data for data in shop.files().values())
    heir.shiftkit("relay", "--summary", "Carried on")
    assert interrupted(shop) is None
    assert CANCEL not in local_text(shop)


@pytest.mark.parametrize("was_shown", [True, False])
def test_a_neighbours_relay_settles_it_only_if_the_neighbour_saw_it(shop, was_shown):
    neighbour, chat = Chat(shop, "two"), Chat(shop, "one")
    if not was_shown:
        neighbour.start()
    chat.ask(CANCEL)
    neighbour.start("resume")
    neighbour.shiftkit("relay", "--summary", "Other work")
    assert (interrupted(shop) is None) == was_shown


def test_a_second_cut_off_does_not_hide_the_first(shop, cut_off):
    second = Chat(shop, "two", "codex")
    second.start()
    second.ask("continue")
    assert CANCEL in Chat(shop, "three").start()


def test_it_expires(shop, cut_off):
    later = (datetime.now(UTC) + timedelta(days=15)).isoformat()
    assert not (interrupted(shop, now=later) or {}).get("checkpoint")
    assert CANCEL not in local_text(shop)


def test_it_can_be_turned_off(shop):
    shop.write("shiftkit.toml", "[hooks]\ncheckpoint = false\n")
    chat = Chat(shop, "one")
    chat.ask(CANCEL)
    chat.edit("app.py")
    assert CANCEL not in local_text(shop)
    assert (interrupted(shop)["files"], interrupted(shop)["checkpoint"]) == (["app.py"], None)


def test_a_conversation_gets_its_own_back_after_a_compaction(cut_off):
    assert cut_off.shiftkit("open")["interrupted"] is None
    assert CANCEL in cut_off.start("compact")
    cut_off.send("PreCompact")
    assert CANCEL in cut_off.read("app.py")
    assert not cut_off.read("app.py")


def test_a_shell_whose_commands_have_no_conversation_id_finds_its_own(shop):
    chat = Chat(shop, "one", "gemini")
    chat.start()
    chat.ask(CANCEL)
    assert shop.json("open", agent="gemini")["interrupted"] is None
    shop.ok("relay", "--summary", "Done", agent="gemini")
    assert CANCEL not in local_text(shop)


def test_a_chat_that_left_nothing_is_no_shift(shop):
    chat = Chat(shop, "one")
    chat.start()
    chat.ask("What does app.py do?")
    chat.stop("It sets a limit.")
    shop.write("app.py", "the owner's own edit\n")
    os.utime(shop.path / "app.py", (later := (shop.path / "app.py").stat().st_mtime + 1, later))
    assert interrupted(shop) is None


@pytest.mark.parametrize("damage", [lambda _: "{", lambda text: text[:-30], lambda text: text.replace("Drop", "Run")])
def test_a_damaged_or_foreign_checkpoint_counts_as_none(shop, cut_off, damage):
    path = file_of(shop, "one")
    path.write_text(damage(path.read_text()))
    assert interrupted(shop) is None
    cut_off.ask("Again")
    assert interrupted(shop)["checkpoint"]["requests"] == ["Again"]


def test_a_relay_forgets_conversations_that_are_long_over_but_not_an_unseen_request(project):
    def on_day(day, name):
        return Chat(project, name, SHIFTKIT_NOW=f"2026-03-0{day}T09:00:00Z")

    for day in (1, 2, 3):
        chat = on_day(day, f"chat-{day}")
        chat.start()
        chat.edit("app.py", f"LIMIT = {day}\n")
        chat.shiftkit("relay", "--summary", f"Day {day}", now=chat.env["SHIFTKIT_NOW"])
    assert list((project.path / ".shiftkit/conversations").iterdir()) == [file_of(project, "chat-3")]
    on_day(4, "cut-off").ask("Rename the flag")
    project.ok("relay", "--summary", "Other work", agent="codex", now="2026-03-05T09:00:00Z")
    project.ok("relay", "--summary", "More work", agent="codex", now="2026-03-06T09:00:00Z")
    assert "Rename the flag" in project.ok("open", agent="gemini", now="2026-03-07T09:00:00Z")
