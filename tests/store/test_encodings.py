"""A file in any Unicode form opens, and is written back in that form."""

import json

import pytest

from shiftkit.base import files
from shiftkit.base.cache import Cache
from shiftkit.base.errors import BadInput, Place
from shiftkit.base.git import fingerprints
from shiftkit.base.git.repository import Git
from shiftkit.base.local import LocalFolder
from shiftkit.base.messages import Language
from shiftkit.workspace.logs.log import Log, LogFiles
from shiftkit.workspace.logs.log_reader import parse_log
from shiftkit.workspace.logs.log_writer import append

EVERY_FORM = pytest.mark.parametrize(
    ("encoding", "mark"),
    [(name, mark) for name in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be") for mark in ("", "\ufeff")],
)


def record(name):
    return {"v": 1, "id": f"f-{name}", "at": "2026-03-02T10:00:00Z", "by": "ana", "kind": "fact", "text": "交班 😀"}


def line(name):
    return f"- {json.dumps(record(name), ensure_ascii=False)}\n"


def appended(folder, data):
    (folder / "log").write_bytes(data)
    append(folder / "log", "log", [record("new")], folder / "scratch")
    return (folder / "log").read_bytes()


def ids(data):
    return [entry.record["id"] for entry in parse_log(data, "log").entries]


@EVERY_FORM
@pytest.mark.parametrize("text", ["#", "#一\r\n交班 😀\r\n"])
def test_a_document_is_rewritten_in_its_own_form(encoding, mark, text):
    file = files.decode((mark + text).encode(encoding), "a.md")
    assert file.text == text
    assert file.encode(text + "更多") == (mark + text + "更多").encode(encoding)


@EVERY_FORM
def test_a_log_is_appended_to_in_its_own_form(tmp_path, encoding, mark):
    after = appended(tmp_path, (mark + line("old")).encode(encoding))
    assert after == (mark + line("old") + line("new")).encode(encoding)


@EVERY_FORM
@pytest.mark.parametrize("cut", [1, 3, 13, 40])
def test_a_torn_log_opens_and_takes_a_record(tmp_path, encoding, mark, cut):
    whole = (mark + line("old")).encode(encoding)
    torn = whole + line("torn")[:-2].encode(encoding)[:-cut]
    assert ids(torn) == ["f-old"]
    after = appended(tmp_path, torn)
    assert after.startswith(whole)
    assert after.endswith(line("new").encode(encoding))
    assert (ids(after), parse_log(after, "log").damage) == (["f-old", "f-new"], [])


@pytest.mark.parametrize("start", [b"\0" * 64, "- 交班".encode("gbk"), b"\xef\xbb\xbf- caf\xe9"])
def test_bytes_that_make_no_sense_spoil_only_their_line(tmp_path, start):
    before = start + b"\n" + line("old").encode()
    after = appended(tmp_path, before)
    assert after.startswith(before)
    assert ids(after) == ["f-old", "f-new"]
    assert [damage.place for damage in parse_log(after, "log").damage] == [Place("log", 1)]


@EVERY_FORM
def test_a_refusal_names_the_line(encoding, mark):
    with pytest.raises(BadInput) as refusal:
        files.decode(f"{mark}# 上\nb\n\ud800c\n".encode(encoding, "surrogatepass"), "a.md")
    assert (refusal.value.code, refusal.value.place) == ("encoding", Place("a.md", 3))


@EVERY_FORM
def test_watched_lines_have_one_fingerprint_in_every_form(tmp_path, encoding, mark):
    (tmp_path / "a").write_bytes("LIMIT = '五'\n".encode())
    then = fingerprints.take(tmp_path, "a#LIMIT", Git(tmp_path))
    (tmp_path / "a").write_bytes(f"{mark}LIMIT = '五'\r\nb\r\n".encode(encoding))
    assert fingerprints.difference(tmp_path, then, Git(tmp_path)) is None


def test_damage_from_the_cache_can_still_be_said_in_chinese(tmp_path):
    cache = Cache(LocalFolder(tmp_path))
    for _ in ("read", "cached"):
        (damage,) = Log(LogFiles("log", (), lambda _: b"- caf\xe9\n", cache, lambda working: working)).damage
        assert damage.reason == "not UTF-8; save the file as UTF-8"
        assert Language.ZH.render(damage.reason) == "不是 UTF-8；请把文件另存为 UTF-8"
