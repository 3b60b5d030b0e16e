from shiftkit.base.cache import Cache
from shiftkit.base.local import LocalFolder
from shiftkit.base.snapshot import Snapshot, matching, walk
from shiftkit.base.unchanged import WhileUnchanged


def take(repo):
    return Snapshot.take(repo.path, walk(repo.path), WhileUnchanged(repo.path, Cache(LocalFolder(repo.path)), "ids"))


def test_a_diff_goes_by_contents(repo):
    for name in ("same", "resaved", "edited", "removed"):
        repo.write(name, "one\n")
    then = take(repo)
    for name, text in {"same": "one\n", "resaved": "one\r\n", "edited": "two\n", "added": ""}.items():
        repo.write(name, text)
    (repo.path / "removed").unlink()
    assert then.diff(take(repo)) == {"added", "edited", "removed"}


def test_a_glob_finds_no_litter_and_ends_at_a_loop_of_links(repo):
    for name in ("shots/1.png", "shots/deep/2.png", "shots/Thumbs.db", "shots/.DS_Store"):
        repo.write(name, "x")
    for name in ("up", "back"):
        (repo.path / "shots" / name).symlink_to("..")
    (repo.path / "shots/self").symlink_to("self")
    for pattern in ("shots", "shots/**/*.png", "sh*"):
        assert sorted(matching(repo.path, pattern)) == ["shots/1.png", "shots/deep/2.png"]
    assert "Thumbs.db" in walk(repo.path / "shots", whole=True)
