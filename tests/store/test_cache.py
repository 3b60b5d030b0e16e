import pytest

from shiftkit.base.cache import Cache
from shiftkit.base.local import LocalFolder


@pytest.fixture
def cache(tmp_path):
    return Cache(LocalFolder(tmp_path))


def count(earlier):
    return (earlier or 0) + 1


def test_a_value_is_made_again_from_the_earlier_one_once_its_key_is_another(cache):
    assert [cache.memo("n", key, count) for key in ("a", "a", ["b", 1], ("b", 1), "a")] == [1, 1, 2, 2, 3]


def test_a_value_has_one_form_whether_it_was_just_made_or_kept(cache):
    assert [cache.memo("n", 0, lambda _: {1: (2, 3)}) for _ in range(2)] == [{"1": [2, 3]}] * 2


def test_unfinished_work_goes_on_under_the_same_key(cache):
    assert [cache.memo("n", 0, count, is_final=lambda value: value == 2) for _ in range(3)] == [1, 2, 2]


def test_a_damaged_value_counts_as_absent(cache, tmp_path):
    cache.memo("n", 0, lambda _: 7)
    file = tmp_path / ".shiftkit/cache/n"
    file.write_bytes(file.read_bytes()[:-1] + b"8")
    assert cache.memo("n", 0, count) == 1


def test_a_visitor_writes_nothing(tmp_path):
    assert Cache(LocalFolder(tmp_path), writable=False).memo("n", 0, count) == 1
    assert not list(tmp_path.iterdir())
