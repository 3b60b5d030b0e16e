import json

import pytest

from shiftkit.workspace.logs.log_reader import combine, parse_log
from shiftkit.workspace.logs.log_writer import HEADER
from shiftkit.workspace.merge.logs import merge_log


def line(name, text="x", **more):
    return f"- {json.dumps({'v': 1, 'id': name, 'at': '', 'by': 'ana', 'kind': 'fact', 'text': text} | more)}\n"


def merged(base, ours, theirs):
    text, conflicts = merge_log(base, ours, theirs, "FACTS.yaml")
    assert (conflicts, combine([parse_log(text.encode(), "FACTS.yaml")]).damage) == (0, [])
    return text


def test_typed_records_that_share_a_line_do_not_fuse():
    ours, theirs = (f"- text: {text}\n  by: ana\n  tags: [ferry]\n" for text in ("Nine cars", "No dogs"))
    assert merged(HEADER, HEADER + ours, HEADER + theirs) == HEADER + ours + theirs


def test_a_redacted_record_does_not_come_back():
    secret, blank = line("f-1", "private"), line("f-1", "[redacted]", redacted=True)
    for base in (secret, ""):
        assert merged(base, blank, secret + line("f-2")) == blank + line("f-2")
        assert merged(base, secret + line("f-2"), blank) == blank + line("f-2")


def test_comments_and_a_top_level_key_stay_once():
    base = "facts:\n  - one\n"
    text = merged(base, base + "# ours\n  - two\n", "# top\nfacts:\n- one\n# theirs\n- three\n")
    assert [each.strip() for each in text.splitlines()] == [
        *("# top", "facts:", "- one", "# ours", "# theirs", "- two", "- three")
    ]


def test_an_empty_list_and_one_in_brackets():
    assert merged("[]\n", "[]\n# none yet\n", "- one\n") == "# none yet\n- one\n"
    assert all(word in merged("[a]\n", "[a, bee]\n", "[a, sea]\n") for word in ("bee", "sea"))


def test_a_torn_line_does_not_swallow_the_next_record():
    text = merge_log("", line("f-1") + '- {"v": 1, "id', line("f-2"), "FACTS.yaml").text
    assert [entry.record["id"] for entry in parse_log(text.encode(), "FACTS.yaml").entries] == ["f-1", "f-2"]


def test_two_rewrites_of_one_record_conflict():
    assert merge_log(line("f-1"), line("f-1", "ours"), line("f-1", "theirs"), "FACTS.yaml").conflicts == 1
    assert merged(line("f-1"), line("f-1") + line("f-2"), line("f-1", "theirs")) == line("f-1", "theirs") + line("f-2")


@pytest.mark.parametrize("has_driver", [True, False])
def test_two_typed_facts_that_end_alike_both_stay_whole(project, has_driver):
    project.ok("relay", "--fact", "The cap is 500", "--commit")
    repo = project if has_driver else project.clone("clone")
    repo.git("branch", "other")
    for branch, name in (("other", "F-001"), ("main", "F-002")):
        repo.git("checkout", "-q", branch)
        repo.append("FACTS.yaml", f"- id: {name}\n  text: Guess of {branch}\n  assumption: true\n  tags: [billing]\n")
        repo.commit()
    repo.git("merge", "--no-edit", "other", check=has_driver)
    if not has_driver:
        assert "UU FACTS.yaml" in repo.git("status", "--porcelain")
        repo.ok("resolve")
    assert repo.ok("fact", "list").count("[assumption]") == repo.read("FACTS.yaml").count("tags:") == 2


def test_the_next_write_takes_the_facts_out_of_the_union(project):
    project.ok("capture", "--next", "One")
    project.edit(".gitattributes", "FACTS.yaml merge=shiftkit", "*.png binary\nFACTS.yaml merge=union")
    project.ok("capture", "--next", "Two")
    assert project.git("check-attr", "merge", "FACTS.yaml").endswith("shiftkit")
    assert [project.read(".gitattributes").count(text) for text in ("FACTS.yaml", "*.png")] == [1, 1]
