from tests.release.surface import pinned, surface


def test_nothing_that_the_docs_of_a_release_showed_is_gone():
    assert sorted(pinned() - surface()) == []
