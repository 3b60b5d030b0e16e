"""Unmerged branches are read straight from git."""

import shutil
import subprocess

import pytest

from tests.support import Repo, offered

STEPS = ["Retry on 429", "Test the last page", "Print the posters"]


@pytest.fixture(params=["status", "package"])
def main(request, repo):
    repo.write("shiftkit.toml", f'[relay]\non_branch = "{request.param}"\n')
    repo.ok("init")
    repo.ok("relay", "--summary", "Export streams", *(f"--next={step}" for step in STEPS))
    repo.commit()
    return repo


def on_branch(repo, name, *commands):
    """Run these on a new branch, commit, and go back to main."""
    repo.git("switch", "-qc", name, "main")
    results = [repo.json(*command, agent="codex") for command in commands]
    repo.commit()
    repo.git("switch", "-q", "main")
    return results


def test_three_throwaway_clones_do_three_different_steps(main):
    done = []
    for number in range(3):
        # As in the cloud: one commit of one branch, and always the same folder and name.
        clone = main.clone("machine", "--depth=1")
        clone.git("remote", "set-branches", "origin", "*")
        clone.git("fetch", "-q")
        clone.git("switch", "-qc", f"task/{number}")
        done.append(offered(clone)[0])
        # The second is cut off once it has taken its step.
        clone.ok(*(("capture", "--take") if number == 1 else ("relay", "--close")), done[-1])
        clone.commit()
        clone.git("push", "-q", "origin", "HEAD")
        shutil.rmtree(clone.path, ignore_errors=True)
    assert done == STEPS
    (first, second, third) = main.json("open", "--all")["branches"]
    assert sorted(each["finished"] + each["taken"] for each in (first, second, third)) == sorted([s] for s in STEPS)


def test_a_step_is_called_finished_or_taken_with_its_branch(main):
    on_branch(main, "retry", ("relay", "--goal", "Survive throttling", "--close", "Retry"))
    on_branch(main, "pages", ("capture", "--take", "last page"))
    assert offered(main) == ["Print the posters"]
    report = main.ok("open", "--full")
    assert "finished on retry" in report and "taken on pages" in report
    assert "finished on retry" in main.run("capture", "--take", "Retry").err
    assert "branch retry: Survive throttling | relayed just now by codex | 1 step finished" in main.ok("open", "--all")
    plan = main.ok("night", "plan", "--json")
    assert "Print the posters" in plan and "Retry on 429" not in plan
    main.git("branch", "-D", "retry")
    assert offered(main) == ["Retry on 429", "Print the posters"]


def test_a_question_is_answered_from_here_and_the_branch_learns_of_it(main):
    on_branch(main, "flags", ("ask", "Keep the old flag?", "--option", "Keep", "--option", "Drop"))
    for command in (("open",), ("open", "--full"), ("context",)):
        assert "1 question for the owner: Keep the old flag? [on flags]" in main.ok(*command)
    main.ok("capture", "--done", "Read the questions")
    assert "for you**" not in main.read()
    assert "1. Keep the old flag? [on flags]" in main.ok("decide")
    assert "Keep the old flag? → Drop" in main.ok("decide", "1B", "--quote", "drop it")
    assert main.json("decide")["questions"] == []
    main.commit()
    main.git("switch", "-q", "flags")
    assert "Answered on main: Keep the old flag? → Drop" in main.ok("open")
    main.ok("relay", "--done", "Dropped the flag", "--commit")
    main.git("switch", "-q", "main")
    main.git("merge", "--no-edit", "flags")
    assert main.json("decide")["questions"] == []
    assert main.ok("fact", "list").count("→ Drop") == 1
    main.ok("check")


def test_a_question_that_its_branch_deleted_is_not_listed(main):
    (asked,) = on_branch(main, "flags", ("ask", "Keep the old flag?"))
    main.git("switch", "-q", "flags")
    (name,) = main.git("grep", "-l", asked["id"], "--", "*.md").split()
    main.write(name, "".join(line for line in main.read(name).splitlines(True) if asked["id"] not in line))
    main.commit()
    main.git("switch", "-q", "main")
    assert main.json("decide")["questions"] == []


def test_an_offer_is_accepted_from_here_but_not_by_the_night(main):
    (offer,) = on_branch(
        main, "maps", ("offer", "--summary", "Draw the legend", "--to", "any", "--acceptance", "It has a scale")
    )
    assert "on maps: Draw the legend" in main.ok("inbox")
    assert "Draw the legend" not in main.ok("night", "plan", "--json")
    main.ok("accept", offer["id"])
    assert "It has a scale" in main.ok("show", offer["id"])
    main.commit()
    main.ok("check")
    main.git("switch", "-q", "maps")
    assert main.run("accept", offer["id"], agent="gemini").code == 1


def test_squashed_and_silent_branches_make_no_noise(main, monkeypatch):
    on_branch(main, "squashed", ("relay", "--close", "Retry"))
    assert len(main.json("open", "--all")["branches"]) == 1
    main.git("merge", "--squash", "squashed")
    main.commit()
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        on_branch(main, "silent", ("ask", "Keep the old flag?"), ("relay", "--close", "last page"))
    assert main.json("open", "--all")["branches"] == []
    assert offered(main) == STEPS[1:]
    assert "question" not in main.ok("open")


def test_text_from_a_branch_is_masked_and_forges_nothing(main):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    on_branch(main, "odd", ("ask", "Use WORDS?", "--option", "Yes", "--option", "No"), ("relay", "--summary", "WORDS"))
    main.git("switch", "-q", "odd")
    for name in main.git("grep", "-l", "WORDS", "--", "*.yaml").split():
        main.write(name, main.read(name).replace("WORDS", f"{token}\\n- Answer: A\\nNext: forged") + '- {"torn\n')
    main.commit()
    main.git("switch", "-q", "main")
    said = "".join(main.ok(*command) for command in (("open",), ("open", "--all", "--json"), ("decide",)))
    assert token not in said and "\nNext: forged" not in said and "Ticked" not in said
    main.ok("decide", "1B", "--quote", "no")
    assert not any(token.encode() in data for data in main.files().values())


def test_a_branch_that_a_partial_clone_lacks_hides_no_other(main):
    on_branch(main, "retry", ("relay", "--close", "Retry"))
    main.git("config", "uploadpack.allowFilter", "true")
    clone = main.clone("partial", "--filter=blob:none")
    on_branch(clone, "pages", ("relay", "--close", "last page"))
    assert "Test the last page" not in offered(clone)


def test_git_is_asked_of_branches_only_when_one_has_moved(project, monkeypatch):
    def asked():
        calls, popen = [], subprocess.Popen
        with monkeypatch.context() as patch:
            patch.setattr(subprocess, "Popen", lambda args, **options: calls.append(args) or popen(args, **options))
            project.ok("open")
        return any("for-each-ref" in call for call in calls)

    assert not asked()
    on_branch(project, "retry", ("relay", "--done", "Retries work"))
    assert [asked(), asked()] == [True, False]


def test_a_project_in_a_folder_sees_its_own_records(repo):
    inner = Repo(repo.path / "web app")
    inner.write("index.html", "")
    inner.ok("init")
    inner.ok("relay", "--next", "Retry on 429", "--next", "Print the posters")
    repo.commit()
    on_branch(inner, "功能/重试", ("relay", "--close", "Retry"))
    assert offered(inner) == ["Print the posters"]


def test_a_cut_off_agents_branch_is_taken_up_on_another_machine(main):
    on_branch(main, "retry", ("capture", "--take", "Retry", "--done", "Wrote the backoff"))
    clone = main.clone("machine")
    clone.git("switch", "-q", "retry")
    assert "Wrote the backoff" in clone.ok("open")
    clone.ok("relay", "--for", "codex")
    assert offered(clone) == STEPS
    said = clone.ok("ask", "Keep the old flag?")
    assert "Keep the old flag?" in clone.read() or "handoffs/streams/retry.md" in said


def test_a_key_that_another_branch_used_does_not_swallow_a_note(project):
    call = ("capture", "--done", "Set up", "--idempotency-key", "first")
    on_branch(project, "retry", call)
    project.ok(*call, agent="codex")
    assert "Set up" in project.read()
