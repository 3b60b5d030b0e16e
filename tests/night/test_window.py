"""Steps that cannot be done, steps that were done, and what a night shares with the owner."""

import re
import subprocess


def test_steps_that_go_nowhere_leave_the_rest_its_turn_and_the_owners_answers_take_effect(shop):
    shop.ok("capture", "--next", "Renew the domain", "--next", "Call the bank", "--unverified", "Made it faster")
    report = shop.night(flags=("--rounds", 20))
    assert [each["item"]["kind"] for each in report["rounds"]] == [*["step"] * 5, "audit", "exploration"]
    assert report["lines"][0].endswith("7 rounds in a row made no progress")

    assert shop.json("decide", "1C", "--quote", "drop it")["dropped"] == ["Add retries"]
    assert "- [ ] Add retries" not in shop.read()
    shop.ok("night", "adopt")
    assert shop.json("decide", "2A", "--quote", "by day")["dropped"] == []
    assert shop.steps() == ["Renew the domain", "Call the bank"]
    assert [item["title"] for item in shop.json("night", "plan")["agenda"] if item["kind"] == "step"] == [
        "Call the bank"
    ]


def test_the_report_tells_done_before_from_parked_and_from_begun(shop):
    shop.ok("capture", "--next", "Deploy the site", "--next", "Write the guide")
    report = shop.night(
        "shiftkit capture --close retries --done 'Already done: app.py has them'",
        "shiftkit ask 'May it go live?'; shiftkit capture --close Deploy",
        "echo Draft > guide.txt",
        "shiftkit capture --close guide --done 'The guide is finished'",
    )
    assert "3 kept (2 unfinished)" in report["lines"][1]
    assert report["lines"][3:6] == [
        "1. found already done: Add retries (Already done: app.py has them)",
        "2. not done, waits for you: Deploy the site",
        "3. code kept, still open: Write the guide (guide.txt)",
    ]
    shop.ok("night", "adopt")
    assert re.findall(r"- \[ \] (.*)", shop.read()) == ["Deploy the site", "Write the guide"]


def test_changes_to_what_worktrees_share_are_reported_with_commands_that_undo_them(shop):
    def shared():
        refs = shop.git("for-each-ref", "refs/heads/idea", "refs/heads/main", "refs/tags")
        return refs, shop.git("stash", "list", "--format=%H %gs"), sorted(shop.git("config", "-l").splitlines())

    idea = shop.git("commit-tree", "-m", "An idea", "HEAD^{tree}")
    shop.git("branch", "idea", idea)
    shop.git("tag", "-a", "-m", "One", "v1")
    shop.git("config", "alias.hi", "!echo 'it is $HOME'")
    shop.append("app.py", "DRAFT = 1\n")
    shop.git("stash", "-q")
    before = shared()

    report = shop.night(
        "git stash pop; git stash -m theirs; git branch -D idea; git tag -f v1 HEAD~; git tag v2\n"
        "git config alias.hi status; git config --global core.editor ed"
    )

    assert shared()[0] != before[0]
    assert len(report["lines"]) <= 15
    shop.git("reflog", "expire", "--expire-unreachable=now", "HEAD")
    shop.git("gc", "-q", "--prune=now")
    undo = re.findall(r"to undo: `(.*)`", "\n".join(report["lines"]))
    assert len(undo) == 7
    subprocess.run(["sh", "-ec", "\n".join(undo)], cwd=shop.path, check=True)
    assert shared() == before
    assert "to undo" not in shop.ok("night", "report")


def test_a_chinese_project_reads_only_chinese(shop):
    shop.write("shiftkit.toml", 'language = "zh"\n[probes."检查"]\nrun = "false"\n')
    shop.write("STATUS.md", "# 状态\n\n## AI 下一步\n\n- 把站点部署上线\n\n## 用户的话\n\n- 不要动首页\n")
    for fact in ("日更任务每天六点跑", "日更任务失败时不报警"):
        shop.ok("fact", "add", fact)
    plan = shop.ok("night", "plan", "--until", "明早七点")
    assert "碰撞：对照关于 日更任务 的 2 条记录" in plan

    report = shop.night("shiftkit ask 探针怎么修", "shiftkit ask 可以上线吗")

    assert "2. 没有做，等你拍板：把站点部署上线" in report["lines"]
    prompt = shop.prompt(2).partition("## 简报")[0]
    text = "\n".join((plan.partition("\n")[2], prompt, *report["lines"], shop.ok("night", "adopt")))
    assert re.findall(r"[A-Za-z]+|[,;:] | \(", re.sub(r"`.*?`|(night/\S*)?n-\w+", "", text)) == []


def test_a_step_that_looks_done_is_checked_first_and_the_owners_own_lines_reach_the_round(shop):
    shop.append("STATUS.md", "\n## From me\n\nDo not touch check.sh before Friday.\n")
    shop.ok("relay", "--next-first", "Add `TIMEOUT` to app.py", "--no-probes")
    shop.commit()
    shop.append("app.py", "TIMEOUT = 30\n")
    shop.commit("Add TIMEOUT to app.py")

    report = shop.night("shiftkit capture --close TIMEOUT --done 'Already done: see app.py'")

    assert "This step may be done already: " in shop.prompt(1)
    assert "Do not touch check.sh before Friday." in shop.prompt(1)
    assert report["lines"][3].startswith("1. found already done: Add `TIMEOUT` to app.py (")
    assert "[finished by the night" in shop.ok("context")
