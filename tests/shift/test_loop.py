import pytest

from shiftkit import Project
from tests.support import Repo, offered

MONDAY, TUESDAY, WEDNESDAY = (f"2026-03-0{day}T10:00:00Z" for day in (2, 3, 4))


def section(repo, heading):
    return repo.read().partition(f"## {heading}\n")[2].partition("\n## ")[0].strip().splitlines()


def test_a_second_agent_resumes_from_a_fresh_clone(project, tmp_path):
    old = project.json("fact", "add", "A page holds 500 rows")["id"]
    project.ok("fact", "correct", old[:7], "A page holds 200 rows")
    project.ok("relay", "--next", "Retry on 429", "--pitfall", "Set TZ=UTC", "--commit")
    clone = project.clone("elsewhere")
    out = clone.ok("open", "--full", agent="codex", env={"HOME": str(tmp_path)})
    assert all(text in out for text in ("Next: Retry on 429", "Set TZ=UTC", "200 rows"))
    assert "500 rows" not in out
    assert clone.git("status", "--porcelain") == ""


@pytest.mark.parametrize("place", ["no git", "no commit", "subfolder", "worktree", "detached", "git not installed"])
def test_the_loop_works_anywhere_without_init(repo, tmp_path, place):
    env = {"PATH": Repo.bin_folder} if place == "git not installed" else {}
    here = root = repo.worktree("side") if place == "worktree" else repo
    if place.startswith("no "):
        here = root = Repo(tmp_path / "plain")
        root.write("app.py", "")
    if place == "no commit":
        root.git("init", "-q")
    if place == "detached":
        root.git("checkout", "-q", "--detach")
    if place == "subfolder":
        root.write("src/a.py", "")
        here = Repo(root.path / "src")
    assert "+- [ ] Carry on" in here.ok("relay", "--dry-run", "--next", "Carry on", env=env)
    assert "No STATUS.md" in here.ok("open", env=env)
    here.ok("relay", "--next", "Carry on", "--fact", "It works", env=env)
    report = here.ok("open", agent="codex", env=env)
    assert "git is not installed" in report if env else len(report.splitlines()) == 2
    assert offered(here, env=env) == ["Carry on"]
    assert "FACTS.yaml merge=shiftkit" in root.read(".gitattributes")


def test_init_overwrites_nothing_and_suggests_probes(repo):
    repo.write("HANDOFF.md", "# Mine\n")
    repo.write(".gitattributes", "*.png binary")
    repo.write("Cargo.toml", "[package]\n")
    assert "cargo test" in repo.ok("init")
    assert repo.read("HANDOFF.md") == "# Mine\n"
    assert "STATUS.md" not in repo.files()
    assert repo.read(".gitattributes").startswith("*.png binary\nFACTS.yaml merge=shiftkit\n")
    before = repo.files()
    assert (repo.ok("init"), repo.files()) == ("Nothing was missing.\n", before)


def test_private_changes_no_tracked_file_even_beside_a_tracked_status(repo):
    repo.write("STATUS.md", "# Theirs\n")
    repo.commit()
    repo.ok("init", "--private")
    assert "Private" in repo.ok("relay", "--next", "Mine", "--fact", "Mine too", "--commit")
    assert (repo.git("status", "--porcelain"), offered(repo)) == ("", ["Mine"])
    assert repo.git("check-attr", "merge", "FACTS.yaml").endswith("shiftkit")


def test_reports_follow_the_file_then_the_setting_then_the_person(repo):
    repo.ok("init", "--language", "zh")
    repo.ok("relay", "--next", "重试", agent="小克")
    assert section(repo, "AI 下一步") == ["- [ ] 重试"]
    assert "下一步：重试" in repo.ok("open")
    repo.write("shiftkit.toml", 'language = "en"\n')
    assert "Next: 重试" in repo.ok("open")
    assert "下一步：重试" in repo.ok("open", env={"SHIFTKIT_LANG": "zh_CN.UTF-8"})


def test_steps_stay_until_closed_and_fragments_must_be_unique(project):
    project.ok("relay", "--next", "Retry reads", "--next", "Retry writes", "--goal", "Ship")
    project.ok("relay", "--next-first", "Fix the build", "--next-first", "Then lint")
    assert offered(project) == ["Fix the build", "Then lint", "Retry reads", "Retry writes"]
    before = project.files()
    refused = project.run("capture", "--fact", "Unsaved", "--close", "retry")
    assert (refused.code, project.files()) == (2, before)
    assert "Retry reads | Retry writes" in refused.err
    assert project.run("capture", "--close", "nothing like it").code == 2
    project.ok("capture", "--close", "READS", "--drop", "lint", "--next-first", "Retry writes")
    assert offered(project) == ["Retry writes", "Fix the build"]
    assert project.json("open")["goal"] == "Ship"


def test_a_dead_end_goes_with_the_step_in_hand(project):
    project.ok("capture", "--next", "Speed up", "--next", "Other", "--tried", "Caching: no gain")
    assert "Speed up — Tried: Caching: no gain" in project.ok("open")
    project.ok("relay", "--close", "Speed")
    assert "Caching" not in project.read() + project.ok("context")
    assert "Caching" in project.read(project.json("log")["events"][0]["package"])


def test_a_relay_retires_only_packaged_unedited_lines_of_earlier_days(project):
    project.ok("relay", "--done", "Old", "--done", "Edited", "--fact", "Old fact", "--next", "Step", now=MONDAY)
    project.ok("relay", "--done", "Same day", "--close", "Step", now="2026-03-02T15:00:00Z")
    assert section(project, "Progress") == ["- Old", "- Edited", "- Same day"]
    project.edit("STATUS.md", "- Edited", "- Edited\n  - with my note")
    project.ok("relay", "--done", "New", "--done", "Same day", now=TUESDAY)
    assert section(project, "Progress") == ["- Edited", "  - with my note", "- Same day", "- New"]
    assert section(project, "New facts") == section(project, "Next") == []
    assert "Old fact" in project.ok("context")
    assert "retract" not in project.ok("relay", "--done", "Newer", now=WEDNESDAY)


def test_what_predates_shiftkit_is_never_retired(repo):
    repo.write("STATUS.md", "# Shop\n\n## Progress\n- Mine\n- Mine too\n\n## Next\n- [x] Ticked\n- [ ] Open\n")
    repo.ok("relay", "--done", "A", "--close", "Open", now=MONDAY)
    repo.edit("STATUS.md", "- Mine too", "- Mine, reworded")
    repo.ok("relay", "--done", "B", now=TUESDAY)
    repo.ok("relay", "--done", "C", now=WEDNESDAY)
    assert section(repo, "Progress") == ["- Mine", "- Mine, reworded", "- C"]
    assert section(repo, "Next") == ["- [x] Ticked", "- [x] Open"]
    assert "## Pitfalls" not in repo.read()


def test_editing_the_file_equals_passing_flags(project):
    project.ok("relay", "--fact", "Wrong number 5", "--fact", "To be deleted", "--next", "First", now=MONDAY)
    wrong, deleted = (fact["id"] for fact in project.json("fact", "list")["facts"])
    project.edit("STATUS.md", "Wrong number 5", "Right number 6")
    project.edit("STATUS.md", f"- To be deleted ({deleted})", "- Typed by hand")
    project.edit("STATUS.md", "- [ ] First", "- [x] First\n- [ ] Second")
    project.edit("STATUS.md", "## Progress\n", "## Progress\n- Did it\n")
    assert "Right number 6" in project.ok("context")
    result = project.json("relay", now=MONDAY)
    assert f"shiftkit fact retract {deleted}" in "\n".join(result["lines"])
    facts = {fact["text"]: fact["state"] for fact in project.json("fact", "list", "--all")["facts"]}
    assert facts == {"Wrong number 5": "corrected", "To be deleted": "current"} | dict.fromkeys(
        ("Right number 6", "Typed by hand"), "current"
    )
    assert project.json("show", wrong)["state"] == "corrected"
    assert all(text in project.read(result["package"]) for text in ("Did it", "[x] First", "Second", "Typed by hand"))
    assert "retract" not in project.ok("relay", "--done", "More", now=TUESDAY)
    assert len(project.json("fact", "list")["facts"]) == 3


def test_a_closed_step_that_comes_back_is_flagged_and_put_last(project):
    project.ok("relay", "--next", "Back", "--next", "Other")
    project.ok("relay", "--close", "Back")
    project.edit("STATUS.md", "- [x] Back\n", "")
    project.commit()
    project.edit("STATUS.md", "## Next\n", "## Next\n- [ ] Back\n")
    project.commit("As a merge would")
    project.ok("capture", "--done", "Something else")
    project.ok("capture", "--done", "And more")
    assert offered(project) == ["Other", "Back"]
    assert "came back" in project.ok("open")
    project.ok("capture", "--next", "Back")
    assert offered(project) == ["Back", "Other"]


def test_the_same_relay_again_duplicates_nothing(project):
    project.ok("capture", "--next", "Retry")
    flags = ("relay", "--close", "Retry", "--next", "Retry tests", "--fact", "Once", "--summary", "Done")
    first = project.json(*flags)
    before = project.files()
    assert (project.json(*flags)["id"], project.files(), offered(project)) == (first["id"], before, ["Retry tests"])


def test_idempotency_keys(project):
    for command in (("capture", "--done"), ("relay", "--done"), ("fact", "add")):
        key = ("--idempotency-key", command[0])
        first = project.json(*command, "One", *key, now=MONDAY)["id"]
        project.ok("capture", "--done", f"Between {command[0]}", now=MONDAY)
        assert project.json(*command, "One", *key, now=TUESDAY)["id"] == first
        assert project.json(*command, "Two", *key)["error"]["code"] == "key_reused"


def test_dry_run_shows_the_diff_and_runs_nothing(project):
    project.ok("probe", "add", "touch", "touch ran")
    before = project.files()
    out = project.ok("relay", "--dry-run", "--next", "Later", "--fact", "Unsaved")
    assert ("+- [ ] Later" in out, "+++ b/FACTS.yaml" in out, project.files()) == (True, True, before)


def test_commit_takes_the_state_files_and_nothing_else(project, tmp_path):
    project.write("staged.py", "")
    project.git("add", "staged.py")
    assert "Not committed" in project.run("relay", "--done", "A").lines[-1]
    assert "not pushed" in project.run("relay", "--done", "B", "--commit").lines[-1]
    assert project.git("status", "--porcelain") == "A  staged.py"


def test_a_relay_with_no_next_step_warns_within_ten_lines(project):
    lines = project.ok("relay", *(f"--unverified=Claim {n}" for n in range(30))).splitlines()
    assert len(lines) == 10
    assert "no next step" in lines[-2]


def test_red_probes_are_reported_not_fatal(project):
    project.ok("probe", "add", "tests", "test -e ok || (echo 2 failed; exit 1)")
    project.ok("probe", "add", "slow", "true", "--when", "relay")
    project.write("ok", "")
    project.ok("relay")
    (project.path / "ok").unlink()
    assert "newly red: 2 failed" in project.ok("open")
    assert (project.run("open", "--strict").code, project.run("probe").code) == (1, 1)
    assert project.run("probe", "slow").code == 0
    assert "probes 1/2" in project.ok("relay")
    assert "red at the last relay too" in project.ok("open")
    skipped = project.json("open", "--no-probes", "--strict")
    assert [(probe["name"], probe["state"], probe["last_state"]) for probe in skipped["probes"]] == [
        ("tests", "not_run", "fail")
    ]


def test_facts_are_on_disk_and_the_lock_is_free_while_probes_run(project):
    project.ok("probe", "add", "peek", "grep -q Early FACTS.yaml && shiftkit fact add Meanwhile")
    assert project.json("relay", "--fact", "Early")["probes"][0]["state"] == "pass"
    assert "Meanwhile" in project.read()


def test_the_library_does_what_the_cli_does(project):
    library = Project(project.path, agent="script")
    library.capture(next="One text, not a list")
    assert library.relay(summary="From Python").package in project.files()
    assert [step.text for step in library.open().next] == ["One text, not a list"]
    with pytest.raises(TypeError, match="nxt"):
        library.capture(nxt="Misspelt")


def test_what_a_command_takes_out_of_the_file_is_kept_elsewhere(repo):
    repo.write(
        "STATUS.md", "# S\n\nGoal: my goal\n\n## Next\n- [ ] Fix\n  - Tried: my note\n- [ ] Other\n  - a detail\n"
    )
    package = repo.read(repo.json("relay", "--close", "Fix", "--drop", "Other", "--goal", "New")["package"])
    assert ("my note" in repo.read(), "my goal" in package, "a detail" in package) == (True, True, True)


def test_someones_own_last_relay_line_stays(repo):
    repo.write("STATUS.md", "# S\n\nLast relay: ask Ana\n")
    repo.ok("relay", "--done", "A", now=MONDAY)
    repo.ok("relay", "--done", "B", now=TUESDAY)
    assert ("Last relay: ask Ana\n" in repo.read(), repo.read().count("Last relay")) == (True, 2)


def test_pitfalls_that_differ_in_case_are_two(project):
    project.ok("capture", "--pitfall", "use -f", "--pitfall", "use -F", "--pitfall", "use  -f")
    assert len(section(project, "Pitfalls")) == 2


def test_a_step_that_names_someone_says_so(project):
    assert "Only ana is offered" in project.ok("capture", "--next", "@ana Sign the contract")


def test_a_repeat_of_a_committed_relay_is_not_called_uncommitted(project):
    project.ok("relay", "--next", "A", "--commit")
    assert project.json("relay", "--next", "A")["committed"]


def test_the_briefing_tells_of_a_probe_that_was_red(project):
    project.ok("probe", "add", "tests", "exit 1")
    project.ok("relay", "--commit")
    assert "Red when last run: tests (fail just now)" in project.clone("clone").ok("context")


@pytest.mark.parametrize("committed", [0, 1, 2])
def test_unticking_a_step_reopens_it(project, committed):
    project.ok("relay", "--next", "Again", "--next", "Other", "--commit")
    project.ok("relay", "--close", "Again", *["--commit"] * bool(committed))
    project.edit("STATUS.md", "[x] Again", "[ ] Again")
    if committed == 2:
        project.commit()
    project.ok("relay")
    assert (offered(project), project.json("open")["notices"]) == (["Again", "Other"], [])


def test_unverified_work_stays_in_sight_until_it_is_checked_or_a_week_old(project):
    project.ok("relay", "--unverified", "Migration runs", "--unverified", "Forgotten", now=MONDAY)
    project.ok("relay", "--done", "migration runs", now=TUESDAY)
    assert section(project, "Progress") == ["- Unverified: Forgotten", "- migration runs"]
    project.ok("relay", "--done", "Later", now="2026-03-09T10:00:00Z")
    assert section(project, "Progress") == ["- Later"]


def test_a_projects_own_handoffs_folder_is_its_work(project):
    project.ok("relay", "--commit")
    project.write("handoffs/router.py", "")
    assert project.json("open")["drift"]["files"] == ["handoffs/router.py"]
    project.ok("relay", "--commit")
    assert project.git("status", "--porcelain") == "?? handoffs/router.py"


def test_a_url_can_be_indexed(project):
    project.ok("capture", "--file", "https://example.invalid:8080/api:the docs")
    assert section(project, "File index") == ["- `https://example.invalid:8080/api`: the docs"]


def test_with_no_conversation_id_a_long_silence_is_an_interruption(project):
    project.ok("capture", "--done", "Half", now=MONDAY)
    assert project.json("open", now="2026-03-02T12:00:00Z")["interrupted"] is None
    assert [project.json("open", now=WEDNESDAY)["interrupted"]["last_capture"] for _ in "12"] == ["Half"] * 2


def test_a_line_that_is_booked_or_moved_stays_as_typed(project):
    typed = "- Wrapped <!-- mine -->\n  over two lines\n- Limits:\n  - reads 5\n  - writes 2\n"
    project.edit("STATUS.md", "## New facts\n", f"## New facts\n{typed}")
    project.edit("STATUS.md", "## Next\n", "## Next\n- [ ] One\n- [ ] Two <!-- keep -->\n  - a note\n")
    project.ok("relay", "--next-first", "Two")
    project.ok("relay", "--done", "Again")
    facts = project.json("fact", "list", "--all")["facts"]
    assert [fact["text"] for fact in facts] == ["Wrapped over two lines", "Limits: reads 5; writes 2"]
    assert section(project, "New facts")[:2] == ["- Wrapped <!-- mine -->", f"  over two lines ({facts[0]['id']})"]
    assert section(project, "Next") == ["- [ ] Two <!-- keep -->", "  - a note", "- [ ] One"]


def test_drop_does_not_guess_between_a_step_and_an_index_entry(project):
    project.ok("capture", "--next", "Port app.py", "--file", "app.py:main")
    assert project.json("capture", "--drop", "app.py")["error"]["code"] == "ambiguous"
    assert "Dropped: `app.py`: main" in project.ok("capture", "--drop", "app.py:")


def test_only_a_ticked_or_wholly_struck_pitfall_is_past(project):
    project.edit(
        "STATUS.md", "## Pitfalls\n", "## Pitfalls\n- ✅ use pnpm\n- ~~npm~~ yarn breaks the lock\n- ~~Gone~~\n"
    )
    assert project.json("tidy")["moved"] == ["~~Gone~~"]


def test_tidy_and_relay_do_not_take_over_anothers_shift(project):
    project.ok("capture", "--summary", "Half done", "--next", "A", "--close", "A", agent="codex")
    project.ok("tidy")
    assert project.json("open")["interrupted"]["agent"] == "codex"
    project.ok("relay", "--done", "A typo")
    assert project.json("open")["relays"][0]["summary"] == ""


def test_a_mistyped_probe_stops_a_relay_before_it_writes_and_not_the_briefing(project):
    project.write("shiftkit.toml", '[probes.x]\nrn = "true"\n')
    before = project.files()
    assert (project.run("relay", "--fact", "A").code, project.files()) == (2, before)
    assert "has no command" in project.ok("context")


@pytest.mark.parametrize("name", ["STATUS.md", "FACTS.yaml"])
def test_a_deleted_state_file_is_noticed(project, name):
    project.ok("relay", "--fact", "A")
    (project.path / name).unlink()
    assert (f"{name} is missing" in project.ok("open"), project.run("check").code) == (True, 1)


def test_the_same_notes_after_a_hand_edit_are_no_repeat(project):
    project.ok("relay", "--goal", "A")
    project.edit("STATUS.md", "Goal: A", "Goal: B")
    project.ok("relay", "--goal", "A")
    assert "Goal: A" in project.read()


def test_a_sha256_repository(tmp_path):
    repo = Repo(tmp_path)
    repo.git("init", "-q", "--object-format=sha256")
    repo.write("app.py", "1")
    repo.ok("relay")
    repo.commit()
    assert repo.json("open")["drift"]["state"] == "none"
    repo.write("app.py", "2")
    assert repo.json("open")["drift"]["files"] == ["app.py"]


def test_a_package_keeps_unverified_work_out_of_done(project):
    relayed = project.json("relay", "--unverified", "Changed the delay", "--done", "Export streams")
    package = project.read(relayed["package"])
    assert "## Done\n\n- Export streams\n\n## Not checked\n\n- Unverified: Changed the delay\n" in package
