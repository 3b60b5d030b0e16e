from shiftkit.status.merge import merge
from shiftkit.workspace.merge.markers import settled_base, split_sides


def test_an_underlined_heading_and_an_unfinished_conflict_are_only_text():
    assert split_sides("Ferry\n=======\n<<<<<<< a\n- x\n") is None
    assert split_sides("Ferry\n=======\n<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n").theirs == "Ferry\n=======\ny\n"


def test_a_made_up_base_keeps_each_item_in_its_section():
    one, two = "## Next\n- a\n\n## Pitfalls\n- b\n", "## Next\n- c\n\n## Pitfalls\n- d\n"
    both = "## Next\n- a\n- c\n\n## Pitfalls\n- b\n- d\n"
    assert settled_base(f"<<<<<<<<< 1\n{one}=========\n{two}>>>>>>>>> 2\n", both, both, merge) == both
