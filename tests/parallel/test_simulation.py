import pytest

from tests.parallel.simulation import simulate


@pytest.mark.parametrize("seed", [1, 2])
def test_clones_that_work_and_merge_at_random_agree(tmp_path, seed):
    counts = simulate(tmp_path, seed=seed, clones=4, operations=30)
    assert all(counts[name] for name in ("merge", "rebase", "resolve", "relay", "hand_off", "edit", "branch", "stream"))


def test_nothing_conflicts_or_is_lost_with_unmerged_branches_and_nobody_writing_on_main(tmp_path):
    assert simulate(tmp_path, seed=3, clones=4, operations=25, on_main=False)["branch"] > 8
