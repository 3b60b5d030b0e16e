import pytest

from shiftkit import Project

WAITING = [
    "Ship the switch (BLOCKED: waiting for the vendor)",
    "**Blocked:** move the tables",
    "[blocked] Rotate the keys",
    "Deploy — blocked by the release freeze",
    "Rename the plan, waiting on Ana",
    "Wait for the owner to pick a name",
    "Wait\u00a0for the\u00a0owner to pick a logo",
    "Publish once the owner approves",
    "Drop v1 (needs the owner's decision)",
    "Raise prices (on hold)",
    "Merge the export; pending legal review",
    "上线计费开关（阻塞：供应商未回复）",
    "等用户拍板后再改价格",
    "**P2** 等用户拍板 #2 后接入新通道",
    "迁移数据库，等待运维确认",
    "【待拍板】是否删除旧接口",
    "发布新版（被证书问题阻塞）",
]
FREE = [
    "Fix the blocked users list",
    "Blocked requests should return 403",
    "Show a spinner while waiting for the gateway",
    "Wait for the database in entrypoint.sh",
    "Ship the export (no longer blocked)",
    "Add the `BLOCKED` state",
    "Log requests that are blocked by CORS",
    "Pending orders need an index",
    "修复阻塞队列的死锁",
    "等待队列加上超时",
    "实现待办列表",
]


def test_steps_that_cannot_start_are_told_from_work_that_only_uses_their_words(project):
    project.edit("STATUS.md", "## Next\n", "## Next\n" + "".join(f"- [ ] {text}\n" for text in WAITING + FREE))
    report = project.json("open")
    assert ([step["text"] for step in report["next"]], [step["text"] for step in report["waiting"]]) == (FREE, WAITING)


def test_with_every_step_waiting_none_is_offered(project):
    project.edit("STATUS.md", "## Next\n", "## Next\n- [ ] Ship it\n  - Blocked: no certificate\n")
    assert project.run("open").lines[-1].startswith("Next: no step can start; 1 waiting: Ship it")
    assert "[cannot start yet] Ship it\n  - Blocked: no certificate" in project.ok("context")


@pytest.mark.parametrize("words", ["Release after {id}", "{id} 完成后发布"])
def test_a_step_waits_for_a_handoff_until_that_ends(project, words):
    name = project.json("offer", "--to", "codex", "--summary", "Check it", "--acceptance", "Passes")["id"]
    project.ok("capture", "--next", words.format(id=name), "--next", "Write docs")
    assert Project(project.path, agent="claude").open().next[0].text == "Write docs"
    project.ok("cancel", name, "--summary", "Not needed")
    assert name in project.json("open")["next"][0]["text"]
