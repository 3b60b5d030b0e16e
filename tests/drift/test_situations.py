"""Each situation starts from a relay on a dirty tree, and says what the next agent's `open` must warn of."""

import os
from unittest import mock

import pytest

from shiftkit.evidence.drift import position

LONG_AGO = "2026-01-01T00:00:00Z"
SITUATIONS = []


def warns(*codes, files=(), says=""):
    def register(act):
        SITUATIONS.append(pytest.param(act, set(codes), list(files), says, id=act.__name__))

    return register


silent = warns()


def relay_on_a_branch(repo):
    repo.commit()
    repo.git("checkout", "-q", "-b", "feature")
    repo.write("feature.py", "1\n")
    repo.commit()
    repo.write("feature.py", "2\n")
    repo.ok("relay", "--done", "Feature")
    repo.commit()


def squash(repo):
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--squash", "feature")
    repo.commit()
    repo.git("branch", "-q", "-D", "feature")


@silent
def nothing_happened(repo):
    pass


@silent
def everything_was_committed(repo):
    repo.commit()


@silent
def committed_and_cloned(repo):
    repo.commit()
    return repo.clone("clone")


@silent
def the_base_was_amended_away(repo):
    repo.git("add", "-A")
    repo.git("commit", "-q", "--amend", "-m", "Amended")
    return repo.clone("clone")


@silent
def squashed_and_the_branch_deleted(repo):
    relay_on_a_branch(repo)
    squash(repo)
    return repo.clone("clone")


@silent
def rebased_onto_the_same_contents(repo):
    relay_on_a_branch(repo)
    repo.git("checkout", "-q", "main")
    repo.commit("Empty")
    repo.git("rebase", "-q", "main", "feature")


@silent
def a_crlf_checkout(repo):
    repo.commit()
    return repo.clone("clone", "-c", "core.autocrlf=true")


@silent
def a_file_saved_with_crlf(repo):
    repo.write("app.py", repo.read("app.py").replace("\n", "\r\n"))


@warns("added")
def a_line_was_typed_into_the_status_file(repo):
    repo.append("STATUS.md", "\nA note.\n")


@silent
def only_state_files_changed(repo):
    repo.append("STATUS.md", "\n")
    repo.append("shiftkit.toml", "# a note\n")
    repo.ok("fact", "add", "Another")


@silent
def touched_and_made_executable(repo):
    os.utime(repo.path / "lib/rates.py", (1, 1))
    (repo.path / "lib/rates.py").chmod(0o755)


@silent
def changed_and_changed_back(repo):
    repo.write("lib/rates.py", "RATE = 9\n")
    repo.commit()
    repo.write("lib/rates.py", "RATE = 1\n")


@silent
def an_ignored_file_appeared(repo):
    repo.write("lib/rates.log", "noise")


@silent
def a_file_that_the_relay_saw_is_now_ignored(repo):
    repo.write(".git/info/exclude", "draft.py\n")


@silent
def other_lines_of_a_watched_file_changed(repo):
    repo.append("app.py", "OTHER = 1\n")
    repo.write("notes.txt", "Evidence may change\n")
    repo.ok("relay")


@silent
def a_shift_only_looked(repo):
    repo.ok("open", now=LONG_AGO)


@silent
def the_same_conversation_opens_twice(repo):
    repo.ok("open", agent="codex")
    repo.ok("capture", "--done", "Half", agent="codex")


@silent
def someone_carried_on(repo):
    repo.ok("capture", "--done", "Half", now=LONG_AGO)
    repo.ok("capture", "--done", "The rest", agent="codex")


@silent
def an_interrupted_shift_was_closed(repo):
    repo.ok("open", now=LONG_AGO)
    repo.write("half.py", "")
    os.utime(repo.path / "half.py", (1, 1))
    repo.ok("relay", "--for", "Claude", agent="gemini")
    assert "Unverified: claude's shift ended with no relay; it changed `half.py`" in repo.ok("context")
    assert repo.json("relay", "--for", "claude", agent="gemini")["id"] == repo.json("log")["events"][0]["id"]
    assert repo.run("relay", "--for", "nobody").code == 1


@silent
def two_interrupted_shifts_were_closed_at_once(repo):
    for agent in ("claude", "cursor"):
        repo.ok("open", agent=agent, now=LONG_AGO)
        repo.write(f"{agent}.py", "")
        os.utime(repo.path / f"{agent}.py", (1, 1))
    repo.ok("relay", "--for", "cursor", agent="gemini")
    for agent in ("claude", "cursor"):
        assert f"Unverified: {agent}'s shift ended with no relay; it changed `{agent}.py`" in repo.ok("context")


@silent
def a_nested_project_changed(repo):
    repo.write("web/index.js", "")
    repo.ok("init", "--project", "web")


@silent
def a_planned_file_is_indexed(repo):
    repo.ok("relay", "--file", "planned.py:to be written")


@silent
def more_files_than_the_cap_were_committed(repo):
    for number in range(position.FILES_CAP + 5):
        repo.write(f"many/{number:03}", "")
    repo.ok("relay")
    repo.commit()


@silent
def a_shift_opened_while_the_relayed_work_was_stashed(repo):
    repo.git("stash", "-q", "--include-untracked", "--", "draft.py")
    repo.ok("open", now=LONG_AGO)
    repo.git("stash", "pop", "-q")
    os.utime(repo.path / "draft.py", (1, 1))


@warns("drift", files=["other.py"])
def a_person_edited_long_after_a_shift_only_looked(repo):
    repo.ok("open", now=LONG_AGO)
    repo.write("other.py", "2\n")


@warns("drift", files=["draft.py"], says="draft.py (1 uncommitted)")
def the_commit_that_saved_the_relayed_work_is_not_blamed(repo):
    repo.commit()
    repo.write("draft.py", "more\n")


@warns("drift", files=["docs/STATUS.md", "docs/api.md"])
def a_status_page_in_the_docs_is_no_project(repo):
    repo.write("docs/STATUS.md", "")
    repo.write("docs/api.md", "")


@warns("drift", "interrupted", files=["other.py", "later.py", "mine.py"], says="last: Half; `shiftkit relay --for")
def an_interrupted_shift_is_not_blamed_for_a_pull(repo):
    repo.ok("capture", "--done", "Half", now=LONG_AGO)
    repo.write("mine.py", "")
    with mock.patch.dict(os.environ, GIT_COMMITTER_DATE=LONG_AGO):
        repo.commit()
    repo.write("later.py", "")
    repo.commit()
    repo.write("other.py", "2\n")
    repo.git("commit", "-qam", "Change", "--author", "Ana <ana@example.invalid>")


@warns("drift", files=["other.py"], says="1 uncommitted")
def a_file_was_edited(repo):
    repo.write("other.py", "2\n")


@warns("drift", files=["other.py"], says="by Ana")
def someone_committed(repo):
    repo.commit()
    repo.write("other.py", "2\n")
    repo.git("commit", "-qam", "Change", "--author", "Ana <ana@example.invalid>")


@warns("drift", files=["draft.py"], says="this tree lacks")
def uncommitted_work_did_not_reach_the_clone(repo):
    repo.ok("relay", "--commit")
    return repo.clone("clone")


@warns("drift", files=["other.py", "a.py", "名 字.py"])
def mentioned_files_come_first(repo):
    for name in ("a.py", "other.py", "名 字.py"):
        repo.write(name, "2\n")


@warns("drift", files=["moved.py"])
def squashed_onto_a_main_that_moved(repo):
    relay_on_a_branch(repo)
    repo.git("checkout", "-q", "main")
    repo.write("moved.py", "")
    repo.commit()
    squash(repo)
    return repo.clone("clone", "-c", "core.autocrlf=true")


@warns(says="relayed on main, now on side")
def another_branch_is_told_but_is_no_drift(repo):
    repo.git("checkout", "-q", "-b", "side")


@silent
def a_night_branch_carries_on(repo):
    repo.git("checkout", "-q", "-b", "night/2026-03-02")
    assert "another branch" not in repo.ok("context")


@warns("drift_unknown", says="shallow")
def a_shallow_clone(repo):
    repo.commit()
    return repo.clone("clone", "--depth", "1")


@warns("git", says="bad config")
def git_will_not_open_the_repository(repo):
    repo.append(".git/config", "[broken\n")


@warns("drift_unknown")
def a_change_beyond_the_cap(repo):
    for number in range(position.FILES_CAP + 5):
        repo.write(f"many/{number:03}", "")
    repo.ok("relay")
    repo.write("many/204", "changed")


@warns("drift", "index_gone", files=["guide.md", "manual.md"], says="guide.md → manual.md")
def an_indexed_file_was_moved(repo):
    (repo.path / "guide.md").rename(repo.path / "manual.md")


@warns("index_gone", says="guide.md → manual.md")
def an_indexed_file_was_renamed_before_the_relay(repo):
    repo.git("mv", "guide.md", "manual.md")
    repo.commit()
    repo.ok("relay")


@warns("drift", "doubt", files=["app.py"], says="app.py changed in the lines with LIMIT")
def a_watched_line_changed(repo):
    repo.write("app.py", "LIMIT = 200\n")


@warns("doubt", says="new.py")
def a_watched_folder_gained_a_file(repo):
    repo.write("lib/new.py", "")
    repo.ok("relay")


@warns("doubt", says="notes.txt is gone")
def the_evidence_is_gone(repo):
    (repo.path / "notes.txt").unlink()
    repo.ok("relay")


@warns("probe_red", "doubt", says="probe up is red")
def a_facts_probe_is_red(repo):
    repo.ok("probe", "add", "up", "exit 1")
    repo.ok("fact", "add", "The server starts", "--probe", "up")


@warns("interrupted", says="Half of the export")
def captured_and_never_relayed(repo):
    repo.ok("capture", "--done", "Half of the export", now=LONG_AGO)
    repo.commit()
    return repo.clone("clone")


@warns("interrupted", files=["other.py"], says="relay --for claude")
def opened_edited_and_cut_off(repo):
    repo.ok("open", now=LONG_AGO)
    repo.write("other.py", "2\n")
    os.utime(repo.path / "other.py", (1, 1))
    repo.ok("open", agent="codex")


@warns("interrupted", says="may still be running")
def another_conversation_of_the_same_name_is_at_work(repo):
    repo.ok("capture", "--done", "Half", agent="codex", env={"SHIFTKIT_SESSION": "another"})


@pytest.fixture
def relayed(project):
    project.write(".gitignore", "*.log\n")
    for name, text in {
        "lib/rates.py": "RATE = 1\n",
        "other.py": "1\n",
        "notes.txt": "Seen\n",
        "guide.md": "Guide\n",
    }.items():
        project.write(name, text)
    project.commit()
    project.ok("fact", "add", "A page holds 500 rows", "--watch", "app.py#LIMIT", "--evidence", "notes.txt")
    project.ok("fact", "add", "Rates are flat", "--watch", "lib")
    project.write("draft.py", "unfinished\n")
    project.ok("relay", "--next", "Finish `other.py`", "--file", "guide.md")
    return project


@pytest.mark.parametrize(("act", "codes", "files", "says"), SITUATIONS)
def test_situation(relayed, act, codes, files, says):
    # Every call by codex is one conversation, unless a situation says otherwise.
    repo = act(relayed) or relayed
    report = repo.json("open", agent="codex", env={"SHIFTKIT_SESSION": "this one"})
    assert {notice["code"] for notice in report["notices"]} == codes
    assert report["drift"]["files"] == files
    assert (report["interrupted"] is not None) == ("interrupted" in codes)
    assert says in "\n".join(report["lines"])
