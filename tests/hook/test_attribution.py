import pytest

from tests.hook.chat import Chat


@pytest.fixture
def shop(project):
    project.ok("relay", "--next", "Step", "--commit", agent="yesterday")
    return project


@pytest.fixture
def pair(shop):
    chats = Chat(shop, "one"), Chat(shop, "two", "codex")
    for chat in chats:
        chat.start()
    return chats


def files_of_last_relay(repo):
    return repo.json("log")["events"][0]["files"]


def test_a_relay_lists_neither_earlier_work_nor_what_a_pull_brought(shop):
    other = shop.clone("other")
    other.write("pulled.py", "1\n")
    other.commit()
    shop.write("dirty.py", "1\n")
    shop.ok("open")
    shop.git("pull", "-q", "--ff-only", other.path, "HEAD")
    shop.write("committed.py", "1\n")
    shop.git("add", "committed.py")
    shop.git("commit", "-qm", "Mine")
    shop.write("app.py", "2\n")
    package = shop.json("relay")["package"]
    assert files_of_last_relay(shop) == ["app.py", "committed.py"]
    assert "pulled.py" not in shop.read(package)


def test_two_conversations_in_one_tree_each_list_their_own(shop, pair):
    one, two = pair
    one.edit("one.py")
    two.edit("two.py")
    two.shell_command("echo 2 > by_shell.py")
    two.shiftkit("relay", "--summary", "Two")
    assert files_of_last_relay(shop) == ["by_shell.py", "two.py"]
    assert "1 file changed and not captured (one.py)" in one.stop()
    one.shiftkit("relay", "--summary", "One")
    assert files_of_last_relay(shop) == ["one.py"]


def test_a_copilot_subagent_works_for_the_conversation_that_started_it(shop):
    root = Chat(shop, "root", "copilot")
    root.start()
    root.ask("Add the retry")
    for name, parent in (("child", "root"), ("grandchild", "child")):
        subagent, ids = Chat(shop, name, "copilot"), {"agentId": name, "parentAgentId": parent}
        subagent.send("UserPromptSubmit", prompt="Words of the agent", **ids)
        shop.write(f"{name}.py", "1\n")
        subagent.send("PostToolUse", toolName="create", toolArgs={"path": f"{name}.py"}, **ids)
        subagent.send("Stop", **ids)
    seen = shop.json("context", agent="next")["interrupted"]
    assert (seen["checkpoint"]["requests"], seen["checkpoint"]["answered"]) == (["Add the retry"], False)
    assert (seen["files"], seen["earlier"]) == (["child.py", "grandchild.py"], [])
    root.shiftkit("relay", "--summary", "Retry added")
    assert files_of_last_relay(shop) == ["child.py", "grandchild.py"]
    assert shop.json("open", agent="next")["interrupted"] is None


def test_where_two_could_have_made_a_change_neither_is_blamed(shop, pair):
    shop.write("app.py", "2\n")
    assert shop.json("open", agent="third")["interrupted"] is None
    assert [chat.shiftkit("open")["interrupted"] for chat in pair] == [None, None]


def test_one_that_the_hooks_saw_at_work_comes_before_one_that_only_started(shop, pair):
    pair[0].shell_command("echo 2 > app.py")
    left = shop.json("open", agent="third")["interrupted"]
    assert (left["agent"], left["files"]) == ("claude", ["app.py"])


def test_a_shift_that_fell_silent_is_not_a_suspect_for_the_next_ones_work(shop):
    shop.ok("open", agent="morning", now="2099-01-01T09:00:00Z")
    shop.ok("open", agent="noon", now="2099-01-01T12:00:00Z")
    shop.write("app.py", "2\n")
    assert shop.json("open", agent="third", now="2099-01-01T13:00:00Z")["interrupted"]["agent"] == "noon"


def test_the_reminder_outlasts_a_commit_a_subagents_capture_and_an_earlier_relay(shop):
    chat = Chat(shop, "one")
    chat.start()
    shop.write("app.py", "2\n")
    shop.commit()
    shop.ok("capture", "--fact", "It is slow", agent="claude:checker", env={"SHIFTKIT_SESSION": "one"})
    assert "(app.py)" in chat.stop()
    assert shop.json("open", agent="third")["interrupted"]["agent"] == "claude"
    chat.shiftkit("relay", "--summary", "First part")
    assert not chat.stop()
    shop.write("more.py", "1\n")
    assert "1 file changed and not captured (more.py)" in chat.stop()
