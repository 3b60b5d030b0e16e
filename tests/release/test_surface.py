from tests.release.surface import pinned, surface


def test_nothing_that_was_released_is_gone():
    assert sorted(pinned() - surface()) == []


def test_nothing_becomes_public_by_accident():
    assert sorted(surface() - pinned()) == [], "if it is meant: python -m tests.release.surface"
