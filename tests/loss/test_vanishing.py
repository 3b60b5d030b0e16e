import pytest

from tests.hook.chat import Chat, local_text
from tests.support import offered

BARE = "# Status\n\n## Next\n- [ ] Tidy the imports\n"
LOST = ("the goal", "Retry on 429", "Rotate the key", "CI has no network")


@pytest.fixture
def relayed(project):
    project.ok("capture", "--goal", "Refunds by March", "--next", "Retry on 429", "--next", "Rotate the key")
    project.ok("relay", "--pitfall", "CI has no network", "--tried", "Sleeping: too slow", "--commit")
    return project


def is_quiet(repo):
    return "--restore" not in repo.ok("open", "--full") + repo.ok("check")


@pytest.mark.parametrize("then", [(), ("capture", "--done", "Tidied"), ("relay",)])
@pytest.mark.parametrize("in_clone", [False, True])
def test_an_overwritten_file_is_named_and_restored(relayed, then, in_clone):
    repo = relayed.clone("clone") if in_clone else relayed
    repo.write("STATUS.md", BARE)
    told = repo.ok(*then) if then else ""
    told = told if then == ("relay",) else repo.ok("open")
    assert [text for text in LOST if text not in told] == []
    assert sorted(LOST, key=told.rindex) == list(LOST)
    assert "Restored" in repo.ok("check", "--restore")
    assert offered(repo) == ["Tidy the imports", "Retry on 429", "Rotate the key"]
    assert all(text in repo.read() for text in ("Refunds by March", "CI has no network", "429\n  - Tried: Sleeping"))
    assert is_quiet(repo) and "came back" not in repo.ok("open")
    assert "Restored" not in repo.ok("check", "--restore")


def test_the_hook_names_what_an_edit_removed_once(relayed):
    chat = Chat(relayed, "one")
    chat.start()
    told = chat.edit("STATUS.md", BARE)
    assert [text for text in LOST if text not in told] == []
    assert not chat.read("app.py")


def test_lines_from_before_shiftkit_and_a_typed_goal_come_back(repo):
    repo.write("STATUS.md", "# Ours\n\nGoal: Ship it\n\n## Next\n- [ ] Paint the door\n  - in red\n")
    repo.ok("capture", "--done", "Looked around")
    repo.write("STATUS.md", BARE)
    repo.ok("capture")
    repo.ok("check", "--restore")
    assert "Ship it" in repo.read() and "- [ ] Paint the door\n  - in red\n" in repo.read()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- [ ] Rotate the key", "- [x] Rotate the key"),
        ("Rotate the key", "Rotate the key today"),
        ("Retry on 429", "Retry on 503"),
        ("- [ ] Rotate the key", "\n## Someday\nWe may _rotate_\nthe key."),
        ("Refunds by March", "Something else"),
        ("\n", "\r\n"),
    ],
)
def test_a_note_that_was_ticked_reworded_or_moved_has_not_vanished(relayed, old, new):
    relayed.write("STATUS.md", relayed.read().replace(old, new))
    assert is_quiet(relayed)


def test_a_step_is_missed_though_a_longer_one_has_its_words(relayed):
    relayed.ok("capture", "--next", "Rotate the key of the vault")
    relayed.edit("STATUS.md", "- [ ] Rotate the key\n", "")
    assert "1 note is gone" in relayed.ok("open")


def test_a_relay_accepts_a_loss(relayed):
    relayed.write("STATUS.md", BARE)
    relayed.ok("relay")
    assert is_quiet(relayed)


@pytest.mark.parametrize("how", [["stash", "-u"], ["reset", "--hard"], ["reset", "--hard", "HEAD~"]])
def test_writes_that_git_took_away_are_named_and_restored(relayed, how):
    relayed.ok("capture", "--fact", "The gateway needs TLS", "--close", "Rotate")
    relayed.ok("relay", "--next", "Renew the certificate")
    before = relayed.files()
    if "HEAD~" in how:
        relayed.commit()
    relayed.git(*how)
    report = relayed.ok("open")
    assert "Renew the certificate" in report and report.count("stash") == 1
    assert len(relayed.json("check", "--restore")["restored"]) == 4
    assert relayed.files() == before and is_quiet(relayed)


def test_restoring_keeps_what_was_written_since(relayed):
    relayed.ok("capture", "--next", "Stashed step")
    relayed.git("stash")
    relayed.ok("capture", "--next", "Later step")
    relayed.ok("check", "--restore")
    assert {"Stashed step", "Later step"} < set(offered(relayed)) and is_quiet(relayed)


@pytest.mark.parametrize("made_on_main", [True, False])
def test_another_branch_a_popped_stash_and_a_revert_are_no_loss(relayed, made_on_main):
    relayed.git("checkout", "-q", *(["main"] if made_on_main else ["-b", "side"]))
    relayed.ok("capture", "--next", "Draw the map", "--fact", "Tiles are square")
    relayed.git("stash", "-u")
    relayed.git("stash", "pop")
    assert is_quiet(relayed)
    relayed.git("checkout", "-qB", "side")
    relayed.commit()
    for command in (["checkout", "main"], ["checkout", "side"], ["revert", "--no-edit", "HEAD"]):
        relayed.git(*command)
        assert is_quiet(relayed)


def test_a_redacted_fact_leaves_no_local_copy(relayed):
    name = relayed.json("fact", "add", "The vault opens with swordfish")["id"]
    relayed.ok("capture", "--done", "Opened it")
    relayed.ok("fact", "redact", name)
    assert "swordfish" not in local_text(relayed)
