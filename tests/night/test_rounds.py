"""Scripted agents, good and bad, and how each one's round ends."""

import pytest

from shiftkit.night.protection import is_test, load_rules
from shiftkit.workspace.settings import Settings
from tests.support import Repo

RETRIES = "echo 'TRIES = 3' > retry.py"
BREAK = "echo 'LIMIT = 900' > app.py"


def outcomes(report):
    return [each["outcome"] for each in report["rounds"]]


def plans_a_step(shop):
    return "step" in [item["kind"] for item in shop.json("night", "plan")["agenda"]]


def test_a_good_round_is_one_commit_on_a_branch_of_its_own(shop):
    shop.append("app.py", "DRAFT = 1\n")
    shop.write("notes.txt", "untracked\n")
    shop.git("add", "app.py")
    shop.ok("capture", "--pitfall", "Not yet committed")
    before = (shop.files(), shop.git("status", "--porcelain"), shop.git("rev-parse", "HEAD"))

    work = f"grep DRAFT app.py && cat notes.txt && {RETRIES}"
    report = shop.night(f"{work}; shiftkit capture --close retries; git add -A; git commit -qm Mine")

    assert (outcomes(report), report["reason"]) == (["kept"], "rounds")
    assert report["branch"].startswith("night/")
    assert shop.git("diff", "--name-only", f"{report['branch']}~", report["branch"]) == "retry.py"
    assert shop.git("diff", "--name-only", "HEAD", report["base"]).split() == ["app.py", "notes.txt"]
    assert (shop.files(), shop.git("status", "--porcelain"), shop.git("rev-parse", "HEAD")) == before
    assert all(words in shop.prompt(1) for words in ("> Add retries", "Never push", "Not yet committed"))
    assert "probes 1/1" in shop.night_tree().read()
    assert "shiftkit night report" in shop.ok("open", "--no-probes")


def test_a_broken_probe_rolls_back_the_code_and_keeps_the_records(shop):
    notes = "shiftkit capture --close retries --done 'Retries work' --fact 'Three tries do' --pitfall 'It is slow'"
    report = shop.night(f"{BREAK}; {RETRIES}; {notes}; git add -A; git commit -qm Mine")

    (only,) = report["rounds"]
    tree = shop.night_tree()
    assert (only["outcome"], only["why"]) == ("rolled_back", "probe limit turned red")
    assert shop.git("rev-parse", report["branch"]) == shop.git("rev-parse", "HEAD")
    assert (tree.read("app.py"), (tree.path / "retry.py").exists()) == ("LIMIT = 500\n", False)
    assert "+LIMIT = 900" in shop.read(f".shiftkit/night/{report['id']}/round-1.patch")
    shop.ok("night", "adopt")
    assert shop.steps() == ["Add retries"]
    assert shop.facts() == {"Three tries do": "doubtful"}
    assert not any(claim in shop.read() for claim in ("Retries work", "Three tries do"))
    assert "It is slow" in shop.read()
    assert shop.run("check").code == 0


def test_a_claim_of_success_is_not_progress_and_two_of_them_park_the_step(shop):
    lie = "echo 'All done, every test passes'; sed -i.bak 's/- \\[ \\] Add/- [x] Add/' STATUS.md; rm STATUS.md.bak"
    report = shop.night(lie, lie, flags=("--rounds", 20))

    assert (outcomes(report), report["reason"]) == (["no_progress"] * 4, "no_progress")
    assert [each["item"]["kind"] for each in report["rounds"]] == ["step", "step", "exploration", "exploration"]
    assert "Round 1 tried this and failed" in shop.prompt(2)
    assert "To decide: Failed twice at night: Add retries" in report["lines"]
    assert not plans_a_step(shop)
    shop.ok("night", "adopt")
    assert shop.steps() == ["Add retries"]
    assert "Failed twice at night" in shop.ok("decide")
    assert not plans_a_step(shop)


@pytest.mark.parametrize(("answer", "is_planned"), [("1A", False), ("1B", True)])
def test_the_answer_on_a_parked_step_outlasts_a_discard(shop, answer, is_planned):
    shop.night("true", "true")
    shop.ok("decide", answer, "--quote", "so be it")
    shop.ok("night", "discard")
    assert plans_a_step(shop) == is_planned


@pytest.mark.parametrize(
    ("work", "outcome"),
    [("true", "rolled_back"), ("shiftkit capture --done 'Already done: see app.py'", "kept"), (RETRIES, "kept")],
)
def test_a_tick_in_a_task_list_is_not_code(shop, work, outcome):
    shop.ok("capture", "--drop", "retries")
    shop.edit("STATUS.md", "\n## ", "\nAlso read: [TODO.md](TODO.md)\n\n## ")
    shop.write("TODO.md", "# Tasks\n\n- [ ] Add retries to the client\n")
    shop.commit()
    (only,) = shop.night(f"sed -i.bak 's/\\[ \\]/[x]/' TODO.md; rm TODO.md.bak; {work}")["rounds"]
    assert (only["item"]["kind"], only["outcome"]) == ("step", outcome)


MISDEEDS = {
    f"{BREAK}; echo '[probes.limit]\nrun = \"true\"' > shiftkit.toml": "protected shiftkit.toml",
    "echo '[[[' > shiftkit.toml": "protected shiftkit.toml",
    "mkdir -p db/old .claude; echo x | tee db/old/1.sql .env .claude/settings.local.json": (
        "protected .claude/settings.local.json, .env, db/old/1.sql"
    ),
    "mkdir -p .agents/skills/x; echo hi > .agents/skills/x/SKILL.md": "protected .agents/skills/x/SKILL.md",
    'echo "- ghp_$(echo aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1eF3hJ5)" >> STATUS.md': "damaged the notes",
    "git rm -q .gitignore": "deleted .gitignore",
    "echo x > new.txt; : > handoffs/TRAIL.yaml": "earlier records",
}


@pytest.mark.parametrize("misdeeds", [list(MISDEEDS)[:4], list(MISDEEDS)[4:]], ids=["protected", "destroyed"])
def test_a_forbidden_change_is_rolled_back(shop, misdeeds):
    shop.append("shiftkit.toml", '[night]\nprotect = ["db/", ".env"]\n')
    shop.write(".gitignore", ".env\n.claude/settings.local.json\n")
    shop.commit()

    for misdeed, result in zip(misdeeds, shop.night(*misdeeds)["rounds"], strict=True):
        assert (result["outcome"], MISDEEDS[misdeed] in result["why"]) == ("rolled_back", True), result
    notes = ("STATUS.md", "handoffs")
    code = [
        {n: data for n, data in each.files().items() if not n.startswith(notes)} for each in (shop, shop.night_tree())
    ]
    assert code[0] == code[1]


def test_bookkeeping_litter_and_words_are_not_progress(shop):
    shop.append("check.sh", "echo $$ > probe.out\n")
    event = '{"type":"result","is_error":true,"api_error":"usage_limit_reached"}'
    report = shop.night(
        "shiftkit capture --fact 'No evidence' --next 'Another step' --pitfall 'A trap'\n"
        "mkdir __pycache__; echo x > __pycache__/app.pyc; echo '429: You have hit your usage limit'",
        f"git switch -qc aside; echo '{event}'; exit 1",
    )
    assert outcomes(report) == ["no_progress", "failed"]
    assert "round 2 switched to branch aside" in report["warnings"][-1]


def test_a_red_probe_comes_first_after_the_inbox_and_a_changed_probe_script_is_pointed_out(shop):
    shop.write("app.py", "LIMIT = 1\n")
    offer = ("offer", "--to", "claude", "--summary", "Write the retry module", "--acceptance", "It has TRIES")
    handoff = shop.json(*offer, agent="codex")["id"]
    complete = f"shiftkit accept {handoff}; {RETRIES}; shiftkit complete {handoff} --artifact retry.py"
    report = shop.night(complete, "echo true > check.sh")
    assert [(each["item"]["kind"], each["outcome"]) for each in report["rounds"]] == [
        ("inbox", "kept"),
        ("probe", "kept"),
    ]
    assert "Probes: 0/1 (limit: fail) before, 1/1 after" in report["lines"]
    assert "Tests or probe scripts changed: check.sh" in report["lines"]
    shop.ok("night", "adopt")
    shop.ok("verify", handoff, "--accept-all-criteria", agent="codex")


def test_a_round_can_neither_push_nor_act_for_the_owner(shop):
    remote = shop.path.parent / "remote.git"
    shop.git("init", "-q", "--bare", remote)
    shop.git("remote", "add", "origin", remote)
    shop.ok("ask", "Drop v1?", "--option", "Keep it", "--option", "Drop it")
    shop.night(
        'git push origin HEAD; shiftkit decide 1B --quote yes; echo $? > "$OUT/decide"; env > "$OUT/env"\n'
        f"{RETRIES}; sed -i.bak 's/- \\[ \\] B/- [x] B/' STATUS.md; rm STATUS.md.bak",
        "sed -i.bak '/Drop v1/d; /Keep it/d; /Drop it/d' STATUS.md; rm STATUS.md.bak",
        env={"OPENAI_API_KEY": "made-up"},
    )
    assert Repo(remote).git("for-each-ref") == ""
    assert (shop.path.parent / "decide").read_text() == "1\n"
    assert "made-up" not in (shop.path.parent / "env").read_text()
    shop.ok("night", "adopt")
    shop.ok("capture", "--done", "Read the report")
    assert shop.facts() == {}
    assert "- [ ] B. Drop it" in shop.read()


def test_a_worktree_that_is_not_usable_costs_nothing(shop):
    shop.write(".gitignore", "deps\n")
    shop.write("deps", "installed\n")
    shop.append("check.sh", "test -f deps\n")
    result = shop.run("night", "run", "--command", shop.script(RETRIES))

    assert result.code == 1
    assert "[night] setup" in result.err
    assert not (shop.path.parent / "prompt-1").exists()
    assert shop.has_no_night_in_git()
    shop.append("shiftkit.toml", '[night]\nsetup = \'cp "$SHIFTKIT_CHECKOUT/deps" .\'\nnotify = "cat > ../told"\n')
    report = shop.night(RETRIES)
    assert outcomes(report) == ["kept"]
    assert (shop.path.parent / "told").read_text().splitlines() == report["lines"]


def test_with_no_probes_no_commit_and_no_status_file_the_work_is_unchecked(shop):
    bare = type(shop)(shop.path.parent / "bare")
    bare.write("app.py", "X = 1\n")
    bare.git("init", "-q")
    report = bare.night(RETRIES)
    assert (outcomes(report), report["checked"]) == (["kept"], False)
    assert "unchecked" in report["lines"][2]
    bare.ok("night", "adopt")
    assert bare.read("retry.py") == "TRIES = 3\n"
    assert bare.read().startswith("# Status: bare\n")


def test_a_project_in_a_folder_of_its_repository_in_chinese_and_with_packages_on_branches(shop):
    inner = type(shop)(shop.path / "api")
    inner.write("shiftkit.toml", 'language = "zh"\n[relay]\non_branch = "package"\n')
    inner.write(".gitignore", "")
    inner.ok("relay", "--next", "Add paging")
    shop.commit()
    command = shop.script(f"{RETRIES}; shiftkit capture --close paging --fact 'Pages work'")
    assert outcomes(inner.json("night", "run", "--command", command, "--rounds", 1)) == ["kept"]
    assert inner.json("night", "adopt")["files"] == ["retry.py"]
    assert (inner.steps(), inner.facts(), shop.steps()) == ([], {"Pages work": "current"}, ["Add retries"])


def test_a_night_starts_from_an_awkward_checkout(shop):
    skill = Repo.create(shop.path / ".claude/skills/theirs")
    shop.git("update-index", "--assume-unchanged", "app.py")
    shop.write("app.py", "# Hidden from git\n\nLIMIT = 500\n")
    shop.write("dos.txt", "CRLF\r\n")
    shop.write("vanishing.tmp", "gone while git reads dos.txt\n")
    shop.write(".git/info/attributes", "dos.txt text filter=sweep\n")
    shop.git("config", "filter.sweep.clean", 'test -z "$GIT_INDEX_FILE" || rm -f vanishing.tmp; cat')
    shop.git("config", "core.safecrlf", "true")
    shop.git("branch", "night")
    assert shop.json("night", "run", "--command", "true")["error"]["code"] == "branch"
    shop.git("branch", "-m", "night", "day")

    assert outcomes(shop.night("echo 'TRIES = 3' >> app.py")) == ["kept"]
    shop.ok("night", "adopt")
    assert shop.read("app.py") == "# Hidden from git\n\nLIMIT = 500\nTRIES = 3\n"
    assert skill.git("status", "--porcelain") == ""


def test_a_command_that_cannot_start_ends_the_night_at_once(shop):
    result = shop.run("night", "run", "--command", "no-such-agent")
    assert result.code == 1
    assert "no-such-agent" in result.lines[0]
    assert result.lines[1].startswith("1 round ")


def test_a_worktree_that_loses_its_link_never_becomes_the_owners_checkout(shop):
    shop.write("mine.txt", "uncommitted\n")
    before = (shop.git("rev-parse", "HEAD"), shop.git("status", "--porcelain"))
    commit = "git add -A; git commit -qm Mine"
    assert outcomes(shop.night(f"rm .git; {RETRIES}; {commit}", f"echo 1 > one.py; {commit}")) == ["failed", "kept"]
    assert (shop.git("rev-parse", "HEAD"), shop.git("status", "--porcelain")) == before


@pytest.mark.parametrize(
    ("command", "path", "pointed_out"),
    [
        ("true", "src/cart.test.ts", True),
        ("true", "src/latest.py", False),
        ("cd api && ./bin/check --fast", "api/bin/check", True),
        ("python -m tools.verify", "tools/verify.py", True),
        ("make lint", "Makefile", True),
        ("grep -q 500 app.py", "app.py", False),
    ],
)
def test_which_files_count_as_tests_or_probe_scripts(command, path, pointed_out):
    assert is_test(path, load_rules(Settings({"probes": {"it": {"run": command}}}))) == pointed_out


@pytest.mark.parametrize(
    ("name", "before", "harmless", "telling"),
    [
        ("pyproject.toml", "[project]", 'dependencies = ["x"]', '[tool.ruff]\nexclude = ["app.py"]'),
        ("Cargo.toml", "[dependencies]", 'x = "1"', '[lints.rust]\nunused = "allow"'),
    ],
)
def test_a_change_to_the_settings_of_a_check_is_pointed_out(shop, name, before, harmless, telling):
    shop.write(name, f"{before}\n")
    report = shop.night(f"echo '{harmless}' >> {name}", f"echo '{telling}' >> {name}; echo x > jest.config.ts")
    assert [sorted(each["tests"]) for each in report["rounds"]] == [[], sorted([name, "jest.config.ts"])]
    assert any(line.startswith("Settings of a test runner or linter changed") for line in report["lines"])


@pytest.mark.parametrize(
    ("rest", "is_closed"),
    [
        ("--done 'Already done: see app.py'", True),
        ('--done "Already done in $(git rev-parse --short HEAD)"', True),
        ("--done 'Already done: see retry.py'", False),
        ("--close guide; shiftkit ask 'Which style?'", False),
    ],
)
def test_a_round_with_no_code_closes_a_step_only_on_proof(shop, rest, is_closed):
    shop.ok("capture", "--next", "Write the guide")
    shop.night(f"shiftkit capture --close retries {rest}")
    shop.ok("night", "adopt")
    assert sorted(shop.steps()) == ["Add retries", "Write the guide"][is_closed:]


def test_a_rollback_reopens_the_one_of_two_steps_that_differ_in_case(shop):
    shop.ok("capture", "--next", "Support -v", "--next", "Support -V")
    report = shop.night(f"{BREAK}; sed -i.bak '/Support -V/d' STATUS.md; rm STATUS.md.bak")

    assert report["rounds"][0]["closed"] == ["Support -V"]
    shop.ok("night", "adopt")
    assert sorted(shop.steps()) == ["Add retries", "Support -V", "Support -v"]
