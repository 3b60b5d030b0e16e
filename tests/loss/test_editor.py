"""A person's editor saves STATUS.md while shiftkit writes it."""

import sys
import threading
import time
from pathlib import Path

import pytest

from shiftkit.base import editor, files
from shiftkit.status.document import read_plain
from shiftkit.workspace import journal


@pytest.fixture
def started(project):
    project.ok("relay", "--next", "Old step", "--commit")
    return project


def save(path, text, how):
    target = path if how == "in place" else path.with_name("editor.tmp")
    with target.open("wb", buffering=0) as file:
        file.write(text[:40].encode())
        time.sleep(0.003)
        file.write(text[40:].encode())
    target.replace(path)


def kept(repo):
    return [path.read_text() for path in repo.path.glob(".shiftkit/replaced/*")]


@pytest.mark.parametrize("how", ["in place", "by rename"])
def test_an_editor_that_saves_every_30_ms_loses_no_line(started, how):
    path, stop, typed = started.path / "STATUS.md", threading.Event(), []
    started.append("STATUS.md", "\n## Mine\n")

    def keep_typing():
        while not stop.wait(0.03):
            typed.append(f"Line {len(typed)}.\n")
            save(path, path.read_text() + typed[-1], how)

    person = threading.Thread(target=keep_typing)
    person.start()
    try:
        for number in range(5):
            writer = started.spawn("capture", "--next", f"Step {number}")
            assert (writer.communicate()[1], writer.returncode) == ("", 0)
    finally:
        stop.set()
        person.join()
    started.ok("capture", "--done", "Typing")
    # This editor reads the file before each save, so it can pick up a version that is about to be merged.
    everything = "".join([started.read(), *kept(started)])
    assert [line for line in typed if line not in everything] == []
    assert [started.read().count(text) for text in ("Old step", "## Mine", "## Next")] == [1, 1, 1]


def test_an_emptied_file_is_not_replaced_by_the_template(started, monkeypatch):
    monkeypatch.setattr(editor, "PATIENCE_SECONDS", 0.3)
    started.write("STATUS.md", "")
    before, result = started.files(), started.run("capture", "--next", "New step")
    assert (result.code, started.files()) == (3, before)
    assert "`git restore -- STATUS.md`, or start afresh" in result.err
    (started.path / "STATUS.md").unlink()
    started.ok("init")
    started.ok("capture", "--next", "New step")
    assert "New step" in started.read()


@pytest.mark.parametrize("written", [0, 30])
def test_a_write_waits_for_a_save_that_is_under_way(started, monkeypatch, written):
    text = started.read() + "My paragraph\n"
    with (started.path / "STATUS.md").open("wb", buffering=0) as file:
        file.write(text[:written].encode())
        monkeypatch.setattr(
            editor.time, "sleep", lambda _: file.closed or (file.write(text[written:].encode()), file.close())
        )
        started.ok("capture", "--next", "New step")
    assert [started.read().count(each) for each in ("Old step", "New step", "My paragraph")] == [1, 1, 1]


@pytest.mark.parametrize("how", ["in place", "by rename"])
@pytest.mark.parametrize("hook", [(journal.Carrier, "onto"), (editor, "_exchanged")], ids=["merge", "replace"])
@pytest.mark.parametrize("in_one_step", [True, False])
def test_saves_at_the_last_moment_are_merged(started, monkeypatch, how, hook, in_one_step):
    if not in_one_step:
        monkeypatch.setattr(editor, "_exchanged", lambda *_: False)
        monkeypatch.setattr(editor, "_lease", lambda *_, **__: None)
    real, left, buffer = getattr(*hook), ["Second save\n", "First save\n"], [started.read()]

    def after_a_save(*args):
        if left:
            buffer.append(left.pop())
            save(started.path / "STATUS.md", "".join(buffer), how)
        return real(*args)

    monkeypatch.setattr(*hook, after_a_save)
    started.ok("capture", "--next", "New step")
    # Under a lease the first save is merged on the spot, and no second swap gives occasion for another.
    assert len(buffer) == 3 or (in_one_step and len(buffer) == 2)
    assert {started.read().count(each) for each in ("Old step", "New step", *buffer[1:])} == {1}
    assert kept(started) == []


def test_a_displaced_save_that_cannot_be_merged_is_kept_and_named(started, monkeypatch):
    real, path, text = editor._exchanged, started.path / "STATUS.md", started.read()

    def between_two_saves(*args):
        monkeypatch.setattr(editor, "_exchanged", real)
        save(path, text + "First save\n", "by rename")
        is_done = real(*args)
        save(path, text + "Second save\n", "by rename")
        return is_done

    monkeypatch.setattr(editor, "_exchanged", between_two_saves)
    assert ".shiftkit/replaced/" in started.ok("capture", "--next", "New step")
    assert "Second save" in started.read() and "New step" in started.read()
    assert kept(started) == [text + "First save\n"]


@pytest.mark.parametrize("has_leases", [True, False])
def test_an_editor_that_reloads_the_file_at_the_worst_moment_loses_no_line(started, monkeypatch, has_leases):
    if not has_leases:
        monkeypatch.setattr(editor, "_lease", lambda *_, **__: None)
    real, path, text, reloaded = editor._exchanged, started.path / "STATUS.md", started.read(), []
    person = threading.Thread(target=lambda: reloaded.append(path.read_text()))

    def around_the_swap(*args):
        if reloaded:
            save(path, reloaded.pop() + "Second save\n", "by rename")
        if person.ident:
            return real(*args)
        save(path, text + "First save\n", "by rename")
        is_done = real(*args)
        person.start()
        person.join(0.1 if has_leases else None)
        return is_done

    monkeypatch.setattr(editor, "_exchanged", around_the_swap)
    started.ok("capture", "--next", "New step")
    person.join()
    if has_leases and sys.platform == "linux":
        assert (reloaded, kept(started)) == ([started.read()], [])
        assert "First save" in started.read() and "New step" in started.read()
    else:
        assert "Second save" in started.read() and kept(started) == [text + "First save\n"]


def test_a_replace_that_windows_refuses_is_tried_again(tmp_path, monkeypatch):
    real, refusals = Path.replace, [PermissionError(13, "in use")] * 2

    def busy(*args):
        if refusals:
            raise refusals.pop()
        return real(*args)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", busy)
        patch.setattr(sys, "platform", "win32")
        files.replace(tmp_path / "file", b"new")
    assert ((tmp_path / "file").read_bytes(), refusals) == (b"new", [])


@pytest.mark.parametrize("typed_at", range(6))
def test_lines_that_were_merged_once_move_to_where_a_merge_would_put_them(typed_at):
    before = ["# T\n\n", "## Progress\n- a\n", "- b\n\n", "## Next\n- c\n", "- d\n\n", "## Mine\n- e\n"]
    staged = "".join(before).replace("- a\n", "- ours\n- a\n").replace("- c\n", "")
    moving, merging = (journal.Carrier("".join(before), staged, read_plain) for _ in range(2))
    saved = [*before, "- first save\n"]
    moving.onto("".join(saved))
    saved[typed_at] += "- second save\n"
    assert moving.onto("".join(saved)) == merging.onto("".join(saved))
