import pytest

from shiftkit import Project

LAYOUTS = [
    "## This week\n### Must\n- [ ] Fix the pager\n\n## Someday\n- [ ] Drop the old endpoint\n",
    "## Backlog\n- [ ] Drop the old endpoint\n\n## This week\n- [ ] Fix the pager\n",
    "## Next\n### Now\n- [ ] Fix the pager\n\n### Later (v2)\n- [ ] Drop the old endpoint\n",
    "## Next\n- [ ] Fix the pager\n\n**Someday / maybe**\n- [ ] Drop the old endpoint\n",
    "## Next\n- [ ] Fix the pager\n\n### Optional future work (low priority)\n- [ ] Drop the old endpoint\n",
    "## Next\n- [ ] Fix the pager\n\n## 💡 Possible future features\n- [ ] Drop the old endpoint\n",
    "## 下一步\n- [ ] Fix the pager\n\n## 三、以后再说\n- [ ] Drop the old endpoint\n",
]


def offered(project, agent="ana"):
    return [step.text for step in Project(project.path, agent=agent).open().next]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_what_is_put_off_is_not_offered_and_new_steps_are_not_filed_there(project, layout):
    project.write("STATUS.md", "# Shop\n\n" + layout)
    Project(project.path).capture(next=["Tag the release"], next_first=["Mend the build"])
    assert offered(project) == ["Mend the build", "Fix the pager", "Tag the release"]


def test_a_list_for_later_does_not_show_that_nothing_is_due(project):
    project.write("STATUS.md", "# Shop\n\n## Milestones\nM1: prove the loop.\n\n## Later\n- [ ] Redo the logo\n")
    assert Project(project.path).open().lines[-1].startswith("Next: cannot tell")


def test_a_step_that_was_put_off_is_offered_once_it_is_taken(project):
    project.write("STATUS.md", "# Shop\n\n## Later\n- [ ] Drop the old endpoint\n- [ ] Redo the logo\n")
    ana = Project(project.path, agent="ana")
    assert ana.open().lines[-1] == "Next: no step for you; 2 for later"
    ana.capture(take=["logo"], next=["Fix the pager"])
    assert offered(project) == ["Redo the logo", "Fix the pager"]
