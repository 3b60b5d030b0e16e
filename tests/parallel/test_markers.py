import pytest

from shiftkit.status.merge import merge
from shiftkit.workspace.merge.markers import settled_base, split_sides


def test_an_underlined_heading_and_an_unfinished_conflict_are_only_text():
    assert split_sides("Ferry\n=======\n<<<<<<< a\n- x\n") is None
    assert split_sides("Ferry\n=======\n<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n").theirs == "Ferry\n=======\ny\n"


def test_a_made_up_base_keeps_each_item_in_its_section():
    one, two = "## Next\n- a\n\n## Pitfalls\n- b\n", "## Next\n- c\n\n## Pitfalls\n- d\n"
    both = "## Next\n- a\n- c\n\n## Pitfalls\n- b\n- d\n"
    assert settled_base(f"<<<<<<<<< 1\n{one}=========\n{two}>>>>>>>>> 2\n", both, both, merge) == both


def jujutsu(base, ours, theirs, style, size=7):
    """The two sides each added one line to the base."""
    mine, other = (side.removeprefix(base) for side in (ours, theirs))
    parts = {
        "diff": [("%", ""), ("\\", f"+{mine}"), ("+", other)],
        "snapshot": [("+", mine), ("-", ""), ("+", other)],
        "three sides": [("%", f"+{mine}"), ("%", f"+{other}"), ("+", "")],
        "half removed": [("%", f"+{mine}"), ("+", other)],
    }[style]
    whole = parts if style == "half removed" else [("<", ""), *parts, (">", "")]
    return base + "".join(f"{mark * size} label\n{text}" for mark, text in whole)


@pytest.mark.parametrize("size", [7, 11])
@pytest.mark.parametrize("style", ["diff", "snapshot"])
def test_jujutsus_markers_give_the_three_versions(style, size):
    versions = ("Ferry\n-------\n", "Ferry\n-------\n- a\n", "Ferry\n-------\n- b\n")
    assert split_sides(jujutsu(*versions, style, size)) == versions


@pytest.mark.parametrize("name", ["FACTS.yaml", "STATUS.md"])
@pytest.mark.parametrize("is_staged", [True, False])
@pytest.mark.parametrize(("style", "merges"), [("diff", True), ("three sides", False), ("half removed", False)])
def test_resolve_merges_jujutsus_conflict_or_leaves_it_unstaged(project, name, is_staged, style, merges):
    project.ok("fact", "add", "The limit is ten")
    project.write(".gitattributes", "")
    project.commit()
    base, side = project.read(name), project.worktree("side")
    for tree, word in ((project, "Exports"), (side, "Refunds")):
        tree.append(name, f"- {word} run at noon\n")
        tree.commit()
    marked = jujutsu(base, project.read(name), side.read(name), style, 11)
    if is_staged:
        project.git("merge", "side", check=False)
    project.write(name, marked)
    assert project.run("resolve").code == (0 if merges else 1)
    if merges:
        assert project.git("show", f":{name}").endswith("- Exports run at noon\n- Refunds run at noon")
    else:
        assert (project.read(name), bool(project.git("ls-files", "--unmerged"))) == (marked, is_staged)
