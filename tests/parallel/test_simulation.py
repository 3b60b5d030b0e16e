from tests.parallel.simulation import simulate


def test_clones_that_work_and_merge_at_random_agree(tmp_path):
    counts = simulate(tmp_path, seed=1, clones=4, operations=30)
    assert all(counts[name] for name in ("merge", "rebase", "resolve", "relay", "hand_off", "edit"))
