"""A night keeps every file's permissions, and a private file private."""

import os
import stat
import subprocess

import pytest


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def modes(shop, *names):
    return [stat.S_IMODE((shop.path / name).stat().st_mode) for name in names]


def chmod(shop, **wanted):
    for name, mode in wanted.items():
        (shop.path / name).chmod(mode)


def all_objects(shop):
    return subprocess.check_output(["git", "cat-file", "--batch-all-objects", "--batch"], cwd=shop.path)


def test_private_files_are_worked_on_but_never_committed(shop):
    for name in ("conf", "tool", "shared"):
        shop.write(name, "one\n")
    shop.commit()
    shop.append("conf", "plum edit\n")
    shop.write("mine", "plum file\n")
    shop.write("keys/first", "plum folder\n")
    shop.write("draft", "pear draft\n")
    chmod(shop, conf=0o600, mine=0o600, keys=0o700, tool=0o640, shared=0o664)
    report = shop.night(
        "echo two >>conf; cat mine mine >new; mv new mine; chmod +x tool; echo pear round >>shared",
        "echo plum again >>mine; umask 077; echo plum made >made; mkdir vault; umask 022; echo plum deep >vault/key",
        "rm mine",
    )
    assert [each["outcome"] for each in report["rounds"]] == ["kept", "kept", "rolled_back"]
    assert modes(shop, f".shiftkit/night/{report['id']}") == [0o700]
    assert modes(shop.night_tree(), "conf", "mine", "keys") == [0o600, 0o600, 0o700]
    stored = all_objects(shop)
    assert (b"plum" in stored, b"pear draft" in stored, b"pear round" in stored) == (False, True, True)
    shop.git("fsck", "--no-dangling")
    shop.ok("night", "adopt")
    assert (shop.read("conf"), shop.read("mine")) == ("one\nplum edit\ntwo\n", "plum file\nplum file\nplum again\n")
    assert modes(shop, "conf", "mine", "made", "vault/key", "tool", "shared") == [0o600] * 4 + [0o750, 0o664]
    assert b"plum" not in all_objects(shop)


def test_a_rollback_and_a_discard_in_the_checkout_keep_permissions(shop):
    shop.write("mine", "plum\n")
    shop.write("keys/first", "plum\n")
    chmod(shop, mine=0o600, keys=0o700)
    shop.ok("night", "start")
    shop.ok("night", "next")
    shop.append("mine", "more\n")
    (shop.path / "keys/first").unlink()
    (shop.path / "keys").rmdir()
    assert shop.json("night", "next")["judged"]["outcome"] == "rolled_back"
    assert modes(shop, "mine", "keys") == [0o600, 0o700]
    shop.append("mine", "more\n")
    shop.ok("night", "end")
    shop.ok("night", "discard")
    assert (shop.read("mine"), modes(shop, "mine")) == ("plum\n", [0o600])
